import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { GrantError, verifyAudit } from "loadwall";

import { project } from "./project.mjs";

const fetching = { kind: "fetch", url: "https://example.com/a" };
const rules = (decision) => decision.findings.map(({ rule }) => rule);
const fail = () => {
  throw new Error("planted \ud800");
};

for (const form of ["authorize", "authorizeSync"]) {
  test(`${form}: only a clear yes approves`, async (t) => {
    const { guard, records } = project(t);
    const answered = (answer) => guard[form](fetching, { approver: () => answer });
    assert.equal((await answered(true)).verdict, "allow");
    assert.equal((await answered({ approved: true, by: "dev" })).verdict, "allow");
    assert.equal(records().at(-1).approver, "dev");
    assert.equal(rules(await answered(false))[0], "approval.refused");
    for (const answer of ["yes", "true", 1, 1n, [true], {}, { approved: "yes" }, null, undefined, () => true]) {
      const decision = await answered(answer);
      assert.deepEqual([decision.verdict, rules(decision)[0]], ["deny", "approval.failed"]);
    }
    assert.match((await guard[form](fetching, { approver: fail })).findings[0].message, /planted/);
    assert.equal((await guard[form](fetching, { approver: async () => fail() })).verdict, "deny");
    assert.equal((await answered(Promise.resolve(true))).verdict, form === "authorize" ? "allow" : "deny");
    assert.equal((await guard[form](fetching)).verdict, "ask");
  });

  test(`${form}: a deny reaches no callback, and a reviewer only tightens`, async (t) => {
    const { guard } = project(t);
    const callback = t.mock.fn(() => true);
    const secret = await guard[form]({ kind: "read", path: ".env" }, { approver: callback, reviewer: callback });
    assert.deepEqual([secret.verdict, callback.mock.callCount()], ["deny", 0]);
    const reviewed = async (action, review) => (await guard[form](action, { reviewer: () => review })).verdict;
    const listing = { kind: "shell", command: "ls" };
    assert.equal(await reviewed(fetching, "allow"), "ask");
    assert.equal(await reviewed(listing, { verdict: "allow", reason: "harmless" }), "allow");
    assert.equal(await reviewed(listing, { verdict: "ask", reason: "odd" }), "ask");
    for (const review of ["deny", "ok", true, undefined]) assert.equal(await reviewed(listing, review), "deny");
  });
}

test("an answer that was already given settles an ask, and no deny", (t) => {
  const { guard } = project(t);
  const verdict = (action, answer) => guard.authorizeAnswered(action, answer).verdict;
  assert.deepEqual([verdict(fetching, true), verdict(fetching, { approved: false })], ["allow", "deny"]);
  assert.equal(verdict({ kind: "read", path: ".env" }, true), "deny");
  assert.throws(() => verdict(fetching, "yes"), TypeError);
});

test("a remembered yes stands until untrusted content is read", async (t) => {
  const { guard } = project(t);
  const approver = t.mock.fn(() => ({ approved: true, remember: "run" }));
  await guard.authorize(fetching, { approver, cwd: "src" });
  const [{ action, cwd, decision, standing }] = approver.mock.calls[0].arguments;
  assert.deepEqual([action, cwd, decision.verdict], [fetching, "src", "ask"]);
  assert.deepEqual(standing, [{ rule: "network.fetch", target: "example.com" }]);
  const subagent = guard.restrict({});
  assert.equal(subagent.check(fetching).verdict, "allow");
  guard.markUntrusted("README.md", { signals: ["override"] });
  assert.ok(rules(subagent.check(fetching)).includes("approval.untrusted-content"));
  assert.deepEqual(subagent.untrusted(), [{ source: "README.md", signals: ["override"] }]);
});

test("grants are issued, listed, spent and revoked", (t) => {
  const { guard } = project(t);
  guard.grantOnce(guard.check(fetching).grant);
  assert.deepEqual([guard.authorizeSync(fetching).verdict, guard.authorizeSync(fetching).verdict], ["allow", "ask"]);
  const grant = guard.grant("network.fetch", "example.com", { seconds: 60, by: "dev" });
  assert.ok(grant.expires > Date.now());
  assert.deepEqual([guard.grants(), guard.check(fetching).verdict], [[grant], "allow"]);
  guard.revoke(grant.id);
  assert.deepEqual([guard.grants(), guard.check(fetching).verdict], [[], "ask"]);
  assert.throws(() => guard.grant("git.force-push", "-f"), GrantError);
  assert.throws(() => guard.grant("network.fetch", "example.com", { seconds: NaN }), TypeError);
});

test("the log carries a trace, and shows an edit", (t) => {
  const { guard, log, records } = project(t);
  const traced = guard.withTrace("t1");
  guard.checkShell("ls");
  traced.checkShell("cat .env");
  traced.record("note", { some_key: 1 });
  assert.deepEqual([guard.trace, traced.trace, guard.auditLogs()], [null, "t1", [log]]);
  assert.deepEqual(
    records({ trace: "t1" }).map(({ verdict, details }) => verdict ?? details),
    ["deny", { some_key: 1 }],
  );
  assert.deepEqual(records({ since: new Date(Date.now() + 60_000) }), []);
  assert.deepEqual(verifyAudit(log), { records: 3, head: records()[2].hash, tornBytes: 0 });
  assert.throws(() => verifyAudit(log, { head: "1".repeat(64) }), { code: "audit_broken" });
  writeFileSync(log, readFileSync(log, "utf8").replace('"deny"', '"allow"'));
  assert.throws(() => verifyAudit(log), { name: "AuditError", code: "audit_broken", line: 2 });
});
