// The native module of src/lib.rs, for checking index.cjs. Every method returns JSON.

import type { GuardOptions } from "./index.js";

export class NativeGuard {
  constructor(options: GuardOptions);
  settings(): string;
  checkJson(action: string, cwd?: string): string;
  checkShell(command: string, cwd?: string): string;
  checkArgv(words: string[], cwd?: string): string;
  checkRead(path: string, cwd?: string): string;
  checkWrite(path: string, content?: string, cwd?: string): string;
  checkFetch(url: string, cwd?: string): string;
  refuseNonUnicode(): string;
}
