"use strict";

const { Call, Recent, refusalOf } = require("../lib/gate.cjs");

/** @import { Guard } from "../index.js" */

/** @type {(guard: Guard, tools: Record<string, any>, ownApproval?: (options: any) => any) => any} */
function guardTools(guard, tools, ownApproval = toolsOwnApproval) {
  requireVersion7();
  if (typeof ownApproval !== "function") throw new TypeError("toolApproval must be a function");
  /** @type {InstanceType<typeof Recent<boolean>>} */
  const cleared = new Recent();
  /** @type {(id: string, name: string, input: unknown) => InstanceType<typeof Call>} */
  const callOf = (id, name, input) => new Call(guard, "AI SDK", { id, name, input });

  /** @param {any} options */
  async function toolApproval(options) {
    const { toolCallId, toolName, input } = options.toolCall;
    const own = await ownApproval(options);
    if ((own?.type ?? own) === "denied") return own;
    const call = callOf(toolCallId, toolName, input);
    const approved = isApproved(options.messages, toolCallId);
    const { verdict, reason } = call.decide(approved || undefined);
    if (verdict !== "allow") return { type: verdict === "ask" ? "user-approval" : "denied", reason };
    cleared.put(call.key, true);
    // This lets an approved call run, and pauses a new one that merely has its id.
    return approved ? "user-approval" : own;
  }

  /** @type {(name: string, tool: any) => any} A tool stays guarded even if `toolApproval` is dropped or ignored. */
  const guarded = (name, tool) => ({
    ...tool,
    execute(/** @type {unknown} */ input, /** @type {any} */ options) {
      const call = callOf(options?.toolCallId, name, input);
      const ruling = cleared.take(call.key) ? undefined : call.decide();
      if (ruling && ruling.verdict !== "allow") throw new Error(refusalOf(ruling));
      return tool.execute(input, options);
    },
  });
  const entries = Object.entries(tools).map(([name, tool]) => [name, tool.execute ? guarded(name, tool) : tool]);
  return { tools: Object.fromEntries(entries), toolApproval };
}

/** @param {any} options The SDK consults `needsApproval` only when it has no `toolApproval` function. */
async function toolsOwnApproval({ toolCall: { toolCallId, toolName, input }, tools, toolsContext, messages }) {
  const wish = tools?.[toolName]?.needsApproval;
  const context = toolsContext?.[toolName];
  return (typeof wish === "function" ? await wish(input, { toolCallId, messages, context }) : wish)
    ? "user-approval"
    : undefined;
}

/** @type {(messages: any[], toolCallId: string) => boolean} Whether the last message approves a call yet to run. */
function isApproved(messages, toolCallId) {
  const last = messages.at(-1)?.role === "tool" ? /** @type {any[]} */ (messages.at(-1).content) : [];
  if (last.some((part) => part.type === "tool-result" && part.toolCallId === toolCallId)) return false;
  const yeses = last.filter((part) => part.type === "tool-approval-response" && part.approved === true);
  /** @type {(part: any) => boolean} */
  const isAnswered = (part) =>
    part.toolCallId === toolCallId && yeses.some((yes) => yes.approvalId === part.approvalId);
  return yeses.length > 0 && messages.flatMap(({ content }) => content).some(isAnswered);
}

function requireVersion7() {
  let version;
  try {
    // @ts-ignore: an optional peer
    ({ version } = require("ai/package.json"));
  } catch {
    // It is bundled, or this package is linked in from elsewhere.
    return;
  }
  if (parseInt(version) < 7) {
    throw new Error(`Loadwall needs ai 7, as ${version} ignores toolApproval: use Node 22, and npm install ai@7`);
  }
}

module.exports = { guardTools };
