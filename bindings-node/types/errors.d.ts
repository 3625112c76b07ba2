import type { Outcome } from "./approval.js";
import type { Decision } from "./decision.js";

/** Every error of Loadwall's own. A bad argument is a `TypeError` instead. */
export class LoadwallError extends Error {
  readonly code: string;
}

/** A guard could not be made. */
export class SetupError extends LoadwallError {
  readonly code: "setup" | "policy";
}

/** A policy cannot be read or has a fault. Nothing of it is in force. */
export class PolicyError extends SetupError {
  readonly code: "policy";
  readonly file: string;
  /** Counting from 1. Null for a policy given as an object, or a file that cannot be read. */
  readonly line: number | null;
}

/** A file or folder was not read. */
export class ReadError extends LoadwallError {
  readonly code: "denied" | "too_large" | "not_found" | "unreadable";
}

/** The policy does not allow the read. This says nothing of whether the file exists. */
export class DeniedError extends ReadError {
  readonly code: "denied";
  readonly decision: Decision;
}

export class TooLargeError extends ReadError {
  readonly code: "too_large";
  /** In bytes. */
  readonly limit: number;
}

export class NotFoundError extends ReadError {
  readonly code: "not_found";
}

/** It is not UTF-8 text, or not the kind of thing that was asked for, or the system refused. */
export class UnreadableError extends ReadError {
  readonly code: "unreadable";
}

export class GrantError extends LoadwallError {
  readonly code: "grant";
}

/** A log cannot be used, or with `audit_broken`, is not as it was written. */
export class AuditError extends LoadwallError {
  readonly code: "audit" | "audit_broken";
  /** The first line that shows the damage. */
  readonly line: number | null;
}

/** A return broke its contract. It holds nothing from the return. */
export class Refusal extends LoadwallError {
  readonly code: "refused";
  /** Such as `extra_key` or `unknown_id`. */
  readonly kind: string;
  /** The place in the contract, such as `$.evidence[]`. */
  readonly path: string;
  /** Whether another answer from the subagent could pass. */
  readonly canRetry: boolean;
}

export class EvidenceError extends LoadwallError {
  readonly code: "evidence";
}

/** A failure of the sandbox, not of the command. With `unavailable` and `no_program`, nothing ran. */
export class RunError extends LoadwallError {
  readonly code: "unavailable" | "no_program" | "afterwards" | "fault";
  /** With `afterwards`, what came of the command. */
  readonly outcome?: Outcome;
}
