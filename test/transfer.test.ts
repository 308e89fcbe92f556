// The commands, on a Python project, which needs no build. The wider matrix has the others.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { folderWith, transferSuite, works } from "./suites/transfer.ts";
import { cli, scratchFolder } from "./support/cli.ts";
import { assertRan } from "./support/project.ts";
import { pythonVariant } from "./support/python.ts";
import { releasedProject } from "./support/released.ts";

const python = pythonVariant("Python", []);
transferSuite(python);

test("a project's .env names the store, and an export keeps formulas as text", async () => {
  const { dir } = await python.shared(works);
  const cwd = folderWith({ "in.csv": "Staff\n\nid;FULL NAME\n7;=1+1\n" });
  writeFileSync(path.join(dir, ".env"), "MCP_DATABASE=elsewhere/own.db\n");
  const run = (...args) => cli([...args, "--entity", "person", "--dir", dir], { cwd });

  const imported = await run("import", "in.csv");
  assert.equal(imported.stdout, "Imported 1 person from in.csv, below its header in row 3.\n");
  assert.deepEqual(readdirSync(path.join(dir, "elsewhere")), ["own.db"]);

  const { stdout } = await run("export");
  assert.match(stdout, /^id,name,email,favourite,created_at,updated_at\n7,'=1\+1,,,\S+Z,\S+Z\n$/);
  const { records, ...report } = JSON.parse((await run("export", "--json")).stdout);
  assert.deepEqual([report, records[0].name], [{ entity: "person", count: 1 }, "=1+1"]);
});

test("an export that fails leaves the earlier file", async () => {
  const { dir } = await python.shared(works);
  const cwd = folderWith({ "out.csv": "earlier", "store.db": "This is no database at all." });
  const env = { MCP_DATABASE: path.join(cwd, "store.db") };
  const args = ["export", "--entity", "line", "--dir", dir, "-o", "out.csv"];
  const { status, stderr } = await cli(args, { cwd, env });
  assert.equal(status, 1);
  assert.match(stderr, /^Cannot use .*store\.db/);
  assert.deepEqual(readdirSync(cwd), ["out.csv", "store.db"]);
  assert.equal(readFileSync(path.join(cwd, "out.csv"), "utf8"), "earlier");
});

test("a project that cannot take part says why", async () => {
  const create = async (...flags) => {
    const dir = path.join(scratchFolder(), "server");
    assertRan(await cli([dir, "--yes", "--no-install", ...flags]));
    return dir;
  };
  for (const [dir, status, expected] of [
    [scratchFolder(), 2, /has no mcp-server.json/],
    [releasedProject("python", "notes"), 2, /layout of 0.1.0. Run `create-mcp-server update`/],
    [await create("--domain", "blank"), 2, /keeps no records/],
    [await create("--node", "20"), 1, /dependencies are not installed.*npm install/s],
    [(await python.shared(works)).dir, 2, /no entity note. Use --entity with one of: person, line/],
  ]) {
    const result = await cli(["export", "--entity", "note", "--dir", dir]);
    assert.match(result.stderr, expected);
    assert.deepEqual([result.status, result.stdout], [status, ""]);
  }
});
