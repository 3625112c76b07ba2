// Times one subject from Node. workers.py describes what a worker reads and prints.

import { createRequire } from "node:module";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [subject, installFolder, policy, auditedPolicy] = process.argv.slice(2);
const require = createRequire(`${installFolder}/`);

/** @typedef {{ kind: string, text: string, dialect: string }} Row */

/** @type {Record<string, () => Promise<(row: Row) => boolean>>} */
const subjects = {
  async loadwall() {
    const { Guard, scanUntrusted } = require(`${installFolder}/loadwall`);
    const [guard, audited] = [new Guard({ policy }), new Guard({ policy: auditedPolicy })];
    const assignment = { agentId: "a", taskId: "t", role: "reviewer", request: "Review it." };
    /** @type {Record<string, (row: Row) => boolean>} */
    const calls = {
      shell: ({ text }) => guard.checkShell(text).allowed,
      sql: ({ text, dialect }) => guard.checkSql(text, { dialect }).allowed,
      read: ({ text }) => guard.checkRead(text).allowed,
      patch: ({ text }) => guard.checkPatch(text).allowed,
      tool: ({ text }) => guard.checkTool("Bash", { command: text }).allowed,
      contract: ({ text }) => Boolean(guard.acceptReturn(assignment, text)),
      scan: ({ text }) => scanUntrusted(text).length === 0,
      policy: ({ text }) => Boolean(new Guard({ policy: text })),
      audit: ({ text }) => audited.checkShell(text).allowed,
    };
    return (row) => calls[row.kind](row);
  },
  async "cc-safety-net"() {
    const { checkCommand } = await import(new URL("dist/api.js", manifest("cc-safety-net")).href);
    const cwd = process.cwd();
    return ({ text }) => checkCommand({ command: text, cwd }).kind === "allow";
  },
};

/** @param {string} name */
function manifest(name) {
  return pathToFileURL(require.resolve(`${name}/package.json`));
}

const check = await subjects[subject]();
const job = /** @type {Record<"warm_up" | "rows", Row[]>} */ (await json(process.stdin));
job.warm_up.forEach(check);
const timings = job.rows.map((row) => {
  const start = performance.now();
  const allowed = check(row);
  return [(performance.now() - start) * 1e6, allowed];
});
console.log(JSON.stringify(timings));
