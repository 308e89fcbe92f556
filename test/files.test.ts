import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { filesSuite } from "./suites/files.ts";
import { variant } from "./suites/variant.ts";
import { cli, scratchFolder } from "./support/cli.ts";
import { fullFiles, pathsOf, scratchRoot } from "./support/files.ts";
import { assertWireShowsPlan } from "./support/listed.ts";
import { assertRan } from "./support/project.ts";
import { connect, launchServer } from "./support/wire.ts";

const typescript = variant("TypeScript, stdlib", []);
const python = variant("Python, stdlib", ["--language", "python"]);
const pythonFiles = ["--language", "python", "--domain", "files"];

for (const each of [typescript, python]) {
  filesSuite(each);

  test(`${each.name}: the wire shows the plan, and the released schemas`, async (t) => {
    const project = await each.shared(fullFiles);
    await assertWireShowsPlan(await connect(t, project.launch), project.plan);
  });

  test(`${each.name}: the root is the sample unless MCP_ROOT names a folder`, async (t) => {
    const { launch } = await each.shared(fullFiles);
    const sample = await connect(t, launch);
    assert.deepEqual(await pathsOf(sample, "files_list"), ["plants.csv", "welcome.md"]);

    const { root, at } = scratchRoot({ "docs/a.txt": "a" });
    const atHome = await connect(t, launch, { env: { HOME: root, MCP_ROOT: "~/docs" } });
    assert.deepEqual(await pathsOf(atHome, "files_list"), ["a.txt"]);

    const wrong = launchServer(t, launch, { env: { MCP_ROOT: at("none") } });
    assert.equal(await wrong.exited, 1);
    const advice = "is not a folder. Set MCP_ROOT to the folder to serve.";
    assert.equal(wrong.stderr, `${at("none")} ${advice}\n`);
    assert.ok(!existsSync(at("none")));
  });
}

test("a --root inside the project gets no sample", async (t) => {
  const dir = scratchFolder();
  mkdirSync(path.join(dir, "docs"));
  writeFileSync(path.join(dir, "docs", "a.txt"), "a");
  const created = await cli([".", ...pythonFiles, "--root", "docs", "--force", "--json"], {
    cwd: dir,
  });
  assertRan(created);
  const wire = await connect(t, JSON.parse(created.stdout).launch);
  assert.deepEqual(await pathsOf(wire, "files_list"), ["a.txt"]);
  assert.ok(!existsSync(path.join(dir, "data")));
});
