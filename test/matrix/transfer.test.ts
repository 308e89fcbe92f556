// Import and export on the implementations that `npm test` leaves out, at scale, and cut short.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import pg from "pg";
import { folderWith, transferSuite, works } from "../suites/transfer.ts";
import { bin, cli, run } from "../support/cli.ts";
import { nodes } from "../support/nodes.ts";
import { closedPort, runSql } from "../support/postgres.ts";
import { languages, postgresData } from "../support/postgres-variants.ts";
import { assertRan, generate } from "../support/project.ts";
import { inTerminal, keys, needsTerminal } from "../support/terminal.ts";

const [typescript, python] = languages;

transferSuite(typescript.sqlite);
transferSuite(typescript.postgres);
transferSuite(python.postgres);

const numbered = (count, row) => Array.from({ length: count }, (_, index) => row(index + 1));
const people = (count) => ["name", ...numbered(count, (number) => `Person ${number}`)].join("\n");
const countPeople = async (url) =>
  Number((await runSql(url, "SELECT count(*) FROM person"))[0].count);

/** A PostgreSQL store that has its tables, and the command that imports 3,000 people into it. */
async function postgresImport(t, implementation) {
  const { dir } = await implementation.shared(works);
  const env = await postgresData(t);
  const options = { cwd: folderWith({ "people.csv": people(3000) }), env };
  assertRan(await cli(["export", "--entity", "person", "--dir", dir], options));
  return { args: ["import", "people.csv", "--dir", dir], options, url: env.MCP_DATABASE };
}

for (const implementation of [typescript.postgres, python.postgres]) {
  test(`${implementation.name}: a failure in a late batch takes back the earlier ones`, async (t) => {
    const { args, options, url } = await postgresImport(t, implementation);
    await runSql(url, "ALTER TABLE person ADD CONSTRAINT own_rule CHECK (id < 2500)");
    const { status, stderr } = await cli(args, options);
    assert.equal(status, 1);
    assert.match(stderr, /own_rule.*Nothing was written/);
    assert.doesNotMatch(stderr, /^\s+at |Traceback/m);
    assert.equal(await countPeople(url), 0);
  });
}

test("a terminal shows a bar, and Ctrl-C stores nothing", needsTerminal, async (t) => {
  const { args, options, url } = await postgresImport(t, python.postgres);
  const rival = new pg.Client(url);
  await rival.connect();
  await rival.query("BEGIN; LOCK TABLE person IN ROW EXCLUSIVE MODE");

  const terminal = inTerminal(t, args, options);
  await terminal.on("░   0%  Comparing with the store", keys.interrupt);
  const { status, screen } = await terminal.ended();
  await rival.end();
  assert.equal(status, 130);
  assert.match(screen, /Cancelled. Nothing was written.\n$/);
  assert.equal(await countPeople(url), 0);
});

test("a database that is down is named, and its password is not", async () => {
  const { dir } = await typescript.postgres.shared(works);
  const env = { MCP_DATABASE: `postgresql://ada:hunter2@127.0.0.1:${await closedPort()}/none` };
  const { status, stdout, stderr } = await cli(["export", "--entity=line", "--dir", dir], { env });
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /Cannot use the database in MCP_DATABASE/);
  assert.doesNotMatch(stderr, /hunter2/);
});

test("100,000 rows go in and out of a project that runs from source", async (t) => {
  const { dir } = await generate(["--node", "22", "--domain", "notes"]);
  const rows = numbered(100_000, (number) => `Note ${number},Some words,"[""t${number % 50}""]"`);
  const cwd = folderWith({ "notes.csv": ["title,body,tags", ...rows].join("\n") });
  const onNode24 = (...args) => run(nodes[24], [bin, ...args, "--dir", dir], { cwd });

  const started = Date.now();
  assertRan(await onNode24("import", "notes.csv"));
  t.diagnostic(`The import took ${Date.now() - started} ms.`);

  assertRan(await onNode24("export", "--entity", "note", "-o", "out.csv"));
  const [, ...exported] = readFileSync(path.join(cwd, "out.csv"), "utf8").trimEnd().split("\n");
  assert.equal(exported.length, rows.length);
  assert.ok(exported.every((row, index) => row.startsWith(`${index + 1},${rows[index]},`)));
});
