// Builds loadwall.node and dist/loadwall, by default beside this file. Usage: node build.mjs [CARGO_PROFILE [FOLDER]]

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL(".", import.meta.url));
const [profile = process.env.LOADWALL_PROFILE || "release", destination = folder] = process.argv.slice(2);

function build() {
  const args = ["build", "-p", "loadwall-node", "-p", "loadwall-cli", "--profile", profile];
  try {
    return execFileSync("cargo", [...args, "--message-format", "json-render-diagnostics"], {
      cwd: folder,
      encoding: "utf8",
      maxBuffer: Infinity,
      stdio: ["ignore", "pipe", "inherit"],
    });
  } catch (/** @type {any} */ error) {
    console.error(error.code === "ENOENT" ? "Building Loadwall needs Rust: cargo is not on PATH." : error.message);
    process.exit(1);
  }
}

/**
 * Writing over a program in place would crash a process that has it loaded.
 * @param {string} source
 * @param {string} name
 */
function install(source, name) {
  const path = join(destination, name);
  mkdirSync(dirname(path), { recursive: true });
  copyFileSync(source, `${path}.next`);
  renameSync(`${path}.next`, path);
}

const artifacts = build()
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .filter((message) => message.reason === "compiler-artifact");
install(artifacts.find(({ target }) => target.name === "loadwall_node").filenames[0], "loadwall.node");
install(
  artifacts.find(({ target, executable }) => target.name === "loadwall" && executable).executable,
  "dist/loadwall",
);
install(join(folder, "../LICENSE"), "dist/LICENSE");
