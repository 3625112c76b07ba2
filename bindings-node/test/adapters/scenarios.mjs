// What every adapter must do. A framework's test gives `converse`, which has its model call the tool `save` once.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { project } from "../project.mjs";

export function scene(t) {
  const made = project(t, { policy: { tools: { map: { save: { path: "write" } } } } });
  const saved = [];
  const save = ({ path }) => {
    saved.push(path);
    writeFileSync(made.at(path), "saved");
    return "saved";
  };
  return { ...made, save, saved };
}

/** `converse({ guard, save, path, answer })` resolves to what the model was told. `answer` plays the person. */
export function scenarios(converse) {
  const unasked = () => assert.fail("the person was asked");

  test("an allowed call runs unasked, and is logged once", async (t) => {
    const { at, guard, save, records } = scene(t);
    assert.match(await converse({ guard, save, path: "a.txt", answer: unasked }), /saved/);
    assert.ok(existsSync(at("a.txt")));
    assert.deepEqual(
      records().map(({ verdict }) => verdict),
      ["allow"],
    );
  });

  test("a denied call does not run, and the model gets the hint", async (t) => {
    const { guard, save, saved } = scene(t);
    const told = await converse({ guard, save, path: ".mcp.json", answer: unasked });
    assert.deepEqual(saved, []);
    assert.ok(told.includes(guard.checkWrite(".mcp.json").findings[0].hint), told);
  });

  for (const approved of [true, false]) {
    test(`an ask is ${approved ? "approved, runs once and is logged" : "refused"}`, async (t) => {
      const { at, guard, save, saved, records } = scene(t);
      const answer = t.mock.fn(() => {
        assert.deepEqual(saved, []);
        return approved;
      });
      await converse({ guard, save, path: "AGENTS.md", answer });
      assert.deepEqual([answer.mock.callCount(), existsSync(at("AGENTS.md")), saved.length], [1, approved, +approved]);
      const approvers = records({ verdict: "allow" }).map(({ approver }) => approver.split(",")[0]);
      assert.deepEqual(approvers, approved ? ["the user"] : []);
    });
  }

  for (const [verdict, target] of Object.entries({ deny: ".mcp.json", ask: ".envrc" })) {
    test(`a yes does not cover what became another ${verdict} meanwhile`, async (t) => {
      const { at, guard, save, saved } = scene(t);
      const answer = () => {
        symlinkSync(target, at("AGENTS.md"));
        return true;
      };
      assert.match(await converse({ guard, save, path: "AGENTS.md", answer }), /denied/);
      assert.deepEqual(saved, []);
    });
  }

  test("a no holds even if the call came to be allowed meanwhile", async (t) => {
    const { at, guard, save, saved } = scene(t);
    const answer = () => {
      guard.grant("review.instructions", at("AGENTS.md"));
      return false;
    };
    await converse({ guard, save, path: "AGENTS.md", answer });
    assert.deepEqual([guard.checkWrite("AGENTS.md").verdict, saved], ["allow", []]);
  });

  test("a once-grant lets the call run unasked", async (t) => {
    const { guard, save, saved } = scene(t);
    guard.grantOnce(guard.checkTool("save", { path: "AGENTS.md" }).grant);
    await converse({ guard, save, path: "AGENTS.md", answer: unasked });
    assert.deepEqual(saved, ["AGENTS.md"]);
  });

  test("a failure of Loadwall's blocks", async (t) => {
    const { guard, home, save, saved } = scene(t);
    mkdirSync(join(home, "audit.jsonl"));
    assert.match(await converse({ guard, save, path: "a.txt", answer: unasked }), /audit\.unwritable/);
    rmSync(join(home, "audit.jsonl"), { recursive: true });
    guard.authorizeSync = () => assert.fail("planted");
    assert.match(await converse({ guard, save, path: "a.txt", answer: unasked }), /could not check it/);
    assert.deepEqual(saved, []);
  });
}
