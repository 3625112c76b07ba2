"use strict";

const { inspect } = require("node:util");

/** @import { DecisionJson, Verdict } from "../index.js" */

// A symbol and not a private field, so that deep equality compares whole decisions.
const JSON_TEXT = Symbol("json");
// The JSON starts with the verdict, and the verdicts differ in their second letter.
const SECOND_LETTER = '{"verdict":"a'.length;

/** @type {(key: string, value: unknown) => unknown} */
const frozen = (_key, value) => Object.freeze(value);

/** Most callers read only the verdict, so the rest is parsed on demand. */
class Decision {
  /** @type {DecisionJson | undefined} */
  #parsed;
  [JSON_TEXT] = "";

  /** @param {string} json */
  constructor(json) {
    const letter = json[SECOND_LETTER];
    /** @type {Verdict} */
    this.verdict = letter === "l" ? "allow" : letter === "s" ? "ask" : "deny";
    this[JSON_TEXT] = json;
    Object.freeze(this);
  }

  /** @returns {DecisionJson} */
  get #details() {
    return (this.#parsed ??= JSON.parse(this[JSON_TEXT], frozen));
  }

  get allowed() {
    return this.verdict === "allow";
  }

  get needsSandbox() {
    return this.#details.needs_sandbox;
  }

  get policy() {
    return this.#details.policy;
  }

  get findings() {
    return this.#details.findings;
  }

  get effects() {
    return this.#details.effects;
  }

  get suggestion() {
    return this.#details.suggestion;
  }

  get grant() {
    return this.#details.grant;
  }

  /** @returns {DecisionJson} */
  toJSON() {
    return JSON.parse(this[JSON_TEXT]);
  }

  /**
   * @param {number} _depth
   * @param {import("node:util").InspectOptions} options
   */
  [inspect.custom](_depth, options) {
    const { verdict, needs_sandbox: needsSandbox, ...rest } = this.#details;
    return `Decision ${inspect({ verdict, needsSandbox, ...rest }, { ...options, depth: null })}`;
  }
}

/**
 * A decision that came inside another value, whose keys may be in any order.
 * @param {DecisionJson} details
 */
function toDecision({ verdict, ...rest }) {
  return new Decision(JSON.stringify({ verdict, ...rest }));
}

module.exports = { Decision, toDecision };
