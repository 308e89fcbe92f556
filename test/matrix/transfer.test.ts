// Import and export on the implementations that `npm test` leaves out, at scale, and cut short.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import pg from "pg";
import { folderWith, transferSuite, works } from "../suites/transfer.ts";
import { bin, cli, run, scratchFolder } from "../support/cli.ts";
import { nodes } from "../support/nodes.ts";
import { closedPort, runSql } from "../support/postgres.ts";
import { languages, postgresData } from "../support/postgres-variants.ts";
import { assertRan, generate } from "../support/project.ts";
import { releasedProject } from "../support/released.ts";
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

/** What a store has, as far as a dry run could change it. */
async function stateOf({ MCP_DATABASE: store }) {
  if (!store.startsWith("postgres")) {
    const folder = path.dirname(store);
    const files = readdirSync(folder).map((name) => [name, readFileSync(path.join(folder, name))]);
    // The driver of Node 20 projects may leave an empty log and its index behind.
    return files.filter(([name, bytes]) => bytes.length > 0 && !name.endsWith("-shm"));
  }
  const columns = "SELECT table_name, column_name FROM information_schema.columns";
  return [
    await runSql(store, `${columns} WHERE table_schema = 'public' ORDER BY 1, 2`),
    await runSql(store, "SELECT sequencename, last_value FROM pg_sequences ORDER BY 1"),
  ];
}

for (const implementation of languages.flatMap(({ sqlite, postgres }) => [sqlite, postgres])) {
  test(`${implementation.name}: a dry run neither makes a store nor migrates one`, async (t) => {
    const { dir } = await implementation.shared(works);
    const isPostgres = implementation.name.includes("PostgreSQL");
    const env = isPostgres
      ? await postgresData(t)
      : { MCP_DATABASE: path.join(scratchFolder(), "store.db") };
    const cwd = folderWith({ "people.csv": people(3) });
    const runImport = (...flags) =>
      cli(["import", "people.csv", "--dir", dir, ...flags], { cwd, env });
    async function rehearse() {
      const before = await stateOf(env);
      assert.match((await runImport("--dry-run")).stdout, /^Would import 3 people/);
      assert.deepEqual(await stateOf(env), before);
    }

    await rehearse();
    // The store of another spec, to which this one adds an entity and fields.
    const older = isPostgres ? python.postgres : python.sqlite;
    const other = await older.shared(["--entity", "person", "--field", "name"]);
    assertRan(await cli(["import", "people.csv", "--dir", other.dir], { cwd, env }));
    await rehearse();
  });
}

test("a terminal shows a bar, and Ctrl-C stores nothing", needsTerminal, async (t) => {
  const { args, options, url } = await postgresImport(t, python.postgres);
  const rival = new pg.Client(url);
  await rival.connect();
  await rival.query("BEGIN; LOCK TABLE person IN ROW EXCLUSIVE MODE");

  const terminal = inTerminal(t, args, options);
  await terminal.on("Opening the store", keys.interrupt);
  const { status, screen } = await terminal.ended();
  await rival.end();
  assert.equal(status, 130);
  assert.match(screen, /Cancelled. Nothing was written.\n$/);
  assert.equal(await countPeople(url), 0);
});

test("a project's .env names the store, and an export keeps formulas as text", async () => {
  const { dir } = await python.sqlite.shared(works);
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
  const { dir } = await python.sqlite.shared(works);
  const cwd = folderWith({ "out.csv": "earlier", "store.db": "This is no database at all." });
  const env = { MCP_DATABASE: path.join(cwd, "store.db") };
  const args = ["export", "--entity", "line", "--dir", dir, "-o", "out.csv"];
  const { status, stderr } = await cli(args, { cwd, env });
  assert.equal(status, 1);
  assert.match(stderr, /^Cannot use .*store\.db/);
  assert.deepEqual(readdirSync(cwd), ["out.csv", "store.db"]);
  assert.equal(readFileSync(path.join(cwd, "out.csv"), "utf8"), "earlier");
});

test("an export clears what a killed one left, and not what a running one is writing", async () => {
  const { dir } = await python.sqlite.shared(works);
  const { pid: ended } = spawnSync(process.execPath, ["--version"]);
  const kept = [`other.csv.${ended}.partial`, `out.csv.${process.pid}.partial`];
  const cwd = folderWith(
    Object.fromEntries([...kept, `out.csv.${ended}.partial`].map((name) => [name, "id"])),
  );
  assertRan(await cli(["export", "--entity", "line", "--dir", dir, "-o", "out.csv"], { cwd }));
  assert.deepEqual(readdirSync(cwd), [...kept, "out.csv"].sort());
});

test("a project that cannot take part says why", async () => {
  const create = async (...flags) => {
    const dir = path.join(scratchFolder(), "server");
    assertRan(await cli([dir, "--yes", "--no-install", ...flags]));
    return dir;
  };
  for (const [dir, status, expected] of [
    [scratchFolder(), 2, /has no mcp-server.json/],
    [releasedProject("python", "notes"), 2, /another version. Run `create-mcp-server update`/],
    [await create("--domain", "blank"), 2, /keeps no records/],
    [await create("--node", "20"), 1, /dependencies are not installed.*npm install/s],
    [
      (await python.sqlite.shared(works)).dir,
      2,
      /no entity note. Use --entity with one of: person, badge, line/,
    ],
  ]) {
    const result = await cli(["export", "--entity", "note", "--dir", dir]);
    assert.match(result.stderr, expected);
    assert.deepEqual([result.status, result.stdout], [status, ""]);
  }
});

test("a database that is down is named, and its password is not", async () => {
  const { dir } = await typescript.postgres.shared(works);
  const env = { MCP_DATABASE: `postgresql://ada:hunter2@127.0.0.1:${await closedPort()}/none` };
  const { status, stdout, stderr } = await cli(["export", "--entity=line", "--dir", dir], { env });
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /Cannot use the database in MCP_DATABASE/);
  assert.doesNotMatch(stderr, /hunter2/);
});

test("100,000 rows go in and out of a project that runs from source, in 48 MB of heap", async (t) => {
  const { dir } = await generate(["--node", "22", "--domain", "notes"]);
  const rows = numbered(100_000, (number) => `Note ${number},Some words,"[""t${number % 50}""]"`);
  const cwd = folderWith({ "notes.csv": ["title,body,tags", ...rows].join("\n") });
  const env = { NODE_OPTIONS: "--max-old-space-size=48" };
  const onNode24 = (...args) => run(nodes[24], [bin, ...args, "--dir", dir], { cwd, env });

  const started = Date.now();
  assertRan(await onNode24("import", "notes.csv"));
  t.diagnostic(`The import took ${Date.now() - started} ms.`);

  assertRan(await onNode24("export", "--entity", "note", "-o", "out.csv"));
  const [, ...exported] = readFileSync(path.join(cwd, "out.csv"), "utf8").trimEnd().split("\n");
  assert.equal(exported.length, rows.length);
  assert.ok(exported.every((row, index) => row.startsWith(`${index + 1},${rows[index]},`)));
});
