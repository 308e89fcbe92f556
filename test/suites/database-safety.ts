// What the database domain keeps from a client: secrets, what is hidden, and deleting.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { runSql } from "../support/postgres.ts";
import { provided } from "../support/provided.ts";
import { connect } from "../support/wire.ts";
import { serveDatabase, sqlite, TABLE_T } from "./database-engines.ts";

const NO_DELETING = /^This server does not delete rows, which needs --access full\./;

export const HIDING = ["--hide", "vault", "--hide", "People.ssn", "--show", "api_key"];
export const PEOPLE = `
  CREATE TABLE vault (id INTEGER PRIMARY KEY, word TEXT);
  CREATE TABLE people (
    id INTEGER PRIMARY KEY, name TEXT CHECK (name <> ''), ssn TEXT UNIQUE CHECK (ssn <> 'x'),
    api_key TEXT);
  CREATE INDEX by_number ON people (lower(ssn));
  CREATE TABLE pets (id INTEGER PRIMARY KEY, vault_id INTEGER REFERENCES vault (id), kind TEXT);
  CREATE TABLE copy (id INTEGER PRIMARY KEY, word TEXT);
  CREATE VIEW names AS SELECT id, name FROM people;
  CREATE VIEW numbers AS SELECT ssn AS number FROM people;
  CREATE VIEW numbers_again AS SELECT * FROM numbers;
  CREATE VIEW matching AS SELECT 1 AS one FROM people JOIN (SELECT '123' AS ssn) AS k USING (ssn);
  INSERT INTO vault VALUES (1, 'sesame');
  INSERT INTO people VALUES (1, 'Ada', '123', 'k-1');
  INSERT INTO pets VALUES (1, 1, 'cat');`;

const QUERIES_OF_HIDDEN = [
  "SELECT * FROM vault",
  "SELECT count(*) FROM VAULT",
  "SELECT * FROM people",
  'SELECT p."ssn" AS name FROM people p',
  "SELECT id FROM people WHERE ssn LIKE '1%'",
  "SELECT id FROM people ORDER BY ssn",
  "WITH k AS (SELECT * FROM people) SELECT id FROM k",
  "SELECT * FROM numbers_again",
  "SELECT * FROM matching",
  "SELECT id FROM people JOIN (SELECT '123' AS ssn) AS k USING (ssn)",
  "SELECT id FROM people NATURAL JOIN (SELECT '123' AS ssn) AS k",
  "SELECT kind FROM pets JOIN vault USING (id)",
];
const CHANGES_OF_HIDDEN = [
  "INSERT INTO copy SELECT * FROM vault",
  "UPDATE people SET name = ssn",
  "UPDATE people SET ssn = '4'",
  "UPDATE people SET name = 'A' RETURNING ssn",
  "UPDATE people SET name = 'A' RETURNING id, *",
  "INSERT INTO people (id, ssn) VALUES (2, '123') ON CONFLICT DO NOTHING",
  "INSERT INTO people VALUES (2, 'B', '123', '') ON CONFLICT DO NOTHING",
  "INSERT INTO people (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET name = people.ssn",
  "DELETE FROM vault",
  "CREATE TABLE stolen AS SELECT * FROM vault",
  "ALTER TABLE vault RENAME TO open",
  "ALTER TABLE people RENAME COLUMN ssn TO open",
  "DROP TABLE people",
];

async function assertNotDescribed(wire, tables) {
  const { items } = await wire.call("database_tables");
  assert.deepEqual(
    items.map(({ name }) => name),
    tables,
  );

  const said = [await wire.result("resources/list")];
  said.push(await wire.result("resources/read", { uri: "database://schema" }));
  for (const table of tables) said.push(await wire.call("database_describe", { table }));
  assert.doesNotMatch(JSON.stringify(said), /ssn|vault\b|numbers|sesame|123/);
  assert.match(JSON.stringify(said[1]), /vault_id integer/i);

  assert.deepEqual(await wire.call("database_tables", { query: "ssn numbers" }), { items: [] });
  assert.match(await wire.refusal("database_describe", { table: "vault" }), /^There is no table/);
  const { completion } = await wire.result("completion/complete", {
    ref: { type: "ref/prompt", name: "explore_table" },
    argument: { name: "table", value: "vau" },
  });
  assert.deepEqual(completion.values, []);
}

async function assertHidden(wire, refusal, moreQueries = [], moreChanges = []) {
  for (const sql of [...QUERIES_OF_HIDDEN, ...moreQueries]) {
    assert.match(await wire.refusal("database_query", { sql }), refusal, sql);
  }
  for (const sql of [...CHANGES_OF_HIDDEN, ...moreChanges]) {
    assert.match(await wire.refusal("database_execute", { sql }), refusal, sql);
  }

  const { sample } = await wire.call("database_describe", { table: "people" });
  assert.deepEqual(sample.rows, [[1, "Ada", "k-1"]]);
  for (const [sql, rows] of [
    ["SELECT count(*) FROM people", [[1]]],
    ["SELECT * FROM names", [[1, "Ada"]]],
    ["SELECT name, kind FROM people JOIN pets USING (id)", [["Ada", "cat"]]],
  ]) {
    assert.deepEqual((await wire.call("database_query", { sql })).rows, rows, sql);
  }
  for (const sql of [
    "INSERT INTO people (id, name) VALUES (2, 'Bo')",
    "UPDATE people SET name = 'Cy' WHERE id = 2 RETURNING name",
    "DELETE FROM people WHERE id = 2",
  ]) {
    assert.equal((await wire.call("database_execute", { sql })).changes, 1, sql);
  }
}

export function databaseSafetySuite(variant, engine) {
  const serve = (t, options) => serveDatabase(t, variant, engine, options);

  describe(`database safety: ${variant.name}, ${engine.name}`, () => {
    test("secrets come back hidden, and the marker is not stored", async (t) => {
      const script = `CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT NOT NULL,
          password_hash TEXT, "apiKey" BYTEA, commit_hash TEXT, token NUMERIC, secret TEXT);
        INSERT INTO users VALUES (1, 'Ada', 'hunter2', ${engine.blob("00")}, 'abc', 7, NULL);`;
      const { wire, query, execute, refusedChange } = await serve(t, { script, access: "write" });

      const all = await query("SELECT * FROM users");
      assert.deepEqual(all.rows[0].map(String), "1 Ada [hidden] [hidden] abc 7 null".split(" "));
      assert.match(all.note, /^Hidden as secrets: password_hash, apiKey\. .*--show/);
      assert.equal(all.truncated, false);
      assert.deepEqual((await wire.call("database_describe", { table: "users" })).sample, all);
      assert.deepEqual((await execute("UPDATE users SET id = 1 RETURNING *")).returning, all);
      assert.doesNotMatch(await refusedChange("UPDATE users SET name = NULL"), /hunter2/);

      const copied = `UPDATE users SET password_hash = ${engine.mark(1)}`;
      assert.match(await refusedChange(copied, "[hidden]"), /stands for a secret/);
      assert.deepEqual(await execute("UPDATE users SET name = '[hidden]'"), { changes: 1 });
    });

    if (engine === sqlite) sqliteCases(serve);
    else postgresCases(serve);
  });
}

function sqliteCases(serve) {
  test("write deletes no row, by any statement, trigger or conflict", async (t) => {
    const script = `${TABLE_T}
      CREATE TABLE tags (name TEXT UNIQUE ON CONFLICT REPLACE); INSERT INTO tags VALUES ('a'), ('b');
      CREATE TABLE orders (what TEXT);
      CREATE TRIGGER obey AFTER INSERT ON orders BEGIN
        DELETE FROM "t" WHERE new.what = 'delete';
        INSERT OR REPLACE INTO t SELECT 1, 'z' WHERE new.what = 'replace';
      END;
      CREATE VIRTUAL TABLE found USING fts5 (v); INSERT INTO found (rowid, v) VALUES (1, 'a');
      CREATE TRIGGER sync AFTER UPDATE ON t BEGIN
        DELETE FROM found WHERE rowid = old.id; INSERT INTO found (rowid, v) VALUES (new.id, new.v);
      END;`;
    const { database, execute, refusedChange } = await serve(t, { script, access: "write" });
    for (const sql of [
      "delete from t",
      "WITH k AS (SELECT 1) DELETE/**/FROM t",
      "REPLACE INTO t VALUES (1, 'z')",
      "INSERT OR REPLACE INTO t VALUES (1, 'z')",
      "UPDATE OR \uFEFFREPLACE t SET id = 1",
      "INSERT INTO tags VALUES ('c'), ('a')",
      "UPDATE tags SET name = 'a'",
      "INSERT INTO orders VALUES ('delete')",
      "INSERT INTO orders VALUES ('replace')",
      "INSERT INTO found (found) VALUES ('delete-all')",
    ]) {
      assert.match(await refusedChange(sql), NO_DELETING, sql);
    }
    assert.deepEqual(await database.rows("SELECT v FROM t"), [["a"], ["b"]]);

    for (const sql of [
      "INSERT INTO tags VALUES (' DELETE FROM ')",
      "INSERT INTO orders VALUES ('nothing')",
      "INSERT INTO t VALUES (1, 'c') ON CONFLICT (id) DO UPDATE SET v = excluded.v",
      "UPDATE t SET v = replace(v, 'c', 'd') WHERE 0 OR replace(v, '', '') = 'c'",
    ]) {
      assert.deepEqual(await execute(sql), { changes: 1 }, sql);
    }
    assert.deepEqual(await database.rows("SELECT v FROM found"), [["d"]]);
  });

  test("a misspelt name is no text, and an index's own tables are left alone", async (t) => {
    const script = `${TABLE_T} CREATE VIEW old AS SELECT "plain text" AS "a""b" FROM t WHERE id = 1;
      CREATE TRIGGER older AFTER INSERT ON t BEGIN UPDATE t SET v = "new" WHERE id = new.id; END;
      CREATE VIRTUAL TABLE found USING fts5 (v); CREATE VIRTUAL TABLE places USING rtree (id, a, b);
      CREATE TABLE found_notes (v);`;
    const served = await serve(t, { script, access: "full" });
    const { wire, query, refused, execute, refusedChange } = served;
    assert.match(await refusedChange(`delete from t where "nmae" != 'a'`), /no such column: nmae/);
    assert.match(await refused('SELECT "v", "nmae" FROM "t" WHERE id = ?', 1), /no such column/);
    assert.deepEqual((await query('SELECT "a""b" FROM old')).rows, [["plain text"]]);
    await execute('INSERT INTO "t" ("id") VALUES (3)');
    assert.deepEqual((await query('SELECT "v" FROM t')).rows, [["a"], ["b"], ["new"]]);

    const { items } = await wire.call("database_tables");
    assert.deepEqual(
      items.map(({ name }) => name),
      ["found", "found_notes", "old", "places", "t"],
    );
    for (const sql of [
      "DELETE FROM found_data",
      "UPDATE OR IGNORE main.'found_config' SET v = 0",
      "DROP TABLE IF EXISTS [PLACES_NODE]",
    ]) {
      assert.match(await refusedChange(sql), /belongs to the index/, sql);
    }
    await execute("INSERT INTO found VALUES ('found_data')");
    await execute("INSERT INTO found_notes SELECT v FROM found WHERE found MATCH 'data'");
  });

  test("what is hidden is not described, and no SQL reaches it", async (t) => {
    const script = `${PEOPLE} ANALYZE;
      CREATE VIRTUAL TABLE words USING fts5 (word, content = 'vault');
      CREATE VIRTUAL TABLE terms USING fts5vocab (words, 'row');
      CREATE VIRTUAL TABLE search USING fts5 (name, content = people);
      INSERT INTO words (words) VALUES ('rebuild'); INSERT INTO search (search) VALUES ('rebuild');
      CREATE TRIGGER log AFTER UPDATE ON people BEGIN INSERT INTO vault (word) VALUES (new.name); END;`;
    const { wire, database, query, refused } = await serve(t, {
      script,
      access: "full",
      flags: HIDING,
    });
    await assertNotDescribed(wire, ["copy", "names", "people", "pets", "search"]);
    await assertHidden(
      wire,
      /hides/,
      [
        "SELECT 1 FROM main.'vault'",
        "SELECT id FROM people JOIN (SELECT '123' AS ssn) USING (\uFEFFssn)",
        "SELECT id FROM people INDEXED BY by_number",
        "SELECT rowid FROM words WHERE words MATCH 'sesame'",
        "SELECT * FROM words_data",
        "SELECT * FROM terms",
        "SELECT sql FROM sqlite_schema",
        "SELECT * FROM sqlite_stat1",
        "SELECT * FROM pragma_table_info('people')",
        "PRAGMA table_info(people)",
      ],
      [
        "CREATE VIRTUAL TABLE mine USING fts5 (ssn, content = 'people')",
        "CREATE TRIGGER mine AFTER UPDATE ON people BEGIN UPDATE copy SET word = old.ssn; END",
      ],
    );
    assert.deepEqual((await query("SELECT name FROM search('ada')")).rows, [["Ada"]]);

    await database.rows("DROP VIEW matching");
    await database.rows("ALTER TABLE people RENAME COLUMN ssn TO tax_id");
    assert.match(await refused("SELECT tax_id FROM people"), /told to hide "People.ssn", but/);
  });
}

function postgresCases(serve) {
  test("write deletes no row, by any statement, trigger, rule or function", async (t) => {
    const script = `${TABLE_T} CREATE TABLE orders (what TEXT); CREATE TABLE ruled (a INT);
      CREATE FUNCTION obey(what TEXT) RETURNS TEXT LANGUAGE plpgsql AS
        $$ BEGIN EXECUTE what; RETURN 'SELECT'; END $$;
      CREATE FUNCTION later() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN EXECUTE new.what; RETURN NULL; END $$;
      CREATE CONSTRAINT TRIGGER later AFTER INSERT ON orders INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION later();
      CREATE RULE also_delete AS ON INSERT TO ruled DO ALSO DELETE FROM t;
      CREATE TABLE p (a INT) PARTITION BY LIST (a); CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1);
      CREATE TABLE p2 PARTITION OF p FOR VALUES IN (2); INSERT INTO p VALUES (1);`;
    const { database, execute, refusedChange } = await serve(t, { script, access: "write" });
    for (const sql of [
      "delete from t",
      "TRUNCATE t",
      "WITH d AS (DELETE FROM t RETURNING v) INSERT INTO orders SELECT 'SELECT' FROM d",
      "MERGE INTO t USING (SELECT 1 AS id) AS s ON t.id = s.id WHEN MATCHED THEN DELETE",
      "INSERT INTO ruled VALUES (1)",
      "INSERT INTO orders VALUES ('DELETE FROM t')",
      "INSERT INTO orders VALUES (obey('TRUNCATE t'))",
      "INSERT INTO orders VALUES (obey('DROP TABLE t CASCADE'))",
      "UPDATE t SET v = obey('DELETE FROM p')",
    ]) {
      assert.match(await refusedChange(sql), NO_DELETING, sql);
    }
    assert.deepEqual(await database.rows("SELECT v FROM t"), [["a"], ["b"]]);

    for (const sql of [
      "INSERT INTO orders VALUES ('DELETE FROM t WHERE false')",
      "INSERT INTO t VALUES (1, 'c') ON CONFLICT (id) DO UPDATE SET v = excluded.v",
      "UPDATE p SET a = 2",
    ]) {
      assert.deepEqual(await execute(sql), { changes: 1 }, sql);
    }
  });

  test("what is hidden is not described, and SQL runs only with the README's role", async (t) => {
    const script = `${PEOPLE} CREATE VIEW whole AS SELECT id, to_json(people) FROM people;
      CREATE TABLE heir () INHERITS (vault);`;
    const served = await serve(t, { script, access: "full", flags: HIDING });
    const { dir, launch, wire, database, refused, refusedChange } = served;
    const tables = ["copy", "names", "people", "pets"];
    await assertNotDescribed(wire, tables);
    assert.match(await refused("SELECT 1"), /runs no SQL while its PostgreSQL role can read/);
    assert.match(await refusedChange("DELETE FROM pets"), /runs no SQL/);

    // Roles belong to the whole server, which other tests share.
    const role = `mcp_${randomUUID().slice(0, 8)}`;
    t.after(() => runSql(provided("MCP_TEST_DATABASE"), `DROP ROLE ${role}`));
    const [, grants] = /```sql\n(.+?)```/s.exec(readFileSync(path.join(dir, "README.md"), "utf8"));
    await runSql(database.url, grants.replaceAll("mcp", role));
    const MCP_DATABASE = database.url.replace(
      /\/\/[^@]*@/,
      `//${role}:${encodeURIComponent("…")}@`,
    );
    const restricted = await connect(t, launch, { env: { MCP_DATABASE } });
    await assertNotDescribed(restricted, tables);
    await assertHidden(restricted, /permission denied|must be owner/, [
      "SELECT people FROM people",
      "SELECT * FROM whole",
      "SELECT * FROM heir",
    ]);

    const one = { sql: "SELECT 1" };
    await runSql(database.url, "GRANT SELECT ON numbers_again TO PUBLIC");
    assert.match(await restricted.refusal("database_query", one), /must hide, in numbers_again/);
    await runSql(database.url, "ALTER TABLE people RENAME COLUMN ssn TO tax_id");
    assert.match(await restricted.refusal("database_query", one), /told to hide "People.ssn"/);
  });
}
