import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { Worker } from "node:worker_threads";

import * as loadwall from "loadwall";

const { Decision, Guard } = loadwall;
const require = createRequire(import.meta.url);
const guard = new Guard({ workspace: "/home/dev/project", home: "/home/dev", filesystem: false });

test("import and require give the same classes", () => {
  assert.deepEqual({ ...require("loadwall") }, { ...loadwall });
  assert.ok(guard.checkShell("ls") instanceof Decision);
});

test("only allow is allowed", () => {
  const decisions = ["ls", "git push -f", "cat .env"].map((command) => guard.checkShell(command));
  assert.deepEqual(
    decisions.map(({ verdict, allowed }) => `${verdict} ${allowed}`),
    ["allow true", "ask false", "deny false"],
  );
});

test("a decision is frozen, prints its details and compares by value", () => {
  const decision = guard.checkShell("cat .env");
  assert.deepEqual(decision.effects, [{ kind: "read", target: "/home/dev/project/.env", span: [4, 8] }]);
  assert.ok([decision, decision.findings, decision.findings[0], decision.effects[0].span].every(Object.isFrozen));
  assert.match(inspect(decision), /^Decision \{.*needsSandbox: false.*rule: 'secret\.read'/s);
  assert.deepEqual(decision, guard.checkShell("cat .env"));
  assert.notDeepEqual(decision, guard.checkShell("cat .env.local"));
});

test("the defaults are the current folder and the real files", () => {
  const { workspace, trust, sandboxed, filesystem } = new Guard({ workspace: undefined });
  assert.deepEqual([workspace, trust, sandboxed, filesystem], [realpathSync("."), "standard", false, true]);
});

test("findings read later are those of the check itself", (t) => {
  const workspace = mkdtempSync(join(tmpdir(), "loadwall-"));
  t.after(() => rmSync(workspace, { recursive: true }));
  const real = new Guard({ workspace });
  symlinkSync(".env", join(workspace, "notes"));
  const decision = real.checkShell("cat notes");
  rmSync(join(workspace, "notes"));
  assert.equal(real.checkShell("cat notes").verdict, "allow");
  assert.equal(decision.findings[0].rule, "secret.read");
});

test("bad input is denied", () => {
  const lone = "\udc80";
  const decisions = [
    guard.checkShell(`ls ${lone}`),
    guard.checkShell(["ls", lone]),
    guard.checkShell("ls", { cwd: lone }),
    guard.checkShell(["ls"], { cwd: lone }),
    guard.checkRead(lone),
    guard.checkSql(`SELECT '${lone}'`),
    guard.checkPatch(lone),
    guard.checkTool(lone, {}),
    guard.authorizeSync({ kind: "read", path: "a" }, { cwd: lone }),
    guard.checkWrite("a", { content: lone }),
    guard.checkFetch(`https://example.com/${lone}`),
    guard.check({ kind: "read", path: lone }),
    guard.check({ kind: "read", path: "a" }, { cwd: lone }),
    guard.check({ kind: "teleport" }),
    guard.check({ kind: "shell", command: "ls", cwd: "/" }),
  ];
  for (const [index, { verdict, findings }] of decisions.entries()) {
    assert.deepEqual([verdict, findings[0].rule], ["deny", "input.invalid"], `input ${index}`);
  }
  assert.equal(guard.checkShell("echo \ufffd 😀").verdict, "allow");
});

test("misuse throws", () => {
  assert.throws(() => guard.checkShell(), /^TypeError: command must be of type string, not undefined/);
  assert.throws(() => guard.checkShell(["ls", 1]), /^TypeError: each word of command/);
  assert.throws(() => guard.checkShell("ls", "/"), /^TypeError: options must be of type object/);
  assert.throws(() => guard.checkShell("ls", { cdw: "/" }), /^TypeError: unknown option "cdw": use cwd/);
  assert.throws(() => guard.checkWrite("a", { content: null }), /^TypeError: content must be/);
  assert.throws(() => guard.check("ls"), /^TypeError: action must be of type object/);
  assert.throws(() => new Guard("/project"), /^TypeError: options must be/);
  assert.throws(() => new Guard({ sandbox: true }), /^TypeError: unknown option "sandbox"/);
  assert.throws(() => new Guard({ sandboxed: "false" }), /^TypeError: sandboxed must be of type boolean/);
  assert.throws(() => new Guard({ workspace: "/\ud800" }), /valid Unicode/);
  assert.throws(() => new Guard({ workspace: "" }), /workspace/);
  assert.throws(() => new Guard({ trust: "full" }), /untrusted, standard or trusted/);
});

test("a worker thread can check", async () => {
  const code = `
    const { parentPort, workerData } = require("node:worker_threads");
    parentPort.postMessage(new (require(workerData).Guard)().checkShell("git push -f").verdict);`;
  const worker = new Worker(code, { eval: true, workerData: require.resolve("loadwall") });
  assert.deepEqual(await once(worker, "message"), ["ask"]);
});

test("a million synchronous calls leave memory flat", () => {
  const calls = [
    () => guard.checkShell("git push -f"),
    () => guard.checkShell("ls"),
    () => guard.checkSql("SELECT a FROM t WHERE b > 1", "postgres"),
    () => guard.checkTool("Read", { file_path: "a" }),
    () => guard.authorizeSync({ kind: "fetch", url: "https://example.com" }, { approver: () => true }),
  ];
  const memoryAfter = (count) => {
    for (let call = 0; call < count; call++) calls[call % calls.length]();
    return process.memoryUsage.rss();
  };
  const count = process.env.LOADWALL_PROFILE === "dev" ? 50_000 : 1_000_000;
  const warm = memoryAfter(count / 5);
  const growth = memoryAfter(count) - warm;
  assert.ok(growth < 24 << 20, `grew by ${growth} bytes`);
});
