// The native module of src/. Apart from the texts to check, every string that goes in or comes out is JSON.

export class NativeGuard {
  constructor(options: string);
  settings(): string;
  restrict(limits: string): NativeGuard;
  withTrace(id: string): NativeGuard;
  checkJson(action: string, cwd?: string): string;
  checkShell(command: string, cwd?: string): string;
  checkArgv(words: string[], cwd?: string): string;
  checkRead(path: string, cwd?: string): string;
  checkWrite(path: string, content?: string, cwd?: string): string;
  checkFetch(url: string, cwd?: string): string;
  checkSql(query: string, dialect?: string, cwd?: string): string;
  checkPatch(patch: string, cwd?: string): string;
  checkTool(name: string, input: string, cwd?: string): string;
  refuse(cause: string): string;
  begin(action: string, cwd: string | undefined, hasApprover: boolean, hasReviewer: boolean): string | Pending;
  authorizeSync(
    action: string,
    cwd: string | undefined,
    hasApprover: boolean,
    hasReviewer: boolean,
    replyTo: (question: string) => string,
  ): string;
  authorizeAnswered(action: string, cwd: string | undefined, reply: string): string;
  call(call: string): string;
}

export interface Pending {
  question(): string;
  resume(reply: string): string | Pending;
}

export class Running {
  constructor(
    guard: NativeGuard,
    call: string,
    hasApprover: boolean,
    hasReviewer: boolean,
    listener: (event: [name: "question" | "outcome" | "fault" | "panic", json: string]) => void,
  );
  resume(reply: string): void;
  signal(number: number): void;
}

export function call(call: string): string;
