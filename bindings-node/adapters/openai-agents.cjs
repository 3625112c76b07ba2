"use strict";

const { Call, refusalOf } = require("../lib/gate.cjs");

/** @import { Guard } from "../index.js" */
/** @import { Ruling } from "../lib/gate.cjs" */
/** @typedef {{ call: InstanceType<typeof Call>, approved: boolean | undefined, ruling: Ruling }} Note */

/** @type {(guard: Guard, tools: readonly any[]) => any[]} */
function guardTools(guard, tools) {
  return tools.map((tool) => guarded(guard, tool));
}

/** @type {(guard: Guard, tool: any) => any} */
function guarded(guard, tool) {
  if (tool?.type !== "function") throw new TypeError(`only a function tool can be guarded, not ${tool?.type}`);
  /** @type {WeakMap<object, Map<string, Note>>} Deciding twice would log twice, and find a once-grant spent. */
  const notes = new WeakMap();
  /** @type {(id: string, input: unknown) => InstanceType<typeof Call>} */
  const callOf = (id, input) => new Call(guard, "OpenAI Agents SDK", { id, name: tool.name, input });

  /** @type {(context: any, input: unknown, callId: string) => Promise<boolean>} */
  async function needsApproval(context, input, callId) {
    const call = callOf(callId, input);
    const approved = context.isToolApproved({ toolName: tool.name, callId });
    const ruling = call.decide(approved);
    notes.set(context, (notes.get(context) ?? new Map()).set(callId, { call, approved, ruling }));
    return ruling.verdict === "allow" ? tool.needsApproval(context, input, callId) : ruling.verdict === "ask";
  }

  /** @type {(data: any) => string | undefined} */
  function objection({ context, agent, toolCall: { callId, namespace, arguments: json } }) {
    const isNested = namespace && namespace !== tool.name;
    const toolName = isNested ? JSON.stringify(["namespaced", namespace, tool.name]) : tool.name;
    const approved = context.isToolApproved({ toolName, callId, agent });
    const note = notes.get(context)?.get(callId);
    const isFresh = note?.approved === approved && note?.ruling.verdict !== "ask";
    let ruling = isFresh ? note?.ruling : note?.call.decide(approved);
    // A run can be set to try its guardrails before it pauses, too.
    if (ruling?.verdict === "ask" && ruling.token === note?.ruling.token) return undefined;
    notes.get(context)?.delete(callId);
    // The note is of the input after its schema's defaults, and there is none once a tool is always approved.
    const call = callOf(callId, parsed(json));
    if (!ruling || (ruling.verdict === "allow" && note?.call.key !== call.key)) ruling = call.decide(approved);
    return ruling.verdict === "allow" ? undefined : refusalOf(ruling);
  }

  /** @param {unknown} data */
  async function run(data) {
    const message = objection(data);
    return { behavior: message === undefined ? { type: "allow" } : { type: "rejectContent", message } };
  }

  const inputGuardrails = [...(tool.inputGuardrails ?? []), { type: "tool_input", name: "loadwall", run }];
  const changes = Object.getOwnPropertyDescriptors({ needsApproval, inputGuardrails });
  return Object.create(Object.getPrototypeOf(tool), { ...Object.getOwnPropertyDescriptors(tool), ...changes });
}

/** @param {string} json */
function parsed(json) {
  try {
    return JSON.parse(json || "{}");
  } catch {
    return json;
  }
}

module.exports = { guardTools };
