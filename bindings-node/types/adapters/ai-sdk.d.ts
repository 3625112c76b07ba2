import type { GenericToolApprovalFunction, ToolSet } from "ai" with { "resolution-mode": "import" };

import type { Guard } from "../../index.js";

/**
 * Options to spread into `generateText`, `streamText` or an agent. An ask becomes a `tool-approval-request`.
 * Your own `toolApproval` can only tighten. Throws if the installed `ai` is older than 7.
 */
export function guardTools<Tools extends ToolSet>(
  guard: Guard,
  tools: Tools,
  toolApproval?: GenericToolApprovalFunction<Tools, any, any>,
): { tools: Tools; toolApproval: GenericToolApprovalFunction<Tools, any, any> };
