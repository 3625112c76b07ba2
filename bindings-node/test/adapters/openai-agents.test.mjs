import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { Agent, RunState, Runner, setTracingDisabled, shellTool, tool, toolNamespace } from "@openai/agents";
import { ScriptedModel, assistantMessage, functionCall } from "@openai/agents/testing";
import { guardTools } from "loadwall/adapters/openai-agents";
import { z } from "zod";

import { scenarios, scene } from "./scenarios.mjs";

setTracingDisabled(true);

async function converse({ guard, save, path, answer, paths = [path], own, config, namespace, isStored, approval }) {
  const parameters = z.object({ path: z.string() });
  let tools = [tool({ name: "save", description: "", parameters, execute: save, ...own })];
  if (namespace) tools = toolNamespace({ name: namespace, description: "Files.", tools });
  const calls = paths.map((path, index) => [functionCall("save", { path }, { callId: `call_${index}`, namespace })]);
  const model = new ScriptedModel([...calls, [assistantMessage("Done.")]]);
  const build = () => new Agent({ name: "agent", model, tools: guardTools(guard, tools) });
  const runner = new Runner({ tracingDisabled: true, ...config });
  let agent = build();
  let result = await runner.run(agent, "Go.");
  while (result.interruptions.length > 0) {
    const state = isStored ? await RunState.fromString((agent = build()), result.state.toString()) : result.state;
    const [item] = state.getInterruptions();
    if (answer()) state.approve(item, approval);
    else state.reject(item);
    result = await runner.run(agent, state);
  }
  return JSON.stringify(model.lastCall.request.input.filter(({ type }) => type === "function_call_result"));
}

for (const [name, variant] of Object.entries({
  "by default": {},
  "resumed from a stored state": { isStored: true },
  "in a namespace": { namespace: "files" },
  "in a namespace, from a stored state": { namespace: "files", isStored: true },
  "with guardrails before approval": { config: { toolExecution: { preApprovalInputGuardrails: true } } },
})) {
  describe(name, () => scenarios((given) => converse({ ...given, ...variant })));
}

test("always approving a tool does not lift a deny", async (t) => {
  const { guard, save, saved } = scene(t);
  const paths = ["AGENTS.md", ".mcp.json", "a.txt"];
  await converse({ guard, save, paths, answer: () => true, approval: { alwaysApprove: true } });
  assert.deepEqual(saved, ["AGENTS.md", "a.txt"]);
});

test("a tool's own wish for approval stays", async (t) => {
  const { guard, save, saved } = scene(t);
  await converse({ guard, save, path: "a.txt", answer: () => false, own: { needsApproval: true } });
  assert.deepEqual(saved, []);
});

test("the input is judged as the schema hands it to the tool", async (t) => {
  const { guard, save, saved } = scene(t);
  const own = { parameters: z.object({ path: z.string().trim() }) };
  assert.match(await converse({ guard, save, path: " .mcp.json ", own }), /denied/);
  assert.deepEqual(saved, []);
});

test("a tool that cannot be guarded is refused", (t) => {
  assert.throws(() => guardTools(scene(t).guard, [shellTool({ shell: {} })]), /only a function tool/);
});
