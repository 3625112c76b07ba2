export type Verdict = "allow" | "ask" | "deny";
export type Trust = "untrusted" | "standard" | "trusted";
/** Common spellings such as `postgresql` and `mariadb` work too. */
export type Dialect =
  ("postgres" | "mysql" | "sqlite" | "mssql" | "duckdb" | "bigquery" | "snowflake" | "generic") | (string & {});

/** A range of UTF-8 bytes in the command, path or URL. An argument list counts as its words joined by spaces. */
export type Span = readonly [start: number, end: number];

export type Action =
  | { kind: "shell"; command: string | readonly string[] }
  | { kind: "read"; path: string }
  | { kind: "write"; path: string; content?: string | undefined }
  | { kind: "fetch"; url: string }
  | { kind: "sql"; query: string; dialect?: Dialect | undefined }
  | { kind: "patch"; patch: string }
  | { kind: "tool"; name: string; input?: unknown };

/** One reason for a verdict. */
export interface Finding {
  /** A stable id. It starts with `unknown.` exactly when Loadwall could not tell. */
  readonly rule: string;
  readonly verdict: Verdict;
  /** The deciding words. */
  readonly span: Span;
  /** What the rule objects to, whole: a path, a host, a package or the deciding words. */
  readonly target: string;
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
  suggestion?: string;
  grant?: string;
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
  /** A safer command to run in this one's place. */
  get suggestion(): string | undefined;
  /** For an ask, the token of the narrowest grant that would settle it. */
  get grant(): string | undefined;
  toJSON(): DecisionJson;
}
