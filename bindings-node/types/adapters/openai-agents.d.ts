import type { Guard } from "../../index.js";

/** Guarded copies of function tools. An ask becomes one of the run's `interruptions`. Any other tool throws. */
export function guardTools<Tool extends { type: string }>(guard: Guard, tools: readonly Tool[]): Tool[];
