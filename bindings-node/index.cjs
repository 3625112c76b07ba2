"use strict";

const { Decision } = require("./decision.cjs");
const { NativeGuard } = require("./loadwall.node");

/** @import { Action, CheckOptions, GuardOptions, Trust, WriteOptions } from "./index.js" */

const GUARD_OPTIONS = {
  workspace: "string",
  home: "string",
  trust: "string",
  sandboxed: "boolean",
  filesystem: "boolean",
};
const CHECK_OPTIONS = { cwd: "string" };
const WRITE_OPTIONS = { ...CHECK_OPTIONS, content: "string" };
const NO_OPTIONS = Object.freeze({});

/** @type {(name: string, value: unknown, type: string) => void} */
function requireType(name, value, type) {
  const found = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  if (found !== type) throw new TypeError(`${name} must be of type ${type}, not ${found}`);
}

/**
 * A misspelt option must not pass for a default.
 * @template {object} T
 * @param {T | undefined} options
 * @param {Record<string, string>} types
 * @returns {Partial<T>}
 */
function checked(options, types) {
  if (options === undefined) return NO_OPTIONS;
  requireType("options", options, "object");
  for (const name of Object.keys(options)) {
    if (!Object.hasOwn(types, name)) {
      throw new TypeError(`unknown option ${JSON.stringify(name)}: use ${Object.keys(types).join(", ")}`);
    }
  }
  for (const [name, type] of Object.entries(types)) {
    const value = Reflect.get(options, name);
    if (value !== undefined) requireType(name, value, type);
  }
  return options;
}

/**
 * Node would replace a lone surrogate on the way in, and so have us judge text other than the caller's.
 * @param {unknown} value
 */
function hasLoneSurrogate(value) {
  return typeof value === "string" && !value.isWellFormed();
}

class Guard {
  #native;
  /** @type {{ workspace: string, home: string, trust: Trust, sandboxed: boolean, filesystem: boolean }} */
  #settings;

  /** @param {GuardOptions} [options] */
  constructor(options) {
    const { workspace, home, trust, sandboxed, filesystem } = checked(options, GUARD_OPTIONS);
    if ([workspace, home].some(hasLoneSurrogate)) throw new TypeError("workspace and home must be valid Unicode");
    this.#native = new NativeGuard({ workspace, home, trust, sandboxed, filesystem });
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

  /**
   * @param {Action} action
   * @param {CheckOptions} [options]
   */
  check(action, options) {
    requireType("action", action, "object");
    const { cwd } = checked(options, CHECK_OPTIONS);
    // JSON.stringify escapes a lone surrogate, and the native side then refuses it.
    if (hasLoneSurrogate(cwd)) return this.#refuse();
    return new Decision(this.#native.checkJson(JSON.stringify(action), cwd));
  }

  /**
   * @param {string | readonly string[]} command
   * @param {CheckOptions} [options]
   */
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

  /**
   * @param {string} path
   * @param {CheckOptions} [options]
   */
  checkRead(path, options) {
    const { cwd } = checked(options, CHECK_OPTIONS);
    return this.#vet("path", path, cwd) ?? new Decision(this.#native.checkRead(path, cwd));
  }

  /**
   * @param {string} path
   * @param {WriteOptions} [options]
   */
  checkWrite(path, options) {
    const { cwd, content } = checked(options, WRITE_OPTIONS);
    return this.#vet("path", path, cwd, content) ?? new Decision(this.#native.checkWrite(path, content, cwd));
  }

  /**
   * @param {string} url
   * @param {CheckOptions} [options]
   */
  checkFetch(url, options) {
    const { cwd } = checked(options, CHECK_OPTIONS);
    return this.#vet("url", url, cwd) ?? new Decision(this.#native.checkFetch(url, cwd));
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

  #refuse() {
    return new Decision(this.#native.refuseNonUnicode());
  }
}

module.exports = { Decision, Guard };
