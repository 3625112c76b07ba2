import assert from "node:assert/strict";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { describe, test } from "node:test";

import { generateText, isStepCount, simulateStreamingMiddleware, streamText, tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { guardTools } from "loadwall/adapters/ai-sdk";
import { z } from "zod";

import { scenarios, scene } from "./scenarios.mjs";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const streaming = (options) =>
  streamText({ ...options, model: wrapLanguageModel({ ...options, middleware: simulateStreamingMiddleware() }) });

async function converse({
  guard,
  save,
  path,
  answer,
  paths = [path],
  own,
  ownApproval,
  overrides,
  call = generateText,
}) {
  const turns = paths.map((path) => ({
    content: [{ type: "tool-call", toolCallId: "call_0", toolName: "save", input: JSON.stringify({ path }) }],
    finishReason: { unified: "tool-calls" },
  }));
  const done = { content: [{ type: "text", text: "Done." }], finishReason: { unified: "stop" } };
  const model = new MockLanguageModelV4({
    doGenerate: async () => ({ ...(turns.shift() ?? done), usage, warnings: [] }),
  });
  const tools = { save: tool({ inputSchema: z.object({ path: z.string() }), execute: save, ...own }) };
  const messages = [{ role: "user", content: "Go." }];
  for (;;) {
    const guarded = guardTools(guard, tools, ownApproval);
    const result = await call({ model, messages, stopWhen: isStepCount(5), ...guarded, ...overrides });
    const request = (await result.content).find((part) => part.type === "tool-approval-request" && !part.isAutomatic);
    if (!request) return JSON.stringify(model.doGenerateCalls.at(-1).prompt.filter(({ role }) => role === "tool"));
    const response = { type: "tool-approval-response", approvalId: request.approvalId, approved: answer() };
    messages.push(...(await result.responseMessages), { role: "tool", content: [response] });
  }
}

describe("generateText", () => scenarios(converse));
describe("streamText", () => scenarios((given) => converse({ ...given, call: streaming })));

test("a yes does not pass to a later call with the same id", async (t) => {
  const { guard, save, saved, records } = scene(t);
  const answers = [true, false];
  await converse({ guard, save, paths: ["AGENTS.md", ".envrc"], answer: () => answers.shift() });
  assert.deepEqual([saved, answers, records({ verdict: "allow" }).length], [["AGENTS.md"], [], 1]);
});

test("the caller's own approval rules only tighten", async (t) => {
  const { guard, save, saved } = scene(t);
  const answer = () => false;
  await converse({ guard, save, answer, path: "a.txt", own: { needsApproval: async () => true } });
  await converse({ guard, save, answer, path: "a.txt", ownApproval: () => "denied" });
  await converse({ guard, save, answer, path: "AGENTS.md", ownApproval: () => "approved" });
  assert.deepEqual(saved, []);
});

test("tools stay guarded without toolApproval", async (t) => {
  const { guard, save, saved } = scene(t);
  const overrides = { toolApproval: undefined };
  const told = await converse({ guard, save, paths: [".mcp.json", "AGENTS.md", "a.txt"], overrides });
  assert.deepEqual(saved, ["a.txt"]);
  assert.match(told, /loadwall allow once1:/);
});

test("version 6 is refused", (t) => {
  const { at, guard } = scene(t);
  for (const folder of ["adapters", "lib"]) {
    cpSync(new URL(`../../${folder}`, import.meta.url), at(folder), { recursive: true });
  }
  mkdirSync(at("node_modules"));
  symlinkSync(`${import.meta.dirname}/node_modules/ai6`, at("node_modules/ai"));
  const adapter = createRequire(import.meta.url)(at("adapters/ai-sdk.cjs"));
  assert.throws(() => adapter.guardTools(guard, {}), /needs ai 7, as 6\./);
});
