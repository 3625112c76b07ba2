// Answers each request line on standard input through the Node package, for test_parity.py.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { Guard } from "../bindings-node/index.mjs";

for (const line of readFileSync(0, "utf8").trimEnd().split("\n")) {
  const { action, context } = JSON.parse(line);
  const { cwd, ...settings } = context;
  const guard = new Guard({ ...settings, filesystem: false });
  const options = { cwd: cwd ?? undefined };
  const decision = {
    shell: () => guard.checkShell(action.command, options),
    read: () => guard.checkRead(action.path, options),
    write: () => guard.checkWrite(action.path, { ...options, content: action.content }),
    fetch: () => guard.checkFetch(action.url, options),
    sql: () => guard.checkSql(action.query, { ...options, dialect: action.dialect }),
    patch: () => guard.checkPatch(action.patch, options),
    tool: () => guard.checkTool(action.name, action.input, options),
  }[action.kind]();
  assert.deepEqual(guard.check(action, options), decision, line);
  const { verdict, needsSandbox, policy, findings, effects, suggestion, grant } = decision;
  const fromProperties = { verdict, needs_sandbox: needsSandbox, policy, findings, effects, suggestion, grant };
  assert.equal(JSON.stringify(fromProperties), JSON.stringify(decision), line);
  console.log(JSON.stringify(decision));
}
