import assert from "node:assert/strict";
import { test } from "node:test";
import { DatabaseSync } from "../../data/sqlite/driver.ts";
import type { Engine } from "../engine.ts";
import { openDatabase } from "../index.ts";
import { dialect } from "./dialect.ts";
import { Hiding } from "./hiding.ts";
import { runChange, runQuery } from "./statements.ts";
import * as structure from "./structure.ts";

const SHOP = `
  CREATE TABLE users (name, token, pay); INSERT INTO users VALUES ('Ada', 'a', 9);
  CREATE TABLE sessions (token); INSERT INTO sessions VALUES ('b');`;

/** The engine without its workers. */
function inMemory(script: string): Engine {
  const database = new DatabaseSync(":memory:");
  database.exec(script);
  return {
    dialect,
    structure,
    read: async (job) => runQuery(database, job),
    change: async (job) => runChange(database, job),
    findHidden: async ({ hide }) => new Hiding(database, hide).findHidden(),
  };
}

test("two databases keep their own names and rules", async () => {
  const shop = openDatabase({
    name: "shop",
    engine: inMemory(SHOP),
    access: "read",
    hide: ["users"],
  });
  const copy = openDatabase({ name: "copy", engine: inMemory(SHOP), access: "full" });

  await assert.rejects(shop.describeTable("users"), /See shop_tables/);
  assert.equal((await copy.describeTable("users")).columns.length, 3);
  assert.equal(shop.tableUri("a b"), "shop://tables/a%20b");
  await assert.rejects(shop.changeRows({ sql: "DELETE FROM users" }), /only reads/);
  assert.deepEqual(await copy.changeRows(copy.checkChange("DELETE FROM users")), { changes: 1 });
});

test("the owner's own SQL reads what is hidden, and deletes", async () => {
  const settings = { name: "shop", access: "write", engine: inMemory(SHOP) } as const;
  const shop = openDatabase({ ...settings, hide: ["users.pay"], show: ["Users.token"] });
  const firstRow = async (sql: string, showSecrets = false) =>
    (await shop.readRows({ sql, showSecrets })).rows[0];

  assert.deepEqual(await firstRow("SELECT * FROM users"), ["Ada", "a", 9]);
  assert.deepEqual(await firstRow("SELECT * FROM sessions"), ["[hidden]"]);
  assert.deepEqual(await firstRow("SELECT * FROM sessions", true), ["b"]);
  await assert.rejects(shop.readRows(shop.checkQuery("SELECT pay FROM users")), /hides/);
  assert.deepEqual(await shop.changeRows({ sql: "DELETE FROM sessions" }), { changes: 1 });
});

test("instant() reads a time in any of SQLite's forms, and refuses all else", async () => {
  const { readRows } = openDatabase({ name: "shop", engine: inMemory(SHOP), access: "read" });
  const read = async (value: string | number) =>
    (await readRows({ sql: "SELECT instant(?)", params: [value] })).rows[0]?.[0];

  for (const time of [
    "",
    " 00:00",
    "T00:00:00.0004Z",
    "t09:00:00+09:00",
    " 01:00:00 +0100",
    " 02:00+02",
  ]) {
    assert.equal(await read(`2030-01-31${time}`), Date.UTC(2030, 0, 31), time);
  }
  assert.equal(await read(""), null);
  for (const value of [1896048000, "31/01/2030", "2030-13-01"]) {
    await assert.rejects(read(value), /unixepoch/);
  }
});
