import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { project } from "./project.mjs";

async function appearanceOf(path) {
  while (!existsSync(path)) await sleep(10);
}

describe("run", { skip: process.platform !== "linux", timeout: 120_000 }, () => {
  test("a script is contained, and its status and output come back", async (t) => {
    const { guard } = project(t, { files: { ".env": "planted", "x.sh": "cat; cat .env; exit 3" } });
    const { decision, status, stdout, timedOut } = await guard.run(["sh", "x.sh"], { capture: true, input: "é" });
    assert.deepEqual([decision.verdict, status, stdout, timedOut], ["allow", 3, "é", false]);
    await assert.rejects(guard.run(["no-such-program"]), { name: "RunError", code: "no_program" });
  });

  test("by default the command shares the standard streams", (t) => {
    const { workspace, home } = project(t);
    const code = `new (require("loadwall").Guard)(${JSON.stringify({ workspace, home })}).run("cat; echo err >&2")`;
    const options = { cwd: new URL(".", import.meta.url), input: "in", encoding: "utf8" };
    const { stdout, stderr } = spawnSync(process.execPath, ["-e", code], options);
    assert.deepEqual([stdout, stderr], ["in", "err\n"]);
  });

  test("an ask waits for the approver", async (t) => {
    const { at, guard } = project(t, { files: { "AGENTS.md": "" } });
    const write = (options) => guard.run("echo x >> AGENTS.md", { capture: true, ...options });
    assert.equal((await write()).decision.verdict, "ask");
    assert.equal((await write({ approver: async () => "yes" })).status, null);
    assert.equal((await write({ approver: () => true, reviewer: () => "deny" })).status, null);
    const controller = new AbortController();
    const never = () => new Promise(() => controller.abort());
    assert.equal((await write({ approver: never, signal: controller.signal })).decision.verdict, "deny");
    assert.equal((await write({ approver: async () => true })).status, 0);
    assert.equal(readFileSync(at("AGENTS.md"), "utf8"), "x\n");
  });

  test("the event loop goes on meanwhile", async (t) => {
    const { at, guard } = project(t, { files: { "x.sh": "touch started; until [ -e go ]; do sleep 0.05; done" } });
    const running = guard.run("sh x.sh", { capture: true, timeout: 60 });
    await appearanceOf(at("started"));
    writeFileSync(at("go"), "");
    assert.equal((await running).status, 0);
  });

  test("a time limit or an abort kills the command", async (t) => {
    const { at, guard } = project(t);
    assert.ok((await guard.run("sleep 100", { capture: true, timeout: 0.1 })).timedOut);
    const controller = new AbortController();
    const running = guard.run("touch started; sleep 100", { capture: true, signal: controller.signal });
    await appearanceOf(at("started"));
    controller.abort();
    assert.equal((await running).status, 137);
  });
});

test("the policy is exported", (t) => {
  const { guard } = project(t);
  assert.equal(JSON.parse(guard.export("claude").settings).sandbox.enabled, true);
  assert.throws(() => guard.export("other"), /^TypeError: .*codex/);
});
