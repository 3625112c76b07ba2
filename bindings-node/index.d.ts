import type { Answer, AuthorizeOptions, Grant, Outcome, RunOptions, Untrusted } from "./types/approval.js";
import type { Assignment, Contract, ContractTerms, Envelope, Json, Wrapped } from "./types/content.js";
import type { Action, Decision, Dialect, Trust } from "./types/decision.js";
import type { Report, Snapshot } from "./types/records.js";

export * from "./types/approval.js";
export * from "./types/content.js";
export * from "./types/decision.js";
export * from "./types/errors.js";
export * from "./types/records.js";

/** The keys of a policy file, spelt as in TOML. */
export type Policy = { readonly [key: string]: unknown };

export interface GuardOptions {
  /** The project's root folder. The default is the current folder. */
  workspace?: string | undefined;
  /** The user's home folder. The default comes from the environment. */
  home?: string | undefined;
  /** How far the project's code is trusted. The default is `standard`. */
  trust?: Trust | undefined;
  /** Your word that actions will run contained. The default is false. */
  sandboxed?: boolean | undefined;
  /** Whether checks look at the real files, as they do by default. If not, paths are judged as written. */
  filesystem?: boolean | undefined;
  /** A policy file, or its keys as an object. It applies after the managed, user and project policies. */
  policy?: string | URL | Policy | undefined;
}

export interface CheckOptions {
  /** The working folder: absolute, or relative to the workspace, which is the default. */
  cwd?: string | undefined;
}

export interface WriteOptions extends CheckOptions {
  /** The new content, if known. */
  content?: string | undefined;
}

export interface SqlOptions extends CheckOptions {
  /** The engine. With none, text that the engines would split differently is never allowed. */
  dialect?: Dialect | undefined;
}

/** A name in a folder. */
export interface Listed {
  name: string;
  isFolder: boolean;
}

/** Judges actions for one workspace. A check throws only for an argument of the wrong type or an unknown option. */
export class Guard {
  constructor(options?: GuardOptions);
  get workspace(): string;
  get home(): string;
  get trust(): Trust;
  get sandboxed(): boolean;
  get filesystem(): boolean;
  /** The trace id that audit records carry. */
  get trace(): string | null;

  /** A subagent's guard, which can never hold more than this one. A string is TOML. Throws `PolicyError`. */
  restrict(limits: Policy | string): Guard;
  /** The same guard, whose records and whose subagents' records carry this trace id. */
  withTrace(id: string): Guard;

  /** Judges an action in its JSON shape. An object of another shape is denied. */
  check(action: Action, options?: CheckOptions): Decision;
  /** Judges a command line for bash, or a program and its arguments run with no shell. */
  checkShell(command: string | readonly string[], options?: CheckOptions): Decision;
  /** Judges a read of one file. */
  checkRead(path: string, options?: CheckOptions): Decision;
  /** Judges a write to one file. */
  checkWrite(path: string, options?: WriteOptions): Decision;
  /** Judges a request for a URL. */
  checkFetch(url: string, options?: CheckOptions): Decision;
  /** Judges SQL. An unknown dialect throws a `TypeError` that lists the known ones. */
  checkSql(query: string, options?: SqlOptions | Dialect): Decision;
  /** Judges a unified diff, or a patch in Codex's format. */
  checkPatch(patch: string, options?: CheckOptions): Decision;
  /** Judges a call to any of an agent's tools. `input` is its arguments, as JSON data. */
  checkTool(name: string, input?: unknown, options?: CheckOptions): Decision;

  /** Decides whether the action may run now, turning an ask into the approver's yes or no. */
  authorize(action: Action, options?: AuthorizeOptions): Promise<Decision>;
  /** The same without waiting. A callback that returns a promise refuses the action. */
  authorizeSync(action: Action, options?: AuthorizeOptions): Decision;
  /** For an answer that a person gave in a framework's own approval flow. A deny stays a deny. */
  authorizeAnswered(action: Action, answer: Answer, options?: CheckOptions): Decision;
  /** Authorizes the command as sandboxed and, if it may run, runs it under bubblewrap. Rejects with `RunError`. */
  run(command: string | readonly string[], options?: RunOptions): Promise<Outcome>;
  /** This guard's limits as settings for a host's own sandbox, and what that host cannot express. */
  export(host: "claude" | "codex" | "srt"): { settings: string; gaps: string[] };

  /** Checks and reads a file with no gap between the two. Throws a `ReadError`. */
  readText(path: string, options?: { maxLines?: number | undefined }): string;
  /** The names in a folder that may be read, or that lead to something that may. Throws a `ReadError`. */
  listDir(path?: string): Listed[];

  /** Issues a standing grant: for the run, or stored for `seconds`. Throws `GrantError`, as the next three do. */
  grant(rule: string, target: string, options?: { seconds?: number | undefined; by?: string | undefined }): Grant;
  /** Issues the grant that an ask carried. The next `authorize` of that exact action spends it. */
  grantOnce(token: string, options?: { by?: string | undefined }): Grant;
  /** The grants in force in this workspace. */
  grants(): Grant[];
  /** Ends the grant with this id or token. */
  revoke(id: string): Grant;

  /** Notes that the model has read untrusted content. From now on no standing grant opens the network. */
  markUntrusted(source: string, options?: { signals?: readonly string[] | undefined }): void;
  /** The untrusted content that this guard and its ancestors were told of. */
  untrusted(): Untrusted[];
  /** Wraps and scans the text, and marks this guard. */
  readUntrusted(source: string, text: string): Wrapped;
  /** Whether an instruction file such as `AGENTS.md` may be given to a model as instructions. */
  mayLoadInstructions(file: string): boolean;
  /** Puts a subagent's text in an envelope if it keeps `contract` and those of its role. Throws `Refusal`. */
  acceptReturn(assignment: Assignment, text: string, contract?: Contract | ContractTerms): Envelope;

  /** The logs that the policy names. */
  auditLogs(): string[];
  /** Adds a record of your own to each log. `details` is not redacted. Throws `AuditError`. */
  record(kind: string, details: Json): void;

  /** Records digests and copies of files, folders and SQLite databases. Throws `EvidenceError`, as the next two do. */
  snapshot(paths: string | readonly string[], options?: { to?: string | undefined }): Snapshot;
  /** What has changed since the snapshot in this folder. */
  verifySnapshot(snapshot: string, options?: { digest?: string | undefined }): Report;
  /** Restores the snapshot in a separate place, and compares the result. */
  drill(snapshot: string, options?: { to?: string | undefined; digest?: string | undefined }): Report;
}
