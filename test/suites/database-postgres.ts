// What the database domain does on PostgreSQL alone.
import assert from "node:assert/strict";
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { describe, test } from "node:test";
import { closedPort, runSql, startPostgres } from "../support/postgres.ts";
import { connect } from "../support/wire.ts";
import { databaseSuite } from "./database.ts";
import { databaseFlags, eventually, postgres, serveDatabase, TABLE_T } from "./database-engines.ts";
import { databaseSafetySuite } from "./database-safety.ts";

export function postgresDatabaseSuite(variant) {
  databaseSuite(variant, postgres);
  databaseSafetySuite(variant, postgres);
  const serve = (t, options) => serveDatabase(t, variant, postgres, options);
  const start = async (t, url) => {
    const { launch } = await variant.shared(databaseFlags(postgres, "read"));
    return connect(t, launch, { env: { MCP_DATABASE: url } });
  };
  const one = { sql: "SELECT 1" };

  describe(`database: ${variant.name}, postgres alone`, () => {
    test("values are exact whatever the time zone and the database's settings", async (t) => {
      const settings = [
        "DateStyle = German",
        "bytea_output = escape",
        "extra_float_digits = -5",
        "TimeZone = UTC",
        "standard_conforming_strings = off",
      ];
      const script = `DO $$ BEGIN ${settings.map((each) => `EXECUTE format('ALTER DATABASE %I SET ${each}', current_database());`).join("")} END $$`;
      const { query } = await serve(t, { script, env: { TZ: "Asia/Tokyo" } });
      const values = [
        ["DATE '2024-01-01'", "2024-01-01"],
        ["TIMESTAMP '2024-01-01 00:30:00.123456'", "2024-01-01 00:30:00.123456"],
        ["TIMESTAMPTZ '2024-01-01 09:00+09'", "2024-01-01 00:00:00+00"],
        ["DATE 'infinity'", "infinity"],
        ["12345678901234567890.10", "12345678901234567890.10"],
        ["0.1::float8 + 0.2::float8", 0.30000000000000004],
        ["'NaN'::float8", "NaN"],
        ["'-Infinity'::float4", "-Infinity"],
        [`'{"n": 9007199254740993}'::jsonb`, '{"n": 9007199254740993}'],
        ["ARRAY[9007199254740993]", "{9007199254740993}"],
        ["'\\x00ff80'::bytea", { base64: "AP+A" }],
        ["1 = 1", true],
        ["$a$ ; $$ $1 $a$ || E'\\';' /* /* ; */ ; */", " ; $$ $1 ';"],
      ];
      assert.deepEqual((await query(`(SELECT ${values.map(([sql]) => sql)})`)).rows, [
        values.map(([, value]) => value),
      ]);
    });

    test("no query writes, reaches a file or leaves a setting, even for a superuser", async (t) => {
      const folder = mkdtempSync(path.join(tmpdir(), "unwritten-"));
      t.after(() => rmSync(folder, { recursive: true }));
      chmodSync(folder, 0o777);
      const file = `'${path.join(folder, "out")}'`;
      const script = `${TABLE_T} CREATE SEQUENCE s; SELECT lo_from_bytea(4242, 'x');`;
      const { database, query, refused } = await serve(t, { script });
      for (const [sql, message] of [
        [`COPY t TO ${file}`, /^Only SELECT/],
        [`/* /* */ SELECT */ COPY t TO ${file}`, /^Only SELECT/],
        [`--\rCOPY (\nSELECT 1) TO ${file}`, /^Only SELECT/],
        ["SET default_transaction_read_only = off", /^Only SELECT/],
        ["DO $$ BEGIN DELETE FROM t; END $$", /^Only SELECT/],
        [`SELECT pg_catalog."lo_export"(4242, ${file})`, /^lo_export is not allowed/],
        [`SELECT U&"lo\\005fexport"(4242, ${file})`, /is not allowed/],
        [
          `SELECT query_to_xml('SELECT lo_' || $$export(4242, ${file})$$, true, true, '')`,
          /is not allowed/,
        ],
        [`SELECT PG_READ_FILE(${file})`, /is not allowed/],
        [`SELECT dblink_connect('${database.url}')`, /is not allowed/],
        ["SELECT nextval('s')", /read-only/],
        ["SELECT * INTO copy FROM t", /read-only/],
        ["EXPLAIN ANALYZE DELETE FROM t", /read-only/],
        ["WITH d AS (DELETE FROM t RETURNING id) SELECT * FROM d", /read-only/],
        ["SELECT set_config('transaction_read_only', 'off', false)", /read-write mode/],
      ]) {
        assert.match(await refused(sql), message, sql);
      }
      await query("SELECT set_config('search_path', 'nowhere', false), pg_advisory_lock(1)");
      assert.deepEqual((await query("SELECT count(*) FROM t")).rows, [[2]]);
      await eventually(async () => (await database.rows("SELECT pg_try_advisory_lock(1)"))[0][0]);
      assert.deepEqual(readdirSync(folder), []);
    });

    test("write cannot make a table with SELECT INTO, or edit a catalog", async (t) => {
      const { wire, database, execute, refusedChange } = await serve(t, { access: "write" });
      assert.match(
        await refusedChange("WITH k AS (SELECT 1) SELECT * INTO copy FROM k"),
        /Nothing was changed/,
      );
      const rename = "UPDATE pg_class SET relname = 'renamed' WHERE relname = 't'";
      for (const sql of [rename, `WITH r AS (${rename}) UPDATE t SET v = v`]) {
        assert.match(await refusedChange(sql), /a system catalog may not be changed/, sql);
      }
      await execute("INSERT INTO t SELECT 3, lo_from_bytea(0, 'x') FROM pg_class LIMIT 1");
      assert.deepEqual(await database.rows("SELECT id FROM t"), [[1], [2], [3]]);
      assert.deepEqual((await wire.call("database_tables")).items, [{ name: "t", type: "table" }]);
    });

    test("tables of other schemas and partitioned ones", async (t) => {
      const script = `${TABLE_T} CREATE SCHEMA "My Own"; CREATE TABLE "My Own".t (other INT);
        CREATE TABLE p (a INT PRIMARY KEY) PARTITION BY HASH (a);
        CREATE TABLE p0 PARTITION OF p FOR VALUES WITH (MODULUS 1, REMAINDER 0);
        CREATE TABLE r (a INT REFERENCES p);`;
      const { wire } = await serve(t, { script });
      const { items } = await wire.call("database_tables");
      assert.deepEqual(
        items.map(({ name }) => name),
        ['"My Own".t', "p", "r", "t"],
      );
      const described = (table) => wire.call("database_describe", { table });
      for (const [table, column] of [
        ['"My Own".t', "other"],
        ["My Own.t", "other"],
        ["t", "id"],
        ["public.t", "id"],
      ]) {
        assert.equal((await described(table)).columns[0].name, column);
      }
      assert.deepEqual((await described("r")).foreign_keys, [
        { columns: ["a"], table: "p", references: ["a"] },
      ]);
    });

    test("comments, enums and CHECKs are described, and an error keeps its HINT and DETAIL", async (t) => {
      const script = `CREATE TYPE state AS ENUM ('open', 'done');
        CREATE DOMAIN positive AS INT CHECK (VALUE > 0);
        CREATE TABLE orders (id positive PRIMARY KEY, state state, past state[], total INT CHECK (total >= 0));
        COMMENT ON TABLE orders IS 'One for each sale'; COMMENT ON COLUMN orders.total IS 'In cents';
        CREATE SCHEMA "My Own"; CREATE TABLE "My Own".only_here (a INT);
        INSERT INTO orders (id) VALUES (1);`;
      const { wire, database, refused, refusedChange } = await serve(t, {
        script,
        access: "write",
      });
      const { comment, columns, checks } = await wire.call("database_describe", {
        table: "orders",
      });
      assert.equal(comment, "One for each sale");
      assert.deepEqual(columns.slice(1), [
        { name: "state", type: "state", nullable: true, default: null, values: ["open", "done"] },
        { name: "past", type: "state[]", nullable: true, default: null, values: ["open", "done"] },
        { name: "total", type: "integer", nullable: true, default: null, comment: "In cents" },
      ]);
      assert.deepEqual(checks, [
        { name: "positive_check", definition: "CHECK ((VALUE > 0))" },
        { name: "orders_total_check", definition: "CHECK ((total >= 0))" },
      ]);

      assert.match(await refused("select totl from orders"), /\nHINT: Perhaps .*"orders\.total"/);
      assert.match(
        await refusedChange("INSERT INTO orders (id) VALUES (1)"),
        /\nDETAIL: Key \(id\)=\(1\) already exists\.\nNothing was changed\.$/,
      );

      const inSchema = await start(t, `${database.url}?schema=My%20Own`);
      assert.deepEqual(
        (await inSchema.call("database_query", { sql: "TABLE only_here" })).rows,
        [],
      );
    });

    test("a connection that is lost during the commit may have made its change", async (t) => {
      const script = `${TABLE_T}
        CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS
          $$ BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(9); RETURN NULL; END $$;
        CREATE CONSTRAINT TRIGGER late AFTER INSERT ON t INITIALLY DEFERRED
          FOR EACH ROW EXECUTE FUNCTION hang_up();
        CREATE TRIGGER early AFTER DELETE ON t FOR EACH ROW EXECUTE FUNCTION hang_up();`;
      const { refusedChange } = await serve(t, { script, access: "full" });
      assert.match(
        await refusedChange("INSERT INTO t VALUES (3)"),
        /\nThe change may have been made/,
      );
      assert.match(await refusedChange("DELETE FROM t"), /\nNothing was changed\.$/);
    });

    test("it speaks TLS, starts while the database is down, and reconnects after a restart", async (t) => {
      const server = await startPostgres({ tls: true });
      t.after(server.stop);
      const ssl = { sql: "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()" };
      for (const query of ["", "?sslmode=require"]) {
        const secure = await start(t, server.url + query);
        assert.deepEqual((await secure.call("database_query", ssl)).rows, [[true]]);
      }

      const wire = await start(t, server.url);
      assert.deepEqual((await wire.call("database_query", one)).rows, [[1]]);
      const interrupted = wire.refusal("database_query", { sql: "SELECT pg_sleep(60)" });
      const sleeping = { sql: "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'" };
      await eventually(async () => (await wire.call("database_query", sleeping)).rows.length > 0);
      await server.restart(async () => {
        assert.match(await interrupted, /terminating connection/);
        assert.match(
          await wire.refusal("database_query", one),
          /^Cannot connect to PostgreSQL at 127[\d.:]+: Connection refused\n/,
        );
        assert.equal((await (await start(t, server.url)).result("tools/list")).tools.length, 3);
      });
      assert.deepEqual((await wire.call("database_query", one)).rows, [[1]]);
    });

    test("the README's role does what it is granted, and no more", async (t) => {
      const server = await startPostgres();
      t.after(server.stop);
      const { dir, launch } = await variant.shared(databaseFlags(postgres, "full"));
      const [, role] = /```sql\n(.+?)```/s.exec(readFileSync(path.join(dir, "README.md"), "utf8"));
      await runSql(server.url, `${TABLE_T} ${role} CREATE TABLE secret (word TEXT)`);
      const env = { MCP_DATABASE: server.url.replace("//postgres@", "//mcp@") };
      const wire = await connect(t, launch, { env });
      await wire.call("database_execute", { sql: "CREATE TABLE own AS SELECT * FROM t" });
      assert.match(await wire.refusal("database_execute", { sql: "DROP TABLE t" }), /owner/);
      assert.equal((await wire.call("database_describe", { table: "t" })).sample.rows.length, 2);
      const { note } = await wire.call("database_describe", { table: "secret" });
      assert.match(note, /^No sample rows.*permission denied/);
    });

    test("a wrong URL gets a clear error without its password", async (t) => {
      const host = `127.0.0.1:${await closedPort()}`;
      const { url } = await postgres.database(t, "");
      for (const [wrong, message] of [
        [`postgresql://me:hunter2@${host}/db`, /^Cannot connect to PostgreSQL at 127/],
        [`postgresql://me@${host}/db?password=hunter2`, /^Cannot connect/],
        [url.replace(/\/\/[^@]*@/, "//nobody:hunter2@"), /^Cannot connect/],
        [`postgresql://me:%hunter2@${host}/db`, /Percent-encode/],
        [`postgresql://me:hunter2%00@${host}/db`, /Percent-encode/],
        [`mysql://me:hunter2@${host}/db`, /^Set MCP_DATABASE/],
        ["", /^Set MCP_DATABASE/],
      ]) {
        const wire = await start(t, wrong);
        assert.match(await wire.refusal("database_tables"), message, wrong);
        await wire.end();
        assert.doesNotMatch(wire.stdout + wire.stderr, /hunter2/, wrong);
      }
    });
  });
}
