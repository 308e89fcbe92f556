// How the first word of a command line is read.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { bin, cleanEnv, cli, repository, scratchFolder } from "./support/cli.ts";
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

test("a command's name is never taken for a folder, unless it is written as a path", async () => {
  const cwd = scratchFolder();
  for (const args of [
    ["dev", "--domain", "notes"],
    ["import", "--entity", "plant", "--field", "name:string"],
    ["--yes", "dev"],
  ]) {
    const { status } = await cli(args, { cwd });
    assert.deepEqual([status, readdirSync(cwd)], [2, []], args.join(" "));
  }
  const result = await cli(["./dev", "--dry-run", "--json"], { cwd });
  assertRan(result);
  assert.equal(JSON.parse(result.stdout).dir, path.join(cwd, "dev"));
});

test("a command whose reader has left still does its whole job", async () => {
  const cwd = scratchFolder();
  const sheet = path.join(repository, "examples", "customers.csv");
  const args = [bin, "shop", "--language", "python", "--from", sheet, "--yes"];
  const child = spawn(process.execPath, args, { cwd, env: cleanEnv() });
  child.stdout.destroy();
  assert.deepEqual(await once(child, "exit"), [0, null]);
  assert.match(
    (await cli(["export", "--entity=customer", "--dir=shop"], { cwd })).stdout,
    /Ada Byron/,
  );
});
