import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js";
import { InMemoryTransport as FirstTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer as FirstServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { InMemoryTransport, McpServer, inputRequired } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { guardServer } from "loadwall/adapters/mcp";
import { z } from "zod";

import { scenarios, scene } from "./scenarios.mjs";

const info = { name: "test", version: "1" };
const inputSchema = z.object({ path: z.string() });
const text = (text) => ({ content: [{ type: "text", text }] });
const first = { Server: FirstServer, Client: FirstClient, Transport: FirstTransport, elicit: ElicitRequestSchema };
const second = { Server: McpServer, Client, Transport: InMemoryTransport, elicit: "elicitation/create" };
const modern = { ...second, versionNegotiation: { mode: { pin: "2026-07-28" } } };

async function converse(sdk, { guard, save, path, answer, handler = (input) => text(save(input)), build }) {
  build ??= () => {
    const server = new sdk.Server(info);
    server.registerTool("save", { inputSchema }, handler);
    return guardServer(guard, server);
  };
  const { versionNegotiation } = sdk;
  const client = new sdk.Client(info, { capabilities: answer ? { elicitation: {} } : {}, versionNegotiation });
  if (answer)
    client.setRequestHandler(sdk.elicit, () => (answer() ? { action: "accept", content: {} } : { action: "decline" }));
  const [near, far] = sdk.Transport.createLinkedPair();
  await (versionNegotiation ? serveStdio(build, { transport: far }) : build().connect(far));
  await client.connect(near);
  const { content, isError = false } = await client.callTool({ name: "save", arguments: { path } });
  await client.close();
  assert.equal(isError, content[0].text !== "saved");
  return content[0].text;
}

for (const [name, sdk] of Object.entries({ "SDK 1": first, "SDK 2": second, "SDK 2, protocol 2026-07-28": modern })) {
  describe(name, () => {
    scenarios((given) => converse(sdk, given));

    test("with a client that cannot ask, an ask is denied", async (t) => {
      const { guard, save, saved } = scene(t);
      assert.match(await converse(sdk, { guard, save, path: "AGENTS.md" }), /denied.*loadwall allow once1:/s);
      assert.deepEqual(saved, []);
    });

    test("a tool that is added and updated later is guarded", async (t) => {
      const { guard, save, saved } = scene(t);
      const build = () => {
        const server = guardServer(guard, new sdk.Server(info));
        server.registerTool("save", { inputSchema }, () => {}).update({ callback: (input) => text(save(input)) });
        return server;
      };
      for (const path of [".mcp.json", "a.txt"]) await converse(sdk, { build, path });
      assert.deepEqual(saved, ["a.txt"]);
    });
  });
}

test("an approved tool can ask questions of its own", async (t) => {
  const { guard, save, saved } = scene(t);
  const own = inputRequired.elicit({ message: "Sure?", requestedSchema: { type: "object", properties: {} } });
  const handler = (input, { mcpReq }) =>
    mcpReq.inputResponses?.own ? text(save(input)) : inputRequired({ inputRequests: { own } });
  await converse(modern, { guard, handler, path: "AGENTS.md", answer: () => true });
  assert.deepEqual(saved, ["AGENTS.md"]);
});

test("a task tool is guarded", async (t) => {
  const { guard, save, saved } = scene(t);
  const build = () => {
    const server = guardServer(guard, new FirstServer(info, { taskStore: new InMemoryTaskStore() }));
    const config = { inputSchema, execution: { taskSupport: "optional" } };
    server.experimental.tasks.registerToolTask("save", config, { createTask: save });
    return server;
  };
  assert.match(await converse(first, { build, path: ".mcp.json" }), /denied/);
  assert.deepEqual(saved, []);
});
