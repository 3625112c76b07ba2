// Builds loadwall.node, by default beside this file. Usage: node build.mjs [CARGO_PROFILE [FOLDER]]

import { execFileSync } from "node:child_process";
import { copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL(".", import.meta.url));
const [profile = "release", destination = folder] = process.argv.slice(2);
const messages = execFileSync("cargo", ["build", "--profile", profile, "--message-format", "json-render-diagnostics"], {
  cwd: folder,
  encoding: "utf8",
  maxBuffer: Infinity,
  stdio: ["ignore", "pipe", "inherit"],
});
const artifact = messages
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .find((message) => message.reason === "compiler-artifact" && message.target.name === "loadwall_node");
// Writing over a library in place would crash a process that has it loaded.
copyFileSync(artifact.filenames[0], join(destination, "next.node"));
renameSync(join(destination, "next.node"), join(destination, "loadwall.node"));
