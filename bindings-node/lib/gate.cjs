"use strict";

// What every adapter does with a tool call, in words that suit any framework.

const { createHash } = require("node:crypto");
const { inspect } = require("node:util");

/** @import { Action, Decision, Guard, Request, Verdict } from "../index.js" */
/** @typedef {{ verdict: Verdict, reason: string, token?: string, needsSandbox?: boolean }} Ruling */

const MAX_REASONS = 5;
const MAX_RECENT = 4096;

/**
 * Notes about calls in progress. An abandoned call never takes its note, so the oldest are dropped.
 * @template T
 */
class Recent {
  /** @type {Map<string, T>} */
  #notes = new Map();

  /** @type {(key: string, note: T) => void} */
  put(key, note) {
    this.#notes.set(key, note);
    const [oldest] = this.#notes.keys();
    if (this.#notes.size > MAX_RECENT) this.#notes.delete(oldest);
  }

  /** @param {string} key */
  take(key) {
    const note = this.#notes.get(key);
    this.#notes.delete(key);
    return note;
  }
}

/**
 * The tokens of the asks that people are looking at. Servers often build a new adapter to resume a run.
 * @type {Recent<string | undefined>}
 */
const waiting = new Recent();

/** One tool call. Deciding never throws: a failure is a deny. */
class Call {
  /**
   * @param {Guard} guard
   * @param {string} framework
   * @param {{ id?: string, name: string, input: unknown, cwd?: string }} call
   */
  constructor(guard, framework, call) {
    this.guard = guard;
    this.framework = framework;
    this.call = call;
  }

  /** The same for equal calls. */
  get key() {
    const { id, name, input } = this.call;
    const whole = { depth: 200, maxArrayLength: null, maxStringLength: null, sorted: true, customInspect: false };
    return createHash("sha256")
      .update(inspect([this.guard.workspace, id, name, input], whole))
      .digest("base64");
  }

  /**
   * Judges the call afresh, with the person's answer if there is one. A yes covers only the ask that was shown.
   * @param {boolean} [approved]
   * @param {string} [shown] That ask's token, where it was not remembered here.
   * @returns {Ruling}
   */
  decide(approved, shown) {
    try {
      const { id, name, input, cwd } = this.call;
      if (approved !== undefined) shown ??= waiting.take(this.key);
      const answer = { approved: approved === true, by: `the user, through ${this.framework}` };
      const approver = (/** @type {Request} */ { decision }) => {
        if (shown !== undefined && shown !== decision.grant) {
          throw new Error("what the call does changed after the person was asked");
        }
        return answer;
      };
      /** @type {Action} */
      const action = { kind: "tool", name, input };
      const decision =
        approved === false
          ? this.guard.authorizeAnswered(action, answer, { cwd })
          : this.guard.authorizeSync(action, { cwd, approver: approved && approver });
      const { verdict, grant: token, needsSandbox } = decision;
      if (verdict === "ask" && id !== undefined) {
        // Resuming a run can judge the call again before the answer is known. The person saw the first ask.
        const { key } = this;
        waiting.put(key, waiting.take(key) ?? token);
      }
      return { verdict, reason: reasonFor(decision), token, needsSandbox };
    } catch (error) {
      return { verdict: "deny", reason: `Loadwall denied this, because it could not check it: ${error}` };
    }
  }
}

/** @param {Decision} decision */
function reasonFor({ verdict, findings, suggestion }) {
  if (verdict === "allow") return "Loadwall allows this.";
  const objections = findings.filter((finding) => finding.verdict !== "allow");
  const lines = [
    verdict === "deny" ? "Loadwall denied this." : "Loadwall needs the user's approval for this.",
    ...objections.slice(0, MAX_REASONS).flatMap(({ message, rule, hint }) => [`${message} [${rule}]`, hint]),
    objections.length > MAX_REASONS && `There are ${objections.length - MAX_REASONS} more objections.`,
    suggestion && `A safer command: ${suggestion}`,
  ];
  return [...new Set(lines)].filter(Boolean).join("\n");
}

/**
 * What the model is told of a deny, or of an ask that nobody can be shown.
 * @param {Ruling} ruling
 */
function refusalOf({ verdict, reason, token }) {
  if (verdict !== "ask") return reason;
  const advice = "Ask the user to run this in their own terminal, then repeat the call unchanged:";
  return `The call is denied, as nobody can be asked. ${reason}\n${advice}\nloadwall allow ${token}`;
}

module.exports = { Call, Recent, refusalOf };
