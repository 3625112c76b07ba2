// Type-checked by tsc and never run.

import { query } from "@anthropic-ai/claude-agent-sdk";
import { McpServer as FirstServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { McpServer } from "@modelcontextprotocol/server";
import { Agent, tool as agentTool } from "@openai/agents";
import { generateText, tool } from "ai";
import { Guard } from "loadwall";
import { guardTools } from "loadwall/adapters/ai-sdk";
import { guardOptions } from "loadwall/adapters/claude-agent-sdk";
import { guardServer } from "loadwall/adapters/mcp";
import { guardTools as guardAgentTools } from "loadwall/adapters/openai-agents";
import { z } from "zod";

const guard = new Guard();
const schema = z.object({ path: z.string() });

query({ prompt: "", options: guardOptions(guard, { canUseTool: async (message) => ({ behavior: "deny", message }) }) });

const save = agentTool({ name: "save", description: "", parameters: schema, execute: () => "" });
new Agent({ name: "agent", tools: guardAgentTools(guard, [save]) });

const tools = { save: tool({ inputSchema: schema, execute: () => "" }) };
const result = await generateText({ model: "", prompt: "", ...guardTools(guard, tools) });
export const path: string = result.staticToolCalls[0].input.path;

guardServer(guard, new McpServer({ name: "", version: "" })).registerTool("a", {}, () => ({ content: [] }));
guardServer(guard, new FirstServer({ name: "", version: "" })).registerTool("a", {}, () => ({ content: [] }));
