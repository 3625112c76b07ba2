"use strict";

const { toDecision } = require("./decision.cjs");
const { encode, toOutcome } = require("./values.cjs");

class LoadwallError extends Error {
  /** @override */
  get name() {
    return this.constructor.name;
  }
}
class SetupError extends LoadwallError {}
class PolicyError extends SetupError {}
class ReadError extends LoadwallError {}
class DeniedError extends ReadError {}
class TooLargeError extends ReadError {}
class NotFoundError extends ReadError {}
class UnreadableError extends ReadError {}
class GrantError extends LoadwallError {}
class AuditError extends LoadwallError {}
class Refusal extends LoadwallError {}
class EvidenceError extends LoadwallError {}
class RunError extends LoadwallError {}

const classes = {
  AuditError,
  DeniedError,
  EvidenceError,
  GrantError,
  LoadwallError,
  NotFoundError,
  PolicyError,
  ReadError,
  Refusal,
  RunError,
  SetupError,
  TooLargeError,
  UnreadableError,
};

/** @param {string} json What src/fault.rs wrote. */
function toError(json) {
  const { class: name, message, properties = {} } = JSON.parse(json);
  if (properties.decision) properties.decision = toDecision(properties.decision);
  if (properties.outcome) properties.outcome = toOutcome(properties.outcome);
  return Object.assign(new (Reflect.get(classes, name) ?? TypeError)(message), properties);
}

/**
 * Calls the native side, and gives what it throws its class.
 * @template T
 * @param {() => T} work
 */
function attempt(work) {
  try {
    return work();
  } catch (/** @type {any} */ error) {
    throw error?.code === "InvalidArg" && error.message.startsWith("{") ? toError(error.message) : error;
  }
}

/**
 * Makes one of the calls of src/calls.rs.
 * @param {{ call(call: string): string }} target
 * @param {string} name
 * @param {object} [args]
 */
function invoke(target, name, args = {}) {
  return JSON.parse(attempt(() => target.call(encode({ [name]: args }))));
}

module.exports = { attempt, classes, invoke, toError };
