// The database domain's behaviour where `npm test` cannot reach: PostgreSQL, the SDKs, node:sqlite.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { assertWritesWaitAlone } from "../suites/database.ts";
import {
  databaseFlags,
  eventually,
  openChinook,
  postgres,
  serveDatabase,
  sqlite,
  TABLE_T,
} from "../suites/database-engines.ts";
import { postgresDatabaseSuite } from "../suites/database-postgres.ts";
import { HIDING, PEOPLE } from "../suites/database-safety.ts";
import { delayFirstWorker, sqliteDatabaseSuite } from "../suites/database-sqlite.ts";
import { pythonOn, typescriptOn } from "../suites/implementations.ts";
import { scratchFolder } from "../support/cli.ts";
import { connect } from "../support/wire.ts";

const typescript = typescriptOn(24, "stdlib");
const python = pythonOn("stdlib");

sqliteDatabaseSuite(typescript);
postgresDatabaseSuite(typescript);
postgresDatabaseSuite(python);

test("TypeScript refuses a row over 256 MiB, and the server lives", async (t) => {
  const env = { MCP_QUERY_SECONDS: "120" };
  const { query, refused } = await serveDatabase(t, typescript, postgres, { env });
  assert.match(await refused("SELECT repeat(repeat('x', 1000), 270000)"), /too large to fetch/);
  assert.deepEqual((await query("SELECT 1")).rows, [[1]]);
});

test("a Node without an authorizer describes what is not hidden, and runs no SQL", async (t) => {
  const project = await typescriptOn(22, "stdlib").shared([
    ...databaseFlags(sqlite, "full"),
    ...HIDING,
  ]);
  // The packages that tests lend a project include the drop-in, which has an authorizer.
  const dir = scratchFolder();
  cpSync(project.dir, dir, { recursive: true, filter: (file) => !file.endsWith("node_modules") });
  const launch = { ...project.launch, args: [path.join(dir, "bin", "server.js")] };
  const wire = await connect(t, launch, await sqlite.database(t, PEOPLE));

  const { items } = await wire.call("database_tables");
  assert.deepEqual(
    items.map(({ name }) => name),
    ["copy", "people", "pets"],
  );
  for (const [tool, sql] of [
    ["database_query", "SELECT 1"],
    ["database_execute", "DELETE FROM pets"],
  ]) {
    assert.match(await wire.refusal(tool, { sql }), /runs no SQL. Start it with Node 24.10/);
  }
});

for (const [name, preload] of [
  ["in an Electron app", 'process.versions.electron = "40.0.0";'],
  ["where process.execPath is not Node", ""],
]) {
  test(`SQLite runs in a thread ${name}`, async (t) => {
    const script = path.join(scratchFolder(), "preload.cjs");
    writeFileSync(script, `${preload} process.execPath = "/bin/false";`);
    const env = { NODE_OPTIONS: `--require ${script}`, MCP_QUERY_SECONDS: "3" };
    const served = await serveDatabase(t, typescript, sqlite, { access: "write", env });
    await assertWritesWaitAlone(served);
    assert.equal(served.wire.stderr.includes("/bin/false did not start"), !preload);

    assert.match(await served.refused(sqlite.runaway), /timed out/);
    assert.deepEqual((await served.query("SELECT 1")).rows, [[1]]);
    await served.wire.end();
    assert.equal(await served.database.isBusy(), false);
  });
}

for (const variant of [typescript, python]) {
  test(`a full database is named as the cause: ${variant.name}`, async (t) => {
    const { launch } = await variant.shared(databaseFlags(sqlite, "write"));
    const database = await sqlite.database(t, TABLE_T);
    const args = ["--fsize=500000", launch.command, ...launch.args];
    const wire = await connect(t, { ...launch, command: "/usr/bin/prlimit", args }, database);
    const sql = "INSERT INTO t VALUES (3, zeroblob(9000000))";
    assert.match(await wire.refusal("database_execute", { sql }), /disk.*\nNothing was changed\.$/);
    assert.deepEqual((await wire.call("database_query", { sql: "SELECT id FROM t" })).rows, [
      [1],
      [2],
    ]);
  });
}

for (const [engine, country, sum, total] of [
  [sqlite, "BillingCountry", "round(sum(Total), 2)", 523.06],
  [postgres, "billing_country", "sum(total)", "523.06"],
]) {
  test(`Chinook on ${engine.name} reads the same in both languages`, async (t) => {
    const env = await openChinook(t, engine);
    const transcripts = [];
    for (const variant of [typescript, python]) {
      const { launch } = await variant.shared(databaseFlags(engine, "read"));
      const wire = await connect(t, launch, { env });
      const { tools } = await wire.result("tools/list");
      const transcript = [tools];
      async function call(name, args) {
        const result = await wire.result("tools/call", { name, arguments: args });
        const ajv = new Ajv();
        const { outputSchema } = tools.find((tool) => tool.name === name);
        assert.ok(ajv.validate(outputSchema, result.structuredContent), ajv.errorsText());
        transcript.push(result);
        return result.structuredContent;
      }
      const rowsOf = async (sql) => (await call("database_query", { sql })).rows;

      const { items } = await call("database_tables", {});
      assert.equal(items.length, 11);
      assert.deepEqual(await rowsOf("SELECT count(*) FROM track"), [[3503]]);
      const top = `SELECT ${country}, ${sum} FROM invoice GROUP BY 1 ORDER BY 2 DESC LIMIT 1`;
      assert.deepEqual(await rowsOf(top), [["USA", total]]);
      assert.equal((await call("database_describe", { table: "track" })).foreign_keys.length, 3);
      for (const { name } of items) {
        await call("database_describe", { table: name });
        await rowsOf(`SELECT *, * FROM ${name} ORDER BY 1, 2`);
      }
      transcript.push(await wire.result("resources/read", { uri: "database://schema" }));
      transcripts.push(transcript);
    }
    assert.deepEqual(transcripts[0], transcripts[1]);
  });
}

/** The processes that have not ended, with their parent and the clock ticks that they have used. */
function processes() {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
        .replace(/^.*\) /s, "")
        .split(" ");
      return fields[0] === "Z" ? [] : { pid, parent: Number(fields[1]), ticks: Number(fields[11]) };
    } catch {
      return [];
    }
  });
}

for (const variant of [typescriptOn(20, "stdlib"), typescriptOn(22, "sdk"), pythonOn("sdk")]) {
  test(`a runaway query stops using the CPU, and no child is left: ${variant.name}`, async (t) => {
    const { wire, query } = await serveDatabase(t, variant, sqlite, {
      env: { MCP_QUERY_SECONDS: "600" },
    });
    const children = () => processes().filter(({ parent }) => parent === wire.child.pid);
    // This is a single step of SQLite's, which its own interrupt would not stop.
    const sql = "SELECT instr(hex(zeroblob(20000000)), hex(zeroblob(1000000)) || 'x')";
    for (const stop of [
      (requestId) => wire.notify("notifications/cancelled", { requestId }),
      () => wire.child.kill("SIGKILL"),
    ]) {
      await query("SELECT 1");
      const [{ pid, ticks }] = children();
      const requestId = wire.send("tools/call", { name: "database_query", arguments: { sql } });
      await eventually(() => children()[0].ticks > ticks + 30);
      stop(requestId);
      await eventually(() => !processes().some((each) => each.pid === pid), 10);
    }
  });
}

for (const variant of [typescript, python]) {
  test(`no file stays open, and a worker that dies is replaced: ${variant.name}`, async (t) => {
    const { wire, database, query, refused } = await serveDatabase(t, variant, sqlite);
    await query("SELECT * FROM t");
    const { pid } = processes().find(({ parent }) => parent === wire.child.pid);
    // These reach a whole process group, and only the server may act on them.
    for (const signal of ["SIGINT", "SIGTERM"]) process.kill(Number(pid), signal);
    const open = () => readdirSync(`/proc/${pid}/fd`).length;
    const before = open();
    for (let count = 0; count < 30; count++) await query("SELECT * FROM t");
    await eventually(() => open() <= before, 5);

    const lost = refused(sqlite.runaway);
    await eventually(database.isBusy);
    process.kill(Number(pid), "SIGKILL");
    assert.match(await lost, /process ended/);
    assert.deepEqual((await query("SELECT 1")).rows, [[1]]);
  });
}

describe("a worker that never starts is killed", { concurrency: true }, () => {
  async function assertKilled(wire) {
    const [, pid] = /slow start (\d+)/.exec(wire.stderr);
    await eventually(() => !processes().some((each) => each.pid === pid), 5);
  }

  test("TypeScript answers from a thread", async (t) => {
    const env = delayFirstWorker(60);
    const { wire, query } = await serveDatabase(t, typescript, sqlite, { env });
    assert.deepEqual((await query("SELECT 1")).rows, [[1]]);
    assert.match(wire.stderr, /runs in a thread.*did not start within 10 s/);
    await assertKilled(wire);
  });

  test("Python refuses the call, and answers the next", async (t) => {
    const env = delayFirstWorker(60);
    const { wire, query, refused } = await serveDatabase(t, python, sqlite, { env });
    assert.match(await refused("SELECT 1"), /did not start within 10 s/);
    await assertKilled(wire);
    assert.deepEqual((await query("SELECT 1")).rows, [[1]]);
  });
});
