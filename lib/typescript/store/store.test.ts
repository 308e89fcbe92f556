import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { describeFields, openStore, rehearse } from "./index.ts";
import { sqlite } from "./sqlite/index.ts";
import { formatDecimal, parseDecimal } from "./values.ts";

const folder = mkdtempSync(path.join(tmpdir(), "store-test-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

const engineAt = (name) =>
  sqlite({ variable: "NO_SUCH_VARIABLE", defaultPath: path.join(folder, name), serverName: "a" });

function entity(name, fields, more = {}) {
  const filters = Object.keys(more.references ?? {});
  return { name, scheme: `${name}s`, fields, required: [], search: [], filters, ...more };
}

const integer = { type: "integer" };
const text = { type: "string" };
const items = entity("item", { price: integer });
const decimalItems = entity("item", { price: text }, { decimals: { price: 2 } });

test("a decimal is exact, or it is not taken", () => {
  const parsed = ["12.50", 1.1, "-0.00", "1.005", 0.1 + 0.2, "1e3"].map((v) => parseDecimal(v, 2));
  assert.deepEqual(parsed, [1250, 110, 0, undefined, undefined, undefined]);
  assert.equal(formatDecimal(-5, 2), "-0.05");
});

test("a rehearsal makes no store, and leaves one as it was", async () => {
  const prices = ({ sql }) => sql("SELECT price FROM item");
  const engine = engineAt("new/rehearsed.db");
  assert.deepEqual(await rehearse({ entities: { items }, engine }, prices), []);
  assert.ok(!readdirSync(folder).includes("new"));

  const { tables } = await openStore({ entities: { items }, engine });
  await tables.items.create({ price: 12 });
  const bytes = readFileSync(path.join(folder, "new/rehearsed.db"));
  const migrated = await rehearse({ entities: { items: decimalItems }, engine }, prices);
  assert.deepEqual(migrated, [{ price: 1200 }]);
  assert.equal((await tables.items.get(1)).price, 12);
  assert.deepEqual(readFileSync(path.join(folder, "new/rehearsed.db")), bytes);
});

test("an older store deletes nothing by a cascade that a newer one has dropped", async () => {
  const engine = engineAt("cascade.db");
  const references = { item_id: "item" };
  const cascading = entity(
    "part",
    { item_id: integer },
    { references, onDelete: { item_id: "cascade" } },
  );
  const { tables } = await openStore({ entities: { items, parts: cascading }, engine });
  await tables.parts.create({ item_id: (await tables.items.create({})).id });

  for (const parts of [{ ...cascading, onDelete: undefined }, entity("part", { note: text })]) {
    await openStore({ entities: { items, parts }, engine });
    await assert.rejects(tables.items.delete(1), /newer version has changed part\.item_id/);
  }
  await openStore({ entities: { items, parts: cascading }, engine });
  assert.equal((await tables.items.delete(1)).also_deleted[0].count, 1);
});

test("an update sees what its function did to the record, and takes no promise", async () => {
  const lists = entity("list", { tags: { type: "array", items: text }, size: { type: "number" } });
  const { tables } = await openStore({ entities: { lists }, engine: engineAt("update.db") });
  await tables.lists.create({ tags: ["a"] });
  await tables.lists.update(1, ({ tags }) => {
    tags.push("b");
    return { tags };
  });
  assert.deepEqual((await tables.lists.get(1)).tags, ["a", "b"]);
  await assert.rejects(
    tables.lists.update(1, async () => ({ tags: [] })),
    /not a promise/,
  );
  await assert.rejects(tables.lists.update(1, { size: Number.NaN }), /size must be of type/);
});

test("the meanings of many fields stay within a description", () => {
  const fields = Array.from({ length: 30 }, (_, n) => [`f${n}`, { title: "x".repeat(100) }]);
  const wide = entity("wide", Object.fromEntries(fields), { explainsFields: true });
  assert.match(
    describeFields({ entity: wide }),
    /^ Fields: f0 \(x+\); .*; f10 \(x+\); and 19 more\.$/,
  );
});
