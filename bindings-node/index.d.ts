export type Verdict = "allow" | "ask" | "deny";
export type Trust = "untrusted" | "standard" | "trusted";

/** A range of UTF-8 bytes in the command, path or URL. An argument list counts as its words joined by spaces. */
export type Span = readonly [start: number, end: number];

export type Action =
  | { kind: "shell"; command: string | readonly string[] }
  | { kind: "read"; path: string }
  | { kind: "write"; path: string; content?: string | undefined }
  | { kind: "fetch"; url: string };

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
}

export interface CheckOptions {
  /** The working folder: absolute, or relative to the workspace, which is the default. */
  cwd?: string | undefined;
}

export interface WriteOptions extends CheckOptions {
  /** The new content, if known. */
  content?: string | undefined;
}

/** One reason for a verdict. */
export interface Finding {
  /** A stable id. It starts with `unknown.` exactly when Loadwall could not tell. */
  readonly rule: string;
  readonly verdict: Verdict;
  /** The deciding words. */
  readonly span: Span;
  /** For the person. */
  readonly message: string;
  /** What the model can do instead. */
  readonly hint: string;
}

/** Something that the action would do. */
export interface Effect {
  /** Such as `read`, `write`, `network` or `run_code`. */
  readonly kind: string;
  /** An absolute path or pattern, a host, a package or a program. */
  readonly target: string;
  /** The words that cause it. */
  readonly span: Span;
}

/** What `loadwall check --json` prints. */
export interface DecisionJson {
  verdict: Verdict;
  needs_sandbox: boolean;
  policy: string;
  findings: Finding[];
  effects: Effect[];
}

/** The answer to an action. Like any object it is truthy, so test `allowed` or `verdict`. */
export class Decision {
  private constructor();
  readonly verdict: Verdict;
  /** True for allow alone. */
  get allowed(): boolean;
  /** Whether the verdict relies on the action running contained. */
  get needsSandbox(): boolean;
  /** A digest of the rules in force. */
  get policy(): string;
  /** The reasons, strictest first. */
  get findings(): readonly Finding[];
  /** What the action would do, in the order of the input. */
  get effects(): readonly Effect[];
  toJSON(): DecisionJson;
}

/** Judges actions for one workspace. A check throws only for an argument of the wrong type or an unknown option. */
export class Guard {
  constructor(options?: GuardOptions);
  get workspace(): string;
  get home(): string;
  get trust(): Trust;
  get sandboxed(): boolean;
  get filesystem(): boolean;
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
}
