import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("the repository's manifest, which a git install uses, describes this same package", () => {
  const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8").replaceAll("bindings-node/", "");
  const [own, root] = ["../package.json", "../../package.json"].map((path) => JSON.parse(read(path)));
  for (const manifest of [own, root]) Object.assign(manifest, { scripts: null, devDependencies: null });
  assert.deepEqual(root, own);
  assert.ok(read("../../Cargo.toml").includes(`\nversion = "${own.version}"\n`));
});
