// Times one subject from Node. workers.py describes what a worker reads and prints.

import { createRequire } from "node:module";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [subject, installFolder] = process.argv.slice(2);
const require = createRequire(`${installFolder}/`);

/** @type {Record<string, () => Promise<(command: string) => boolean>>} */
const subjects = {
  async loadwall() {
    const guard = new (require("./loadwall").Guard)();
    return (command) => guard.checkShell(command).verdict === "allow";
  },
  async "cc-safety-net"() {
    const { checkCommand } = await import(new URL("dist/api.js", manifest("cc-safety-net")).href);
    const cwd = process.cwd();
    return (command) => checkCommand({ command, cwd }).kind === "allow";
  },
};

/** @param {string} name */
function manifest(name) {
  return pathToFileURL(require.resolve(`${name}/package.json`));
}

const check = await subjects[subject]();
const job = /** @type {Record<"warm_up" | "rows", { command: string }[]>} */ (await json(process.stdin));
for (const { command } of job.warm_up) check(command);
const timings = job.rows.map(({ command }) => {
  const start = performance.now();
  const allowed = check(command);
  return [(performance.now() - start) * 1e6, allowed];
});
console.log(JSON.stringify(timings));
