// How the first word of a command line is read.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { cli, scratchFolder } from "./support/cli.ts";
import { assertRan } from "./support/project.ts";

test("help prints help and creates nothing", async () => {
  const cwd = scratchFolder();
  for (const [args, expected] of [
    [["help"], /Usage: create-mcp-server \[options\] \[dir\].*call \[tool\]/s],
    [["help", "--yes"], /Usage: create-mcp-server \[options\]/],
    [["help", "add", "env"], /Usage: create-mcp-server add env/],
    [["help", "nonsense"], /Usage: create-mcp-server \[options\]/],
  ]) {
    const result = await cli(args, { cwd });
    assertRan(result);
    assert.match(result.stdout, expected);
  }
  assert.deepEqual(readdirSync(cwd), []);
});

test("a newer command's name is still a folder before a flag that only creating takes", async () => {
  const cwd = scratchFolder();
  for (const args of [
    ["dev", "--domain", "notes"],
    ["call", "--language=python"],
    ["help", "--no-git"],
    ["import", "--entity", "plant", "--field", "name:string"],
    ["--yes", "dev"],
  ]) {
    const result = await cli([...args, "--dry-run", "--json"], { cwd });
    assertRan(result);
    const name = args.find((word) => !word.startsWith("-"));
    assert.equal(JSON.parse(result.stdout).dir, path.join(cwd, name));
  }
  const asCommand = await cli(["call", "--json"], { cwd });
  assert.deepEqual([asCommand.status, readdirSync(cwd)], [2, []]);
  assert.match(asCommand.stderr, /has no mcp-server.json/);
});
