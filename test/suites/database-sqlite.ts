// What the database domain does on SQLite alone.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { scratchFolder } from "../support/cli.ts";
import { connect, launchServer } from "../support/wire.ts";
import { databaseSuite } from "./database.ts";
import { databaseFlags, serveDatabase, sqlite, TABLE_T } from "./database-engines.ts";
import { databaseSafetySuite } from "./database-safety.ts";

/** The environment in which the first worker process says "slow start" and its id, then sleeps. */
export function delayFirstWorker(seconds) {
  const folder = scratchFolder();
  const preload = path.join(folder, "slow.cjs");
  writeFileSync(
    preload,
    `const fs = require("node:fs");
    if (process.send && !fs.existsSync(__dirname + "/seen")) {
      fs.writeFileSync(__dirname + "/seen", "");
      console.error("slow start", String(process.pid));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${seconds * 1000});
    }`,
  );
  writeFileSync(
    path.join(folder, "sitecustomize.py"),
    [
      "import os, pathlib, sys, time",
      "seen = pathlib.Path(__file__).with_name('seen')",
      "if '.worker import' in sys.orig_argv[-1] and not seen.exists():",
      "    seen.touch()",
      "    print('slow start', os.getpid(), file=sys.stderr)",
      `    time.sleep(${seconds})`,
    ].join("\n"),
  );
  return { NODE_OPTIONS: `--require ${JSON.stringify(preload)}`, PYTHONPATH: folder };
}

export function sqliteDatabaseSuite(variant) {
  databaseSuite(variant, sqlite);
  databaseSafetySuite(variant, sqlite);
  const serve = (t, options) => serveDatabase(t, variant, sqlite, options);
  const reader = () => variant.shared(databaseFlags(sqlite, "read"));

  describe(`database: ${variant.name}, sqlite alone`, () => {
    test("servers that start together share one sample", async (t) => {
      const { dir, launch } = await reader();
      const wires = await Promise.all([1, 2, 3].map(() => connect(t, launch)));
      const sql = "SELECT count(*) FROM open_repairs";
      for (const wire of wires)
        assert.deepEqual((await wire.call("database_query", { sql })).rows, [[2]]);
      const made = readdirSync(path.join(dir, "data")).filter((name) => name !== "sample.sql");
      assert.deepEqual(made, ["sample.db"]);
    });

    test("a missing path or a bad time limit stops the start, and creates nothing", async (t) => {
      const { launch } = await reader();
      const folder = scratchFolder();
      for (const [env, message] of [
        [{ MCP_DATABASE: path.join(folder, "sample.db") }, /sample\.db does not exist/],
        [{ MCP_QUERY_SECONDS: "10s" }, /MCP_QUERY_SECONDS must be a whole number/],
      ]) {
        const wire = launchServer(t, launch, { env });
        assert.equal(await wire.exited, 1);
        assert.match(wire.stderr, message);
        assert.doesNotMatch(wire.stderr, /Traceback|\n +at /);
      }
      assert.deepEqual(readdirSync(folder), []);
    });

    test("a worker's slow start does not count against the time limit", async (t) => {
      const env = { MCP_QUERY_SECONDS: "2", ...delayFirstWorker(2.5) };
      const { wire, query } = await serve(t, { env });
      assert.deepEqual((await query("SELECT 1")).rows, [[1]]);
      assert.match(wire.stderr, /slow start/);
    });

    test("a file that goes missing is not made again, and another kind is left alone", async (t) => {
      const { database, refusedChange } = await serve(t, { access: "write" });
      writeFileSync(database.file, "id,v\n1,a\n");
      assert.match(await refusedChange("UPDATE t SET v = 1"), /not a database/);
      assert.equal(readFileSync(database.file, "utf8"), "id,v\n1,a\n");
      rmSync(database.file);
      assert.match(await refusedChange("UPDATE t SET v = 1"), /does not exist/);
      assert.equal(existsSync(database.file), false);
    });

    for (const mode of ["delete", "wal"]) {
      test(`no query writes a file, opens one or changes a setting: journal mode ${mode}`, async (t) => {
        const script = `PRAGMA journal_mode = ${mode}; ${TABLE_T}`;
        const { wire, database, query, refused } = await serve(t, { access: "full", script });
        const before = readFileSync(database.file);
        const folder = path.dirname(database.file);
        const other = path.join(folder, "other.db");
        for (const sql of [
          `VACUUM INTO '${other}'`,
          `ATTACH '${other}' AS other`,
          "PRAGMA journal_mode = WAL",
          "PRAGMA main.journal_mode = WAL",
          "PRAGMA case_sensitive_like = ON",
          "EXPLAIN PRAGMA hard_heap_limit = 1",
          "EXPLAIN QUERY PLAN PRAGMA hard_heap_limit = 1",
          "CREATE TEMP VIEW t AS SELECT 1",
          "-- \rSELECT\nVACUUM",
          "/* /* */ VACUUM -- */ SELECT 1",
        ]) {
          assert.match(await refused(sql), /^Only SELECT/, sql);
        }
        assert.match(
          await refused(`SELECT load_extension('${other}')`),
          /not authorized|no such function/,
        );
        assert.deepEqual((await query("SELECT v FROM t WHERE v LIKE 'A'")).rows, [["a"]]);
        assert.equal((await query("PRAGMA table_info(t)")).rows.length, 2);
        assert.equal((await query("PRAGMA main.table_info(t)")).rows.length, 2);
        await wire.call("database_describe", { table: "t" });
        await wire.end();
        assert.deepEqual(readFileSync(database.file), before);
        assert.deepEqual(
          readdirSync(folder).filter((name) => !/-(wal|shm)$/.test(name)),
          [path.basename(database.file)],
        );
      });
    }

    test("a CHECK or a comment is described, and a huge value meets the memory limit", async (t) => {
      const stock = "CREATE TABLE stock (\n  count INT CHECK (count >= 0) -- On the shelf\n)";
      const { wire, query, refused } = await serve(t, { script: `${TABLE_T} ${stock}` });
      assert.equal((await wire.call("database_describe", { table: "stock" })).definition, stock);
      assert.equal((await wire.call("database_describe", { table: "t" })).definition, undefined);

      assert.match(await refused("SELECT zeroblob(900000000)"), /the memory limit of 256 MiB/);
      assert.equal((await query("SELECT zeroblob(20000000)")).rows[0][0].bytes, 20_000_000);
    });

    test("SQLite's own spellings", async (t) => {
      const script = `${TABLE_T} CREATE VIEW broken AS SELECT * FROM gone;
        CREATE VIEW failing AS SELECT abs(-9223372036854775807 - 1) AS n;`;
      const { wire, database, query, refused, execute, refusedChange } = await serve(t, {
        access: "full",
        script,
      });
      assert.deepEqual((await query("SELECT 1 AS [a;'], 2 AS `b;?`")).columns, ["a;'", "b;?"]);
      assert.deepEqual((await query("SELECT ?2, ?1, ?", 1, 2, 3)).rows, [[2, 1, 3]]);
      assert.deepEqual((await query("SELECT 1e999, -1e999, CAST(x'ff41' AS TEXT)")).rows, [
        ["Infinity", "-Infinity", "\uFFFDA"],
      ]);
      assert.match(await refused("SELECT :name", 1), /as \?, with no name/);
      const tiny = { name: "database_query", arguments: { sql: "SELECT ?", params: [1e-20] } };
      const { content } = await wire.result("tools/call", tiny);
      assert.match(content[0].text, /\[\[1e-20\]\]|would bind 1e-20 as 0/);

      const trigger =
        "CREATE TRIGGER g AFTER INSERT ON t BEGIN UPDATE t SET v = CASE WHEN 1 THEN 'z' END; SELECT 1; END";
      assert.match(await refusedChange(`${trigger}; DROP TABLE t`), /one statement/);
      await execute(`${trigger};`);
      assert.deepEqual(await execute("INSERT INTO t (id) VALUES (3)"), { changes: 1 });
      assert.deepEqual(await database.rows("SELECT DISTINCT v FROM t"), [["z"]]);
      assert.deepEqual(await database.rows("PRAGMA journal_mode"), [["delete"]]);

      assert.equal((await wire.call("database_tables")).items.length, 3);
      await wire.result("resources/read", { uri: "database://schema" });
      assert.match(await wire.refusal("database_describe", { table: "broken" }), /no such table/);
      const failing = await wire.call("database_describe", { table: "failing" });
      assert.equal(failing.note, "No sample rows. The database refused: integer overflow");

      await execute("CREATE VIEW w AS SELECT * FROM t");
      await execute(
        "CREATE TRIGGER d INSTEAD OF DELETE ON w BEGIN DELETE FROM t WHERE id = old.id; END",
      );
      assert.deepEqual(await execute("DELETE FROM w WHERE id > 1"), { changes: 2 });
      assert.deepEqual(await execute("DELETE FROM w WHERE id > 1"), { changes: 0 });
    });
  });
}
