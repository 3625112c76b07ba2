import type { Options } from "@anthropic-ai/claude-agent-sdk" with { "resolution-mode": "import" };

import type { Guard } from "../../index.js";

/** A copy of `options` with the guard as a hook. An ask goes to its `canUseTool`, and is refused without one. */
export function guardOptions(guard: Guard, options?: Options): Options;
