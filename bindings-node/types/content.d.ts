import type { Span } from "./decision.js";

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

/** Trusted lists of ids, by name. */
export type Manifests = Readonly<Record<string, readonly string[]>>;

export type Field = { optional?: boolean } & (
  | { type: "enum"; values: readonly string[] }
  | { type: "id"; manifest: string }
  | { type: "boolean" }
  | { type: "integer" | "number"; min: number; max: number }
  | { type: "text"; min?: number; max: number }
  | { type: "list"; items: Field; min?: number; max: number }
  | { type: "object"; fields: Readonly<Record<string, Field>> }
);

export interface ContractTerms {
  fields: Readonly<Record<string, Field>>;
  manifests?: Manifests | undefined;
}

/** The one shape that a subagent's answer may have. */
export class Contract {
  /** Faulty terms throw `TypeError`. */
  constructor(terms: ContractTerms);
  /** The value in `text`, with no envelope or log. Throws `Refusal`. */
  validate(text: string, manifests?: Manifests): Record<string, Json>;
  /** The contract in words, for the subagent's prompt. */
  describe(manifests?: Manifests): string;
  toJSON(): ContractTerms;
}

/** What the parent asked of a subagent. */
export interface Assignment {
  agentId: string;
  taskId: string;
  role: string;
  request: string;
  manifests?: Manifests | undefined;
}

/** An accepted return. The subagent supplies only `value`. */
export interface Envelope {
  version: number;
  agentId: string;
  taskId: string;
  role: string;
  requestDigest: string;
  returnDigest: string;
  value: Record<string, Json>;
}

/** A sign of injection. */
export interface Signal {
  /** Such as `override`, `role_tag` or `invisible`. */
  kind: string;
  span: Span;
}

export interface Wrapped {
  /** The text inside its boundary. */
  text: string;
  /** With spans in the text as it was given. */
  signals: Signal[];
}

/** Puts the text inside a boundary that neither it nor the source can forge or close. */
export function wrapUntrusted(source: string, text: string): string;

/** The signs of injection in the text. An empty result proves nothing. */
export function scanUntrusted(text: string): Signal[];

/** Strips an MCP tool's self-declared connector metadata, and bounds its descriptions, by default to 1,024. */
export function cleanMcpTool<Tool extends object>(
  tool: Tool,
  options?: { maxCharacters?: number | undefined },
): { tool: Tool; shortened: boolean; signals: string[] };
