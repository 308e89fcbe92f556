// What the database domain does on either engine.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertWireShowsPlan } from "../support/listed.ts";
import { COUNTING, eventually, serveDatabase, TABLE_T } from "./database-engines.ts";

const ODD_NAMES = [
  "Order Items",
  'say "hi"',
  "it's",
  "select",
  "a/b?c#d%20",
  "a.b",
  "日本 🙂",
  " ",
];
const quoted = (name) => `"${name.replaceAll('"', '""')}"`;
const textLength = (result) => JSON.stringify(result).length;

const SHOP = `
  CREATE TABLE parent (b INTEGER NOT NULL, a INTEGER NOT NULL, PRIMARY KEY (a, b));
  CREATE TABLE child (
    id INTEGER PRIMARY KEY, x INTEGER, y INTEGER NOT NULL DEFAULT 7,
    FOREIGN KEY (x, y) REFERENCES parent);
  CREATE UNIQUE INDEX child_by_y ON child (y, (x + 1));
  CREATE VIEW seen AS SELECT id FROM child;
  INSERT INTO child (id) VALUES (1), (2), (3), (4);
  ${ODD_NAMES.map((name) => `CREATE TABLE ${quoted(name)} (${quoted(name)} TEXT); INSERT INTO ${quoted(name)} VALUES ('x');`).join("")}`;

export async function assertWritesWaitAlone({ wire, database, query, execute }) {
  await query("SELECT 1");
  const unlock = await database.lock();
  const append = (text) => `UPDATE t SET v = v || '${text}' WHERE id = 1`;
  const cancelled = ["x", "y"].map((text) =>
    wire.send("tools/call", { name: "database_execute", arguments: { sql: append(text) } }),
  );
  const kept = [1, 2, 3, 4, 5, 6].map((digit) => execute(append(digit)));
  assert.deepEqual((await query("SELECT v FROM t WHERE id = 1")).rows, [["a"]]);
  await sleep(300);

  for (const requestId of cancelled) wire.notify("notifications/cancelled", { requestId });
  await query("SELECT 1");
  await unlock();
  await Promise.all(kept);
  assert.deepEqual(await database.rows("SELECT v FROM t WHERE id = 1"), [["a123456"]]);
}

export function databaseSuite(variant, engine) {
  const serve = (t, options) => serveDatabase(t, variant, engine, options);
  const { mark, blob, repeat } = engine;

  describe(`database: ${variant.name}, ${engine.name}`, () => {
    test("the structure comes by tools, resources and prompts, whatever the names", async (t) => {
      const { wire, query, plan } = await serve(t, { script: SHOP, era: "modern" });
      const read = async (uri) =>
        JSON.parse((await wire.result("resources/read", { uri })).contents[0].text);
      const names = [...ODD_NAMES, "child", "parent", "seen"].sort();
      const { items } = await wire.call("database_tables");
      assert.deepEqual(
        items,
        names.map((name) => ({ name, type: name === "seen" ? "view" : "table" })),
      );

      await assertWireShowsPlan(wire, plan);

      const child = await wire.call("database_describe", { table: "CHILD" });
      assert.deepEqual(
        child.columns.map((column) => ({ ...column, type: column.type.toLowerCase() })),
        [
          { name: "id", type: "integer", nullable: false, default: null },
          { name: "x", type: "integer", nullable: true, default: null },
          { name: "y", type: "integer", nullable: false, default: "7" },
        ],
      );
      assert.deepEqual(child.foreign_keys, [
        { columns: ["x", "y"], table: "parent", references: ["a", "b"] },
      ]);
      const index = child.indexes.find(({ name }) => name === "child_by_y");
      assert.deepEqual([index.unique, index.columns], [true, ["y", null]]);
      assert.match(index.definition, /x \+ 1/);
      assert.equal(child.sample.rows.length, 3);
      assert.deepEqual((await read("database://tables/parent")).primary_key, ["a", "b"]);

      const [schema, ...tables] = (await wire.result("resources/list")).resources;
      assert.deepEqual(
        tables.map(({ name }) => name),
        names,
      );
      for (const { uri, name } of tables.filter(({ name }) => ODD_NAMES.includes(name))) {
        assert.equal(uri, `database://tables/${encodeURIComponent(name)}`);
        const table = await read(uri);
        assert.deepEqual(table, await wire.call("database_describe", { table: name }));
        assert.deepEqual(table, await wire.call("database_describe", { table: table.sql_name }));
        assert.deepEqual(table.sample, { columns: [name], rows: [["x"]], truncated: false });
        assert.deepEqual(await query(`SELECT * FROM ${table.sql_name}`), table.sample);
      }
      const whole = await read(schema.uri);
      assert.deepEqual([whole.tables.map(({ name }) => name), whole.truncated], [names, false]);
      assert.match(whole.tables[names.indexOf("child")].definition, /REFERENCES parent/);

      const table = 'child"; DROP TABLE child; --';
      assert.equal(
        await wire.refusal("database_describe", { table }),
        `There is no table or view "${table}". See database_tables.`,
      );
      assert.equal(
        (await wire.error("resources/read", { uri: "database://tables/no" })).code,
        -32602,
      );

      const prompt = await wire.result("prompts/get", {
        name: "explore_table",
        arguments: { table: "child" },
      });
      assert.deepEqual(JSON.parse(prompt.messages[1].content.resource.text), child);
      const asked = await wire.result("prompts/get", {
        name: "answer_question",
        arguments: { question: "Why?" },
      });
      assert.match(asked.messages[0].content.text, /Why\?$/);
      assert.deepEqual(JSON.parse(asked.messages[1].content.resource.text), whole);
      const { completion } = await wire.result("completion/complete", {
        ref: { type: "ref/prompt", name: "explore_table" },
        argument: { name: "table", value: "ord" },
      });
      assert.deepEqual(completion.values, ["Order Items"]);
    });

    test("many tables and many columns come in pages", async (t) => {
      const numbered = (count, stem) =>
        Array.from({ length: count }, (_, n) => `${stem}${1000 + n}`);
      const views = numbered(600, "a_view_with_a_long_name_");
      const columns = numbered(900, "a_column_with_a_long_name_");
      const script = `BEGIN; CREATE TABLE wide (${columns.map((name) => `${name} INTEGER`)});
        ${views.map((name) => `CREATE VIEW ${name} AS SELECT 1 AS one;`).join("")} COMMIT`;
      const { wire } = await serve(t, { script });
      async function all(ask, key) {
        const names = [];
        let page = {};
        do {
          page = await ask(page.nextCursor && { cursor: page.nextCursor });
          if (key !== "resources") assert.ok(textLength(page) < 40_000);
          names.push(...page[key].map(({ name }) => name));
        } while (page.nextCursor);
        return names;
      }
      assert.deepEqual(await all((at) => wire.call("database_tables", at), "items"), [
        ...views,
        "wide",
      ]);
      assert.deepEqual(await all((at) => wire.result("resources/list", at), "resources"), [
        "schema",
        ...views,
        "wide",
      ]);
      assert.deepEqual(
        await all((at) => wire.call("database_describe", { table: "wide", ...at }), "columns"),
        columns,
      );
      const [{ text }] = (await wire.result("resources/read", { uri: "database://schema" }))
        .contents;
      assert.ok(text.length < 40_000);
      assert.match(JSON.parse(text).note, /database_tables/);
      assert.match(await wire.refusal("database_tables", { cursor: "1; --" }), /Unknown cursor/);
    });

    test("a query finds its table among a thousand", async (t) => {
      const comment =
        engine.name === "sqlite"
          ? "CREATE TABLE tb_77 (amt INT -- Money refunded to buyers\n);"
          : "CREATE TABLE tb_77 (amt INT); COMMENT ON COLUMN tb_77.amt IS 'Money refunded to buyers';";
      const filler = Array.from(
        { length: 1000 },
        (_, n) => `CREATE TABLE log_${n} (customer_id INT);`,
      );
      const script = `BEGIN; ${filler.join("")} ${comment}
        CREATE TABLE "CustomerAddresses" ("postalCode" INT); CREATE TABLE customers (id INT);
        CREATE TABLE categories (id INT); CREATE VIEW "订单明细" AS SELECT 1 AS "Café"; COMMIT`;
      const { wire } = await serve(t, { script });
      const find = (query, cursor?) => wire.call("database_tables", { query, cursor });

      for (const [query, best] of [
        ["customer", "customers"],
        ["Which address does a customer have?", "CustomerAddresses"],
        ["postal codes", "CustomerAddresses"],
        ["category", "categories"],
        ["refunds", "tb_77"],
        ["订单", "订单明细"],
        ["cafe", "订单明细"],
      ]) {
        assert.equal((await find(query)).items[0].name, best, query);
      }
      assert.deepEqual(await find("zebra"), { items: [] });
      const first = await find("customer");
      const items = [...first.items, ...(await find("customer", first.nextCursor)).items];
      assert.equal(new Set(items.map(({ name }) => name)).size, 60);
    });

    test("queries", async (t) => {
      const { wire, database, query, refused } = await serve(t, { env: { TZ: "Asia/Tokyo" } });

      await t.test("only reading tools exist", async () => {
        const { tools } = await wire.result("tools/list");
        assert.deepEqual(tools.map(({ name }) => name).sort(), [
          "database_describe",
          "database_query",
          "database_tables",
        ]);
      });

      await t.test("the engine refuses WITH … DELETE, and a reading CTE works", async () => {
        assert.match(
          await refused("WITH k AS (SELECT 2) DELETE FROM t"),
          /^The database refused: .*read-?only/,
        );
        assert.deepEqual((await query("WITH k AS (SELECT 2) SELECT * FROM k")).rows, [[2]]);
      });

      await t.test("one statement a call, of an allowed kind", async () => {
        for (const sql of [
          "COMMIT; DELETE FROM t",
          "SELECT 1; SELECT 2",
          "SELECT ''';'; -- \nDELETE FROM t",
          "; SELECT 1",
        ]) {
          assert.equal(await refused(sql), "Send one statement a call. Nothing was run.", sql);
        }
        for (const sql of [
          "DELETE FROM t",
          "/* SELECT */ DROP TABLE t",
          "-- SELECT\nBEGIN",
          "-- nothing",
          ";",
          "VACUUM",
          "ANALYZE",
        ]) {
          assert.match(await refused(sql), /^Only SELECT/, sql);
        }
        for (const sql of [
          "SELECT ';'",
          "\uFEFF select\r\n';' AS \"a;?$1\" ;; -- don't; ?",
          "/* ; ' */ VALUES (';') /* ; */",
        ]) {
          assert.deepEqual((await query(sql)).rows, [[";"]], sql);
        }
        assert.ok((await query("EXPLAIN SELECT * FROM t")).rows.length > 0);
        assert.deepEqual(await database.rows("SELECT v FROM t"), [["a"], ["b"]]);
      });

      await t.test("parameters are bound, counted and exact", async () => {
        for (const text of [
          "",
          " ",
          "5",
          "true",
          "null",
          '{"base64": ""}',
          "'); DROP TABLE t; --",
          "Žluť 日本 🙂",
        ]) {
          assert.deepEqual((await query(`SELECT ${mark(1)}`, text)).rows, [[text]]);
        }
        const cast = async (type, value) =>
          (await query(`SELECT CAST(${mark(1)} AS ${type})`, value)).rows[0][0];
        assert.equal(await cast("TEXT", 5), "5");
        assert.equal(await cast("TEXT", null), null);
        assert.equal(await cast("FLOAT", 0.1), 0.1);
        assert.equal(await cast("BIGINT", "9007199254740993"), "9007199254740993");
        assert.deepEqual(
          (await query(`SELECT 1 WHERE ${mark(1)} AND NOT ${mark(2)}`, true, false)).rows,
          [[1]],
        );
        for (const [hex, base64] of [
          ["00ff80", "AP+A"],
          ["", ""],
        ]) {
          assert.deepEqual(
            (await query(`SELECT 1 WHERE ${blob(hex)} = ${mark(1)}`, { base64 })).rows,
            [[1]],
          );
        }
        for (const value of [
          { hex: "00" },
          { base64: 1 },
          { base64: "A P" },
          { base64: "é" },
          { base64: "", bytes: 9 },
        ]) {
          assert.match(
            await refused(`SELECT ${mark(1)}`, value),
            /must be a blob|base64 must be of type/,
          );
        }
        assert.match(await refused(`SELECT ${mark(1)}`, 2 ** 53), /params\[0\] must be at most/);
        assert.match(await refused(`SELECT ${mark(1)}`), /1 wanted, 0 given/);
        assert.match(await refused("SELECT 1", 1), /0 wanted, 1 given/);
      });

      await t.test("values arrive exact", async () => {
        const values = [
          ["9007199254740993", "9007199254740993"],
          ["-9007199254740992", "-9007199254740992"],
          ["9007199254740991", 9007199254740991],
          ["CAST(0.1 AS FLOAT) + CAST(0.2 AS FLOAT)", 0.30000000000000004],
          [blob("00ff80"), { base64: "AP+A" }],
          [blob(""), { base64: "" }],
          ["NULL", null],
          ["date('2024-02-29')", "2024-02-29"],
        ];
        assert.deepEqual(await query(`SELECT ${values.map(([sql]) => `${sql} AS same`)}`), {
          columns: values.map(() => "same"),
          rows: [values.map(([, value]) => value)],
          truncated: false,
        });
        assert.deepEqual(await query("SELECT id, v FROM t WHERE id < 0"), {
          columns: ["id", "v"],
          rows: [],
          truncated: false,
        });
      });

      await t.test("exactly the row cap is whole, and one more is cut", async () => {
        const whole = await query(`${COUNTING} SELECT i FROM n LIMIT 200`);
        assert.deepEqual([whole.rows.length, whole.truncated, whole.note], [200, false, undefined]);
        for (const limit of ["LIMIT 201", ""]) {
          const cut = await query(`${COUNTING} SELECT i FROM n ${limit}`);
          assert.deepEqual([cut.rows, cut.truncated], [whole.rows, true]);
          assert.match(cut.note, /OFFSET/);
        }
        await query(`${COUNTING} SELECT i FROM n CROSS JOIN t`);
        await eventually(async () => !(await database.isBusy()), 5);
      });

      await t.test("a result is cut by bytes too, and the connection lives", async () => {
        const huge = await query(`SELECT 7, ${repeat("日", 5_000_000)}, 'short'`);
        const [[first, cell, last]] = huge.rows;
        assert.deepEqual([first, cell.bytes, last, huge.truncated], [7, 15_000_000, "short", true]);
        assert.match(cell.text, /^日{5000,}$/);
        assert.match(huge.note, /substr/);

        const binary = await query(`SELECT ${blob("ff".repeat(40_000))} AS b`);
        assert.equal(binary.rows[0][0].bytes, 40_000);
        const endless = await query(`${COUNTING} SELECT ${repeat("\u0001", 1000)} AS c FROM n`);
        assert.deepEqual(endless.rows, Array(6).fill(["\u0001".repeat(1000)]));
        for (const result of [huge, binary, endless]) {
          assert.ok(result.truncated && Buffer.byteLength(JSON.stringify(result)) < 40_000);
        }
        const names = Array(600).fill(`1 AS ${"n".repeat(60)}`);
        assert.match(await refused(`SELECT ${names}`), /column names are too long/);
        assert.ok((await refused(`SELECT 1 1${"'".padEnd(90_000, "x")}`)).length < 2000);
        assert.match(await refused("SELECT nope FROM t"), /^The database refused: .*nope/);
      });

      await t.test("20 calls and then end of input get 20 replies", async () => {
        const replies = Array.from({ length: 20 }, (_, n) => query(`SELECT ${n}`));
        await replies[0];
        assert.equal(await wire.end(), 0);
        for (const [n, reply] of replies.entries()) assert.deepEqual((await reply).rows, [[n]]);
      });
    });

    test("a runaway query times out and really stops, while others are answered", async (t) => {
      const { wire, database, query, refused } = await serve(t, {
        env: { MCP_QUERY_SECONDS: "2" },
      });
      let isOver = false;
      const endless = refused(`${COUNTING} SELECT count(*) FROM n CROSS JOIN t`).finally(() => {
        isOver = true;
      });
      await wire.result("tools/list");
      assert.equal(isOver, false);
      assert.equal(await endless, "The statement timed out after 2 s and was stopped. Narrow it.");
      await eventually(async () => !(await database.isBusy()), 5);
      assert.deepEqual((await query("SELECT 1")).rows, [[1]]);
    });

    test("a runaway query stops on cancellation, at end of input, and with a killed server", async (t) => {
      const env = { MCP_QUERY_SECONDS: "600" };
      const call = { name: "database_query", arguments: { sql: engine.runaway } };
      for (const ending of ["end", "kill"]) {
        const { wire, database, query } = await serve(t, { env });
        async function interrupt(how) {
          const requestId = wire.send("tools/call", call);
          await eventually(database.isBusy);
          assert.deepEqual((await query("SELECT 1")).rows, [[1]]);
          await how(requestId);
          await eventually(async () => !(await database.isBusy()), 10);
        }
        if (ending === "kill")
          await interrupt((requestId) => wire.notify("notifications/cancelled", { requestId }));
        await interrupt(() => wire[ending]());
      }
    });

    test("write changes rows in one transaction, and never the schema", async (t) => {
      const script = `${TABLE_T} CREATE TABLE late (t_id INTEGER REFERENCES t DEFERRABLE INITIALLY DEFERRED);
        CREATE TABLE u (t_id INTEGER REFERENCES t); INSERT INTO u VALUES (1);`;
      const { database, query, refused, execute, refusedChange } = await serve(t, {
        access: "write",
        script,
      });
      const count = async () => (await query("SELECT count(*) FROM t")).rows[0][0];
      assert.deepEqual(await execute(`UPDATE t SET v = ${mark(1)};`, ""), { changes: 2 });
      assert.deepEqual(await execute("UPDATE t SET v = 'c' WHERE id = 9"), { changes: 0 });
      assert.match(await refusedChange(`UPDATE t SET v = ${mark(1)}`), /1 wanted, 0 given/);
      assert.match(await refusedChange("INSERT INTO t VALUES (3, 'c'), (1, 'again')"), /unique/i);
      assert.match(await refusedChange("UPDATE t SET id = id + 5"), /foreign key/i);
      assert.match(
        await refusedChange("INSERT INTO late VALUES (9)"),
        /foreign key.*\nNothing was changed\.$/is,
      );
      assert.match(await refusedChange("DELETE FROM u; DROP TABLE u"), /one statement/);
      assert.match(await refused("WITH k AS (SELECT 2) DELETE FROM u"), /read-?only/);
      for (const sql of [
        "DROP TABLE u",
        "CREATE TABLE w (a INT)",
        "ALTER TABLE t ADD c INT",
        "COMMIT",
        "SELECT 1",
      ]) {
        assert.match(await refusedChange(sql), /^Only INSERT/, sql);
      }
      assert.deepEqual(await database.rows("SELECT v FROM t"), [[""], [""]]);

      const many = await execute(
        `${COUNTING} INSERT INTO t (id) SELECT i + 2 FROM n LIMIT 300 RETURNING id`,
      );
      assert.deepEqual(
        [many.changes, many.returning.rows.length, many.returning.truncated],
        [300, 200, true],
      );
      await Promise.all(
        Array.from({ length: 40 }, (_, n) => execute(`INSERT INTO t (id) VALUES (${1000 + n})`)),
      );
      assert.equal(await count(), 342);
    });

    test("a write that times out leaves nothing behind", async (t) => {
      const { query, refusedChange } = await serve(t, {
        access: "write",
        env: { MCP_QUERY_SECONDS: "2" },
      });
      assert.match(
        await refusedChange(
          `${COUNTING} INSERT INTO t SELECT i + 2, ${repeat("x", 999)} FROM n WHERE i < 9999`,
        ),
        /timed out.*\nNothing was changed\.$/,
      );
      assert.deepEqual((await query("SELECT count(*) FROM t")).rows, [[2]]);
    });

    test("writes that wait for a lock hold up no read, keep their order, and can be cancelled", async (t) => {
      await assertWritesWaitAlone(await serve(t, { access: "write" }));
    });

    test("full changes the schema too, and nothing beyond it", async (t) => {
      const { wire, plan, execute, refused, refusedChange } = await serve(t, { access: "full" });
      await assertWireShowsPlan(wire, plan);
      for (const sql of [
        "CREATE TABLE w (a INT)",
        "ALTER TABLE w ADD b INT",
        "CREATE UNIQUE INDEX i ON w (a)",
        "DROP TABLE t",
      ]) {
        assert.deepEqual(await execute(sql), { changes: 0 }, sql);
      }
      assert.deepEqual((await wire.call("database_tables")).items, [{ name: "w", type: "table" }]);
      for (const sql of [
        "DROP ROLE no_such_role",
        "ATTACH ':memory:' AS m",
        "PRAGMA journal_mode = WAL",
        "VACUUM",
        "CREATE TEMP TABLE x (a INT)",
      ]) {
        assert.match(await refusedChange(sql), /^Only statements/, sql);
      }
      assert.match(await refused("DROP TABLE w"), /^Only SELECT/);
    });
  });
}
