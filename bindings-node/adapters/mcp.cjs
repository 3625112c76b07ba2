"use strict";

const { Call, refusalOf } = require("../lib/gate.cjs");

const KEY = "loadwall:";
const CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";
const ANSWER_TIMEOUT_MS = 10 * 60 * 1000;

/**
 * Wraps the methods through which both generations of McpServer reach a tool, since wrapping `registerTool` would miss
 * earlier and updated tools. The server turns what is thrown here into a result with `isError`.
 * @type {(guard: import("../index.js").Guard, server: any) => any}
 */
function guardServer(guard, server) {
  const { executeToolHandler, handleAutomaticTaskPolling, _registeredTools: tools } = server;
  if (!executeToolHandler || !tools) throw new TypeError("Loadwall can guard only a recent McpServer");

  /** @type {(tool: object, input: unknown, context: any, run: () => Promise<any>) => Promise<unknown>} */
  async function gated(tool, input, context, run) {
    const name = Object.keys(tools).find((name) => tools[name] === tool);
    if (name === undefined) throw new Error("Loadwall denied this, because the tool is no longer registered.");
    const call = new Call(guard, "MCP", { name, input: input ?? {} });
    // The question's key holds its token, so a retry needs no state on the server.
    const [key, answer] = Object.entries(context.mcpReq?.inputResponses ?? {}).find(([it]) => it.startsWith(KEY)) ?? [];
    let ruling = key ? call.decide(answer?.action === "accept", key.slice(KEY.length)) : call.decide();
    if (ruling.verdict === "ask" && canAsk(server, context)) {
      const params = question(`${name}: ${ruling.reason}`);
      if (context.mcpReq) return withQuestion({ resultType: "input_required" }, KEY + ruling.token, params);
      const options = { relatedRequestId: context.requestId, signal: context.signal, timeout: ANSWER_TIMEOUT_MS };
      const reply = await server.server.elicitInput(params, options).catch(() => undefined);
      if (reply) ruling = call.decide(reply.action === "accept", ruling.token);
    }
    if (ruling.verdict !== "allow") throw new Error(refusalOf(ruling));
    const result = await run();
    // A retry carries only the latest round's answers, so a tool's own questions must bring ours along.
    if (!key || result?.resultType !== "input_required") return result;
    return withQuestion(result, key, question(`${name}: go on with the call that you approved?`));
  }

  server.executeToolHandler = (/** @type {any[]} */ ...args) =>
    gated(args[0], args[1], args[2], () => executeToolHandler.apply(server, args));
  if (handleAutomaticTaskPolling) {
    server.handleAutomaticTaskPolling = (/** @type {any[]} */ ...args) =>
      gated(args[0], args[1].params.arguments, args[2], () => handleAutomaticTaskPolling.apply(server, args));
  }
  return server;
}

/** @type {(server: any, context: any) => boolean} */
function canAsk(server, context) {
  const { elicitation } = context.mcpReq?.envelope?.[CAPABILITIES] ?? server.server.getClientCapabilities() ?? {};
  return Boolean(elicitation && (elicitation.form || !elicitation.url));
}

/** @param {string} message */
function question(message) {
  return { mode: "form", message, requestedSchema: { type: "object", properties: {} } };
}

/** @type {(result: any, key: string, params: object) => object} */
function withQuestion(result, key, params) {
  return { ...result, inputRequests: { ...result.inputRequests, [key]: { method: "elicitation/create", params } } };
}

module.exports = { guardServer };
