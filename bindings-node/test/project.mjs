import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

import { Guard, readAudit } from "loadwall";

/** A throwaway home with a project in it, and a guard that keeps a log. */
export function project(t, { files = {}, policy = {} } = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "loadwall-")));
  t.after(() => rmSync(home, { recursive: true }));
  const workspace = join(home, "prøject x");
  const at = (name) => join(workspace, name);
  mkdirSync(workspace);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), text);
  }
  const log = join(home, "audit.jsonl");
  const guard = new Guard({ workspace, home, policy: { audit: { path: log }, ...policy } });
  return { at, guard, home, log, workspace, records: (filter) => readAudit(log, filter) };
}
