// Saved queries: what the generator refuses, and how they follow an update.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { resolveQueries } from "../src/sources/database/queries.ts";
import { sqlite, TABLE_T } from "./suites/database-engines.ts";
import { cli, scratchFolder } from "./support/cli.ts";
import { assertRan, generate, specFile } from "./support/project.ts";
import { connect } from "./support/wire.ts";

const text = { type: "string" };
const time = { type: "datetime" };

function resolve(query, engine = "sqlite") {
  const { queries, problems } = resolveQueries({ q: { description: "Q", ...query } }, engine);
  return {
    ...queries[0],
    problems: problems.map((each) => `${each.path.join(".")} ${each.message}`),
  };
}

test("placeholders are found by each engine's rules for quotes and comments", () => {
  const args = { a: text, someB: text };
  for (const [engine, sql, expected, params] of [
    [
      "sqlite",
      "SELECT ':x', \":x\", [:x], `:x`, :someB, :a, :some_b /* /* :x */ -- :x\n; -- end",
      "SELECT ':x', \":x\", [:x], `:x`, ?1, ?2, ?1 /* /* :x */ -- :x",
      ["some_b", "a"],
    ],
    [
      "postgres",
      "SELECT E'\\':x', $q$ :x; $q$, v[1:n], j ? 'k', :a::date /* /* */ :x */, v[:someB], :a IS NULL",
      "SELECT E'\\':x', $q$ :x; $q$, v[1:n], j ? 'k', $1::date /* /* */ :x */, v[$2], $3::text IS NULL",
      ["a", "some_b", "a"],
    ],
  ]) {
    const query = resolve({ sql, arguments: args }, engine);
    assert.deepEqual(
      [query.problems, query.sql, query.params.map(({ name }) => name)],
      [[], expected, params],
    );
  }
});

test("a datetime is compared as a time, and stored as it was sent", () => {
  for (const [sql, expected, engine] of [
    ["WHERE t.at>=:a AND 1", "WHERE instant(t.at)>=instant(?1) AND 1"],
    [
      "WHERE :a IS NULL OR NOT :a <> max(a, b)",
      "WHERE ?1 IS NULL OR NOT instant(?1) <> instant(max(a, b))",
    ],
    [
      "WHERE j->>'at' NOT BETWEEN :a AND coalesce(:a, b) AND c",
      "WHERE instant(j->>'at') NOT BETWEEN instant(?1) AND instant(coalesce(?1, b)) AND c",
    ],
    ["WHERE at > unixepoch(:a)", "WHERE at > unixepoch(?1)"],
    [", b = :a WHERE at = :a", ", b = ?1 WHERE instant(at) = instant(?1)"],
    [
      "WHERE at > :a AND day = :a::date",
      "WHERE at > $1::timestamptz AND day = $1::date",
      "postgres",
    ],
  ]) {
    const start = "UPDATE t SET v = 1 ";
    const query = resolve({ sql: start + sql, effect: "change", arguments: { a: time } }, engine);
    assert.deepEqual([query.problems, query.sql], [[], start + expected]);
  }
});

test("a query that cannot work, or does more than it says, is a mistake", () => {
  for (const [query, message] of [
    [{ sql: "SELECT ?" }, /^q.sql has the placeholder \?; write it as :name/],
    [{ sql: "SELECT @a" }, /^q.sql has the placeholder @a/],
    [{ sql: "SELECT 1; SELECT 2" }, /more than one statement/],
    [{ sql: "SELECT '\u00a0', v\u00a0FROM t" }, /no-break or invisible space after v;/],
    [{ sql: "VACUUM INTO 'copy'" }, /must be a SELECT/],
    [{ sql: "-- nothing" }, /must be a SELECT/],
    [{ sql: "UPDATE t SET v = 1" }, /give the query effect: change/],
    [{ sql: "SELECT 1", effect: "add" }, /must be an INSERT/],
    [{ sql: "DROP TABLE t", effect: "delete" }, /must be an INSERT/],
    [{ sql: "WITH k AS (SELECT 1) delete from t", effect: "change" }, /effect: delete/],
    [
      { sql: "INSERT OR REPLACE INTO t VALUES (1)", effect: "change" },
      /REPLACE deletes rows.*effect: delete/,
    ],
    [{ sql: "UPDATE OR REPLACE t SET id = 1", effect: "change" }, /effect: delete/],
    [{ sql: "SELECT 1 FROM t WHERE at IN (:a)", arguments: { a: time } }, /write datetime\(:a\)/],
    [{ sql: "WITH s AS (SELECT :a) SELECT * FROM s", arguments: { a: time } }, /plain text/],
    [{ sql: "SELECT CASE WHEN 1 THEN at END > :a FROM t", arguments: { a: time } }, /plain text/],
    [{ sql: "INSERT INTO t VALUES (1) ON CONFLICT DO UPDATE SET v = 1", effect: "add" }, /change/],
    [{ sql: "SELECT :a", arguments: { a: { type: "ref", onDelete: "clear" } } }, /not apply/],
    [{ sql: "SELECT :a", arguments: { a: { ...text, search: true } } }, /a.search does not apply/],
    [{ sql: "SELECT :a", arguments: { a: { ...text, default: 1 } } }, /a.default .*string/],
    [{ sql: "SELECT :a_b", arguments: { a_b: text, aB: text } }, /aB is the same as "a_b"/],
  ]) {
    const { problems } = resolve(query);
    assert.equal(problems.length, 1, `${query.sql}: ${problems}`);
    assert.match(problems[0], message);
  }
  const harmless = "INSERT INTO t SELECT replace(v, ' DELETE FROM ', '') FROM t FOR UPDATE";
  assert.deepEqual(resolve({ sql: harmless, effect: "add" }, "postgres").problems, []);
});

test("a mistake exits 2, names its line, and writes nothing", async () => {
  const dir = path.join(scratchFolder(), "server");
  const file = specFile(
    "q:\n  description: Q\n  sql: SELECT :a\n  arguments:\n    b: { type: text }",
  );
  const writer = specFile("q: { description: Q, sql: DELETE FROM t, effect: delete }");
  for (const [flags, message] of [
    [
      ["database", "--queries", file],
      /:3:3: q.sql has the placeholder :a.*\n.*:5:5: .*b is not in/,
    ],
    [["database", "--only-queries"], /--only-queries needs --queries/],
    [["database", "--only-queries", "--queries", writer], /would have no tools/],
    [["notes", "--queries", writer], /apply to --domain database only/],
  ]) {
    const { status, stderr } = await cli([dir, "--no-install", "--domain", ...flags]);
    assert.equal(status, 2, stderr);
    assert.match(stderr, message);
    assert.ok(!existsSync(dir));
  }
});

test("the tools follow the queries, the access and --only-queries through updates", async (t) => {
  const id = { id: { type: "integer", required: true } };
  const queries = specFile({
    find: { description: "Find", sql: "SELECT v FROM t WHERE id = :id", arguments: id },
    drop: {
      description: "Drop",
      sql: "DELETE FROM t WHERE id = :id",
      arguments: id,
      effect: "delete",
    },
    sly: { description: "Sly", sql: "WITH k AS (SELECT 1) DELETE FROM t" },
  });
  const { dir, launch } = await generate(["--language", "python", "--domain", "database"]);
  const database = await sqlite.database(t, TABLE_T);

  async function update(...flags) {
    const updated = await cli(["update", dir, "--json", "--no-install", ...flags]);
    assertRan(updated);
    const wire = await connect(t, launch, database);
    const { tools } = await wire.result("tools/list");
    return { wire, names: tools.map(({ name }) => name).sort(), ...JSON.parse(updated.stdout) };
  }

  const only = await update("--queries", queries, "--only-queries");
  assert.deepEqual(only.names, ["find", "sly"]);
  assert.deepEqual(only.warnings, ["The query drop is left out: it needs --access full."]);
  assert.deepEqual(Object.keys(only.wire.opening.capabilities), ["tools"]);
  assert.deepEqual((await only.wire.call("find", { id: 2 })).rows, [["b"]]);
  assert.match(await only.wire.refusal("sly"), /read-?only/);

  const settingsFile = path.join(dir, "mcp-server.json");
  writeFileSync(settingsFile, readFileSync(settingsFile, "utf8").replace("SELECT v", "SELECT id"));
  const all = await update("--no-only-queries", "--access", "full");
  const builtIn = ["describe", "execute", "query", "tables"].map((verb) => `database_${verb}`);
  assert.deepEqual(all.names, [...builtIn, "drop", "find", "sly"]);
  assert.deepEqual((await all.wire.call("find", { id: 2 })).rows, [[2]]);
  assert.deepEqual(await all.wire.call("drop", { id: 2 }), { changes: 1 });
});
