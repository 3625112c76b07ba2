import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { DeniedError, Guard, NotFoundError, PolicyError, ReadError, TooLargeError, UnreadableError } from "loadwall";

import { project } from "./project.mjs";

const settings = { workspace: "/home/dev/project", home: "/home/dev", filesystem: false };
const guard = new Guard(settings);

test("a policy is a path, a file URL or an object", (t) => {
  const { at } = project(t, { files: { "p.toml": '\ufeffversion = 1\r\n[network]\r\nallow = ["example.com"]\r\n' } });
  for (const policy of [at("p.toml"), pathToFileURL(at("p.toml")), { network: { allow: ["example.com"] } }]) {
    assert.equal(new Guard({ ...settings, policy }).checkFetch("https://example.com").verdict, "allow");
  }
  assert.equal(guard.checkFetch("https://example.com").verdict, "ask");
});

test("a faulty policy names its file and line", (t) => {
  const { at } = project(t, { files: { "p.toml": "version = 1\n\n[netwrok]\n" } });
  const load = (policy) => () => new Guard({ ...settings, policy });
  assert.throws(load(at("p.toml")), { name: "PolicyError", file: at("p.toml"), line: 3, message: /`network`\?/ });
  assert.throws(load(at("none.toml")), { name: "PolicyError", file: at("none.toml"), line: null });
  assert.throws(load({ mode: "readonly" }), PolicyError);
  assert.throws(load({ mode: null }), PolicyError);
  assert.throws(load({ tools: new Map([["deny", ["*"]]]) }), /^TypeError: tools must be plain JSON data, not Map/);
  assert.throws(load(Promise.resolve({})), /^TypeError: policy must be plain JSON data, not Promise/);
  assert.throws(load({ paths: { secret: ["\ud800"] } }), /valid Unicode/);
});

test("SQL takes its dialect either way", () => {
  assert.equal(guard.checkSql("SELECT 1").verdict, "allow");
  assert.equal(guard.checkSql("PRAGMA table_info(t)", "sqlite").verdict, "allow");
  assert.deepEqual(guard.checkSql("DROP TABLE t", "postgres"), guard.checkSql("DROP TABLE t", { dialect: "postgres" }));
  assert.equal(guard.checkSql("DROP TABLE t", "postgres").findings[0].target, "t");
  assert.throws(() => guard.checkSql("SELECT 1", "oracle"), /^TypeError: unknown SQL dialect "oracle": use postgres, /);
});

test("a tool call that has no faithful JSON form is denied", () => {
  assert.equal(guard.checkTool("Bash", { command: "ls" }).verdict, "allow");
  assert.equal(guard.checkTool("get_weather").verdict, "ask");
  const circular = { command: "ls" };
  circular.self = circular;
  const deep = (depth) => JSON.parse(`{"command":"ls","a":${"[".repeat(depth)}${"]".repeat(depth)}}`);
  for (const input of [{ command: "ls \ud800" }, { "\ud800": 1 }, circular, { n: 1n }, deep(500), deep(100_000)]) {
    assert.equal(guard.checkTool("Bash", input).findings[0].rule, "input.invalid");
    assert.equal(guard.authorizeSync({ kind: "tool", name: "Bash", input }, { approver: () => true }).verdict, "deny");
  }
});

test("a decision offers a safer command", () => {
  const installer = new Guard({ ...settings, policy: { network: { allow: ["registry:npm"] } } });
  assert.match(installer.checkShell("npm ci").suggestion, /--ignore-scripts/);
  assert.equal(installer.checkShell("ls").suggestion, undefined);
});

test("restrict only tightens", () => {
  for (const limits of [{ paths: { writable: ["docs/"] } }, 'paths.writable = ["docs/"]']) {
    const writer = guard.restrict(limits);
    assert.deepEqual([writer.checkWrite("docs/a.md").verdict, writer.checkWrite("a.py").verdict], ["allow", "deny"]);
  }
  assert.equal(guard.checkWrite("a.py").verdict, "allow");
  assert.equal(
    guard.restrict({ network: { allow: ["example.com"] } }).checkFetch("https://example.com").verdict,
    "ask",
  );
  assert.equal(guard.restrict({ trust: "untrusted" }).trust, "untrusted");
  assert.throws(() => guard.restrict({ path: {} }), PolicyError);
});

test("reading keeps its errors apart", (t) => {
  const files = { "src/a.py": "1\n2\n3\n", "src/big": "x".repeat(128_001), "src/raw": Buffer.of(255), "other.txt": "" };
  const { at, guard } = project(t, { files, policy: { files: { allow: ["src/"] } } });
  symlinkSync("../other.txt", at("src/out"));
  assert.equal(guard.readText("src/a.py", { maxLines: 2 }), "1\n2\n");
  assert.deepEqual(guard.listDir(), [{ name: "src", isFolder: true }]);
  for (const [path, kind, code, message] of [
    ["other.txt", DeniedError, "denied", /^denied/],
    ["src/out", DeniedError, "denied", /^denied/],
    ["src/\ud800", DeniedError, "denied", /^denied/],
    ["src/big", TooLargeError, "too_large", /^too large/],
    ["src/none", NotFoundError, "not_found", /^not found/],
    ["src/raw", UnreadableError, "unreadable", /UTF-8/],
  ]) {
    assert.throws(() => guard.readText(path), { code, message });
    assert.throws(
      () => guard.readText(path),
      (error) => error instanceof kind && error instanceof ReadError,
    );
  }
  assert.throws(
    () => guard.readText("other.txt"),
    (error) => error.decision.verdict === "deny",
  );
  for (const maxLines of [-1, 1.5, NaN]) assert.throws(() => guard.readText("src/a.py", { maxLines }), TypeError);
});
