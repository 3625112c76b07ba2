"use strict";

// Puts the native side's questions to the caller's approver and reviewer. It alone decides what a reply means.

const { constants } = require("node:os");

const { Decision, toDecision } = require("./decision.cjs");
const { attempt, classes, toError } = require("./errors.cjs");
const { Running } = require("./native.cjs");
const { encode, toOutcome } = require("./values.cjs");

/** @import { AuthorizeOptions, Outcome, RunOptions } from "../index.js" */
/** @import { NativeGuard, Pending } from "./native.cjs" */

/** @type {(question: string, callbacks: AuthorizeOptions) => unknown} */
function put(question, callbacks) {
  /** @type {["approver" | "reviewer", any]} */
  const [name, request] = JSON.parse(question);
  return callbacks[name]?.({ ...request, decision: toDecision(request.decision) });
}

/** @param {unknown} value */
const success = (value) => encode({ value: value ?? null });

/** @param {any} error */
function failure(error) {
  const cause = [error?.message, error].find((text) => typeof text === "string") ?? "it threw";
  return encode({ failure: cause.toWellFormed() });
}

/** @type {(question: string, callbacks: AuthorizeOptions) => string} */
function replySync(question, callbacks) {
  try {
    const value = put(question, callbacks);
    if (!(value instanceof Promise)) return success(value);
    // Nobody will wait for it, and an unhandled rejection would end the process.
    value.catch(() => {});
    return failure("it returned a promise; use authorize, not authorizeSync");
  } catch (error) {
    return failure(error);
  }
}

/** @type {(question: string, callbacks: AuthorizeOptions) => Promise<string>} */
async function reply(question, callbacks) {
  try {
    return success(await put(question, callbacks));
  } catch (error) {
    return failure(error);
  }
}

/** @type {(step: string | Pending, callbacks: AuthorizeOptions) => Promise<InstanceType<typeof Decision>>} */
async function settle(step, callbacks) {
  while (typeof step !== "string") step = step.resume(await reply(step.question(), callbacks));
  return new Decision(step);
}

/** @type {(guard: NativeGuard, command: string | readonly string[], options: RunOptions) => Promise<Outcome>} */
async function run(guard, command, { approver, reviewer, signal, cwd, capture, input, timeout }) {
  signal?.throwIfAborted();
  const call = encode([command, { cwd, capture, input, timeout }, !!signal]);
  /** @type {InstanceType<typeof Running>} */
  let running;
  const abort = () => {
    running.signal(constants.signals.SIGKILL);
    // Replies are taken in order, so this one comes before any yes that is still on its way.
    running.resume(failure("the run was aborted"));
  };
  const [event, json] = await new Promise((resolve) => {
    /** @type {ConstructorParameters<typeof Running>[4]} */
    const listener = ([name, text]) => {
      if (name !== "question") resolve([name, text]);
      else if (!signal?.aborted) reply(text, { approver, reviewer }).then((answer) => running.resume(answer));
    };
    running = attempt(() => new Running(guard, call, !!approver, !!reviewer, listener));
    signal?.addEventListener("abort", abort);
  }).finally(() => signal?.removeEventListener("abort", abort));
  if (event === "outcome") return toOutcome(JSON.parse(json));
  if (event === "fault") throw toError(json);
  throw Object.assign(new classes.RunError("Loadwall failed, and the command may have run"), { code: "fault" });
}

module.exports = { replySync, run, settle };
