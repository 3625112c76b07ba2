import type { Action, Decision, Verdict } from "./decision.js";

/** Untrusted content that the model has seen. */
export interface Untrusted {
  source: string;
  /** The kinds of injection signal in it. */
  signals: string[];
}

/** What a reviewer or an approver is shown. */
export interface Request {
  /** Not redacted. */
  action: Action;
  cwd: string | null;
  /** The decision so far. It is never a deny. */
  decision: Decision;
  untrusted: Untrusted[];
  /** The grants that `remember` would issue. */
  standing: { rule: string; target: string }[];
}

/** Only `true` and `{ approved: true }` are a yes. `by` is for the log. */
export type Answer =
  boolean | { approved: boolean; by?: string | undefined; remember?: "run" | { seconds: number } | undefined };

/** A reviewer can only tighten: with `allow`, an ask stays an ask. */
export type Review = Verdict | { verdict: Verdict; reason?: string | undefined };

/** If a callback throws, rejects or returns anything else, the action is refused. */
export interface AuthorizeOptions {
  /** The working folder: absolute, or relative to the workspace, which is the default. */
  cwd?: string | undefined;
  /** Called for an ask. With none, the ask is returned. */
  approver?: ((request: Request) => Answer | Promise<Answer>) | undefined;
  /** Called first, for an allow or an ask. */
  reviewer?: ((request: Request) => Review | Promise<Review>) | undefined;
}

/** A person's permission. It holds digests and redacted text alone. */
export interface Grant {
  id: string;
  /** True for one exact action, once; false for a rule and a target. */
  once: boolean;
  workspace: string | null;
  rules: string[];
  summary: string | null;
  effects: string[];
  /** In milliseconds since 1970. With null, it ends with the run. */
  expires: number | null;
  by: string | null;
}

export interface RunOptions extends AuthorizeOptions {
  /** Collect the output in the result. By default the command shares this process's standard streams. */
  capture?: boolean | undefined;
  /** What the command reads on standard input. */
  input?: string | undefined;
  /** **Seconds** after which the command is killed. */
  timeout?: number | undefined;
  /** Aborting kills the command, or refuses it if a callback has yet to answer. */
  signal?: AbortSignal | undefined;
}

/** What came of a run. */
export interface Outcome {
  /** Unless it is an allow, nothing ran. */
  decision: Decision;
  /** The exit status, or 128 plus the number of a signal. Null if nothing ran. */
  status: number | null;
  timedOut: boolean;
  /** With `capture`, the first 64 MiB, with U+FFFD for bytes that are not UTF-8. */
  stdout: string;
  stderr: string;
  truncated: boolean;
  /** Guarded paths that appeared at the workspace's root, and were moved away. */
  setAside: { path: string; movedTo: string }[];
  /** Guarded paths that appeared deeper down. They are still there. */
  newProtected: string[];
  /** What the command tried to reach and could not. */
  refusedHosts: string[];
}
