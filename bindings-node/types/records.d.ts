import type { Json } from "./content.js";
import type { Verdict } from "./decision.js";

/** One line of an audit log, with the keys that the file has. */
export type AuditRecord = Record<string, Json>;

/** Each part that is set must match. */
export interface AuditFilter {
  kind?: string | undefined;
  verdict?: Verdict | undefined;
  /** A rule's id, or its family, such as `network`. */
  rule?: string | undefined;
  tool?: string | undefined;
  trace?: string | undefined;
  since?: Date | undefined;
}

export interface Verified {
  records: number;
  /** The last record's hash. Kept elsewhere, it shows later that the log was neither cut short nor rewritten. */
  head: string;
  /** The length of an unfinished last line. */
  tornBytes: number;
}

/** The log's records, oldest first and not verified. Throws `AuditError`. */
export function readAudit(path: string, filter?: AuditFilter): AuditRecord[];

/** Throws `AuditError` if a record was changed, added, removed or moved, or if none has the hash `head`. */
export function verifyAudit(path: string, options?: { head?: string | undefined }): Verified;

export interface Database {
  path: string;
  digest: string;
  /** Each table's row count. */
  tables: Record<string, number>;
  /** In a drill, whether SQLite's integrity check passed. */
  intact?: boolean;
}

export interface Snapshot {
  /** The snapshot's folder. */
  path: string;
  digest: string;
  files: number;
  databases: Database[];
  /** Secrets, which have a digest and no copy. */
  notCopied: string[];
}

export interface Change {
  kind: "added" | "removed" | "changed" | "tampered" | "corrupt";
  path: string;
  table?: string;
  rows?: [before: number, after: number];
}

export interface Report {
  same: boolean;
  snapshot: string;
  digest: string;
  changes: Change[];
  databases: Database[];
  /** Where a drill left the restored files. */
  restored?: string;
  notCopied?: string[];
}
