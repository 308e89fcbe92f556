// This domain's behaviour, through the real server on a scratch database made from fixture.sql.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "./client.ts";

const COUNTING = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

test("reading", async (t) => {
  const client = await startServer(t);
  const query = (sql: string, ...params: unknown[]) => {
    return client.call("database_query", { sql, params });
  };

  await t.test("a table is described by a tool and as a resource", async () => {
    const table = await client.call("database_describe", { table: "team members" });
    assert.deepEqual(table.primary_key, ["id"]);
    assert.equal(table.foreign_keys[0].table, "teams");
    assert.deepEqual(table.sample.rows[0], [1, 1, "Ace"]);
    const uri = "database://tables/team%20members";
    const { contents } = await client.request("resources/read", { uri });
    assert.deepEqual(JSON.parse(contents[0].text), table);
  });

  await t.test("parameters are bound, and values arrive exact", async () => {
    const sql = "SELECT id, 9007199254740993 AS id FROM teams WHERE name = ?";
    const rows = [[2, "9007199254740993"]];
    assert.deepEqual(await query(sql, "Blue"), { columns: ["id", "id"], rows, truncated: false });
    assert.deepEqual((await query(sql, "' OR ''='")).rows, []);
  });

  await t.test("a query changes nothing", async () => {
    await assert.rejects(query('DELETE FROM "team members"'), /allowed/);
    await assert.rejects(query('SELECT 1; DELETE FROM "team members"'), /one statement/);
    await assert.rejects(query('WITH k AS (SELECT 2) DELETE FROM "team members"'), /read-?only/);
    assert.deepEqual((await query('SELECT count(*) FROM "team members"')).rows, [[2]]);
  });

  await t.test("an endless result is cut", async () => {
    const { rows, truncated } = await query(`${COUNTING} SELECT i FROM n`);
    assert.deepEqual([rows[0], truncated], [[1], true]);
  });

  await t.test("an endless query is stopped", async (t) => {
    const hasty = await startServer(t, { ...client.env, MCP_QUERY_SECONDS: "1" });
    const sql = `${COUNTING} SELECT count(*) FROM n`;
    await assert.rejects(hasty.call("database_query", { sql }), /timed out/);
  });
});
