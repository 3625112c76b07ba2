import loadwall from "./index.cjs";

export const { Contract, Decision, Guard } = loadwall;
export const { cleanMcpTool, readAudit, scanUntrusted, verifyAudit, wrapUntrusted } = loadwall;
export const { AuditError, EvidenceError, GrantError, LoadwallError, PolicyError, Refusal, RunError, SetupError } =
  loadwall;
export const { DeniedError, NotFoundError, ReadError, TooLargeError, UnreadableError } = loadwall;
