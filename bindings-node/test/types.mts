// Type-checked by tsc and never run.

import { type DecisionJson, Guard, type Verdict } from "loadwall";

const guard = new Guard({ workspace: ".", trust: "trusted" });
export const verdict: Verdict = guard.checkShell(["git", "status"], { cwd: "src" }).verdict;
export const json: DecisionJson = guard.check({ kind: "read", path: "a" }).toJSON();
export const hint: string | undefined = guard.checkWrite("a", { content: "" }).findings[0]?.hint;

// @ts-expect-error: not a trust level
new Guard({ trust: "full" });
// @ts-expect-error: a decision is frozen
guard.checkRead("a").verdict = "allow";
