"use strict";

const { replySync, run, settle } = require("./approval.cjs");
const { Decision } = require("./decision.cjs");
const { attempt, invoke } = require("./errors.cjs");
const { NativeGuard } = require("./native.cjs");
const { camelCased, checked, encode, hasLoneSurrogate, pathOr, requireType, textOrNull } = require("./values.cjs");

/** @import * as api from "../index.js" */

const GUARD_OPTIONS = {
  workspace: "string",
  home: "string",
  trust: "string",
  sandboxed: "boolean",
  filesystem: "boolean",
  policy: "string or object",
};
const CHECK_OPTIONS = { cwd: "string" };
const WRITE_OPTIONS = { ...CHECK_OPTIONS, content: "string" };
const SQL_OPTIONS = { ...CHECK_OPTIONS, dialect: "string" };
const AUTHORIZE_OPTIONS = { ...CHECK_OPTIONS, approver: "function", reviewer: "function" };
const RUN_OPTIONS = { ...AUTHORIZE_OPTIONS, capture: "boolean", input: "string", timeout: "number", signal: "object" };
const ASSIGNMENT = { agentId: "string", taskId: "string", role: "string", request: "string", manifests: "object" };
const NOT_UNICODE = "the text is not valid Unicode";
const NOT_JSON = "it has no JSON form, or nests too deeply";

/**
 * A lone surrogate comes out as an escape, which the native side refuses.
 * @param {unknown} value
 * @returns {string | undefined}
 */
function jsonOf(value) {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}

class Guard {
  #native;
  /** @type {Pick<api.Guard, "workspace" | "home" | "trust" | "sandboxed" | "filesystem" | "trace">} */
  #settings;

  /** @param {api.GuardOptions | InstanceType<typeof NativeGuard>} [options] */
  constructor(options) {
    if (options instanceof NativeGuard) {
      this.#native = options;
    } else {
      const { workspace, home, trust, sandboxed, filesystem, policy } = checked(options, GUARD_OPTIONS);
      const json = encode({ workspace, home, trust, sandboxed, filesystem, policy: pathOr(policy) });
      this.#native = attempt(() => new NativeGuard(json));
    }
    this.#settings = JSON.parse(this.#native.settings());
  }

  get workspace() {
    return this.#settings.workspace;
  }

  get home() {
    return this.#settings.home;
  }

  get trust() {
    return this.#settings.trust;
  }

  get sandboxed() {
    return this.#settings.sandboxed;
  }

  get filesystem() {
    return this.#settings.filesystem;
  }

  get trace() {
    return this.#settings.trace;
  }

  /** @param {api.Policy | string} limits */
  restrict(limits) {
    requireType("limits", limits, "string or object");
    return new Guard(attempt(() => this.#native.restrict(encode(limits))));
  }

  /** @param {string} id */
  withTrace(id) {
    requireType("id", id, "string");
    return new Guard(this.#native.withTrace(encode(id)));
  }

  /** @type {api.Guard["check"]} */
  check(action, options) {
    const { cwd } = checked(options, CHECK_OPTIONS);
    return new Decision(this.#send(action, cwd, (json) => this.#native.checkJson(json, cwd)));
  }

  /** @type {api.Guard["checkShell"]} */
  checkShell(command, options) {
    const { cwd } = checked(options, CHECK_OPTIONS);
    if (Array.isArray(command)) {
      for (const word of command) requireType("each word of command", word, "string");
      if (command.some(hasLoneSurrogate) || hasLoneSurrogate(cwd)) return this.#refuse();
      return new Decision(this.#native.checkArgv(command, cwd));
    }
    const line = /** @type {string} */ (command);
    return this.#vet("command", line, cwd) ?? new Decision(this.#native.checkShell(line, cwd));
  }

  /** @type {api.Guard["checkRead"]} */
  checkRead(path, options) {
    const { cwd } = checked(options, CHECK_OPTIONS);
    return this.#vet("path", path, cwd) ?? new Decision(this.#native.checkRead(path, cwd));
  }

  /** @type {api.Guard["checkWrite"]} */
  checkWrite(path, options) {
    const { cwd, content } = checked(options, WRITE_OPTIONS);
    return this.#vet("path", path, cwd, content) ?? new Decision(this.#native.checkWrite(path, content, cwd));
  }

  /** @type {api.Guard["checkFetch"]} */
  checkFetch(url, options) {
    const { cwd } = checked(options, CHECK_OPTIONS);
    return this.#vet("url", url, cwd) ?? new Decision(this.#native.checkFetch(url, cwd));
  }

  /** @type {api.Guard["checkSql"]} */
  checkSql(query, options) {
    const { cwd, dialect } = typeof options === "string" ? { dialect: options } : checked(options, SQL_OPTIONS);
    return this.#vet("query", query, cwd) ?? new Decision(attempt(() => this.#native.checkSql(query, dialect, cwd)));
  }

  /** @type {api.Guard["checkPatch"]} */
  checkPatch(patch, options) {
    const { cwd } = checked(options, CHECK_OPTIONS);
    return this.#vet("patch", patch, cwd) ?? new Decision(this.#native.checkPatch(patch, cwd));
  }

  /** @type {api.Guard["checkTool"]} */
  checkTool(name, input, options) {
    const { cwd } = checked(options, CHECK_OPTIONS);
    const json = jsonOf(input ?? null);
    return (
      this.#vet("name", name, cwd) ??
      (json === undefined ? this.#refuse(NOT_JSON) : new Decision(this.#native.checkTool(name, json, cwd)))
    );
  }

  /** @type {api.Guard["authorize"]} */
  async authorize(action, options) {
    const { cwd, approver, reviewer } = checked(options, AUTHORIZE_OPTIONS);
    const step = this.#send(action, cwd, (json) => this.#native.begin(json, cwd, !!approver, !!reviewer));
    return settle(step, { approver, reviewer });
  }

  /** @type {api.Guard["authorizeSync"]} */
  authorizeSync(action, options) {
    const { cwd, approver, reviewer } = checked(options, AUTHORIZE_OPTIONS);
    const replyTo = (/** @type {string} */ question) => replySync(question, { approver, reviewer });
    return new Decision(
      this.#send(action, cwd, (json) => this.#native.authorizeSync(json, cwd, !!approver, !!reviewer, replyTo)),
    );
  }

  /** @type {api.Guard["authorizeAnswered"]} */
  authorizeAnswered(action, answer, options) {
    const { cwd } = checked(options, CHECK_OPTIONS);
    const reply = encode({ value: answer ?? null });
    return new Decision(
      this.#send(action, cwd, (json) => attempt(() => this.#native.authorizeAnswered(json, cwd, reply))),
    );
  }

  /** @type {api.Guard["run"]} */
  async run(command, options) {
    requireType("command", command, "string or array");
    return run(this.#native, command, checked(options, RUN_OPTIONS));
  }

  /** @type {api.Guard["export"]} */
  export(host) {
    return invoke(this.#native, "export", { host });
  }

  /** @type {api.Guard["readText"]} */
  readText(path, options) {
    const { maxLines } = checked(options, { maxLines: "number" });
    return invoke(this.#native, "readText", { path: textOrNull("path", path), maxLines });
  }

  /** @type {api.Guard["listDir"]} */
  listDir(path = ".") {
    return invoke(this.#native, "listDir", { path: textOrNull("path", path) }).map(camelCased);
  }

  /** @type {api.Guard["grant"]} */
  grant(rule, target, options) {
    const { seconds, by } = checked(options, { seconds: "number", by: "string" });
    return invoke(this.#native, "grant", { rule, target, lifetime: seconds === undefined ? "run" : { seconds }, by });
  }

  /** @type {api.Guard["grantOnce"]} */
  grantOnce(token, options) {
    return invoke(this.#native, "grantOnce", { token, by: checked(options, { by: "string" }).by });
  }

  /** @type {api.Guard["grants"]} */
  grants() {
    return invoke(this.#native, "grants");
  }

  /** @type {api.Guard["revoke"]} */
  revoke(id) {
    return invoke(this.#native, "revoke", { id });
  }

  /** @type {api.Guard["markUntrusted"]} */
  markUntrusted(source, options) {
    const { signals = [] } = checked(options, { signals: "array" });
    invoke(this.#native, "markUntrusted", { source, signals });
  }

  /** @type {api.Guard["untrusted"]} */
  untrusted() {
    return invoke(this.#native, "untrusted");
  }

  /** @type {api.Guard["readUntrusted"]} */
  readUntrusted(source, text) {
    return invoke(this.#native, "readUntrusted", { source, text });
  }

  /** @type {api.Guard["mayLoadInstructions"]} */
  mayLoadInstructions(file) {
    return invoke(this.#native, "mayLoadInstructions", { file });
  }

  /** @type {api.Guard["auditLogs"]} */
  auditLogs() {
    return invoke(this.#native, "auditLogs");
  }

  /** @type {api.Guard["record"]} */
  record(kind, details) {
    invoke(this.#native, "record", { kind, details });
  }

  /** @type {api.Guard["acceptReturn"]} */
  acceptReturn(given, text, contract) {
    const { agentId, taskId, role, request, manifests } = checked(given, ASSIGNMENT);
    for (const [name, value] of Object.entries({ agentId, taskId, role, request })) requireType(name, value, "string");
    const assignment = { agent_id: agentId, task_id: taskId, role, request, manifests };
    return camelCased(invoke(this.#native, "acceptReturn", { assignment, text: textOrNull("text", text), contract }));
  }

  /** @type {api.Guard["snapshot"]} */
  snapshot(paths, options) {
    const { to } = checked(options, { to: "string" });
    return camelCased(invoke(this.#native, "snapshot", { paths: [paths].flat(), to }));
  }

  /** @type {api.Guard["verifySnapshot"]} */
  verifySnapshot(snapshot, options) {
    const { digest } = checked(options, { digest: "string" });
    return camelCased(invoke(this.#native, "verifySnapshot", { snapshot, digest }));
  }

  /** @type {api.Guard["drill"]} */
  drill(snapshot, options) {
    const { to, digest } = checked(options, { to: "string", digest: "string" });
    return camelCased(invoke(this.#native, "drill", { snapshot, to, digest }));
  }

  /**
   * For adapters: whether an allow for this tool may stand in for a host's own prompt.
   * @param {string} tool
   * @returns {boolean}
   */
  _maySkipPrompt(tool) {
    return invoke(this.#native, "maySkipPrompt", { tool });
  }

  /**
   * Hands the action's JSON to `receiver`, or gives the JSON of a deny if it cannot cross unchanged.
   * @template T
   * @param {api.Action} action
   * @param {string | undefined} cwd
   * @param {(json: string) => T} receiver
   */
  #send(action, cwd, receiver) {
    requireType("action", action, "object");
    const json = jsonOf(action);
    if (json === undefined) return this.#native.refuse(NOT_JSON);
    return hasLoneSurrogate(cwd) ? this.#native.refuse(NOT_UNICODE) : receiver(json);
  }

  /**
   * Throws unless `text` is a string, and gives a deny if any of the texts cannot cross unchanged.
   * @param {string} name
   * @param {unknown} text
   * @param {string} [cwd]
   * @param {string} [content]
   */
  #vet(name, text, cwd, content) {
    requireType(name, text, "string");
    return hasLoneSurrogate(text) || hasLoneSurrogate(cwd) || hasLoneSurrogate(content) ? this.#refuse() : undefined;
  }

  #refuse(cause = NOT_UNICODE) {
    return new Decision(this.#native.refuse(cause));
  }
}

module.exports = { Guard };
