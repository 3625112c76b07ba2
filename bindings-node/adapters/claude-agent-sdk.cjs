"use strict";

const { Call, Recent, refusalOf } = require("../lib/gate.cjs");

const FRAMEWORK = "Claude Agent SDK";

/** @type {(guard: import("../index.js").Guard & { _maySkipPrompt(tool: string): boolean }, options?: any) => any} */
function guardOptions(guard, options = {}) {
  const { canUseTool: askPerson, hooks = {} } = options;
  /** @type {InstanceType<typeof Recent<string>>} The permission callback is not told the shell's folder. */
  const folders = new Recent();

  /** @param {any} event */
  async function beforeTool({ tool_use_id: id, tool_name: name, tool_input: input, cwd, permission_mode: mode }) {
    const ruling = new Call(guard, FRAMEWORK, { id, name, input, cwd }).decide();
    folders.put(id, cwd);
    // An explicit allow skips the SDK's prompt, which must stay wherever it is more than a permission check.
    if (ruling.verdict === "allow" && (mode === "plan" || ruling.needsSandbox || !guard._maySkipPrompt(name)))
      return {};
    const isRefused = ruling.verdict === "ask" && !askPerson && !options.permissionPromptToolName;
    return {
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: isRefused ? "deny" : ruling.verdict,
        permissionDecisionReason: isRefused ? refusalOf(ruling) : ruling.reason,
      },
    };
  }

  /** @type {(name: string, input: unknown, context: { toolUseID: string }) => Promise<unknown>} */
  async function canUseTool(name, input, context) {
    const id = context.toolUseID;
    const cwd = folders.take(id);
    const result = await askPerson(name, input, context);
    // Null says that the answer went to the CLI by another way.
    if (result === null) return result;
    const approved = result?.behavior === "allow";
    const ruling = new Call(guard, FRAMEWORK, { id, name, input: result?.updatedInput ?? input, cwd }).decide(approved);
    return approved && ruling.verdict !== "allow" ? { behavior: "deny", message: ruling.reason } : result;
  }

  const PreToolUse = [...(hooks.PreToolUse ?? []), { hooks: [beforeTool], onFailure: "block" }];
  return { ...options, hooks: { ...hooks, PreToolUse }, canUseTool: askPerson && canUseTool };
}

module.exports = { guardOptions };
