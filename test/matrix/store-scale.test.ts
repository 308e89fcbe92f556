// A SQLite store with many entities, many records and many subscribers, in both languages.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { fullTickets } from "../suites/variant.ts";
import { languages } from "../support/postgres-variants.ts";
import { specFile } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { connect } from "../support/wire.ts";

const FIELD_KINDS = [
  { type: "string", search: true },
  { type: "text" },
  { type: "integer" },
  { type: "number" },
  { type: "boolean", default: false },
  { type: "date" },
  { type: "datetime" },
  { type: "enum", values: ["a", "b"], filter: true },
  { type: "list", filter: true },
  { type: "string" },
];

const numbered = (count, prefix, value) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [prefix + index, value(index)]));

function wideSpec(entityCount) {
  const fields = numbered(100, "field", (index) => FIELD_KINDS[index % FIELD_KINDS.length]);
  return { name: "wide", entities: numbered(entityCount, "thing", () => ({ fields })) };
}

/** The processor time that a server has used, which other tests do not add to. Linux only. */
function cpuMilliseconds({ child }) {
  const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** On Node 24 a TypeScript project runs from its source, as most do. */
async function launchWithoutBuild(variant, flags) {
  if (variant.name !== "TypeScript") return (await variant.create(flags)).launch;
  const { launch } = await variant.create([...flags, "--node", "22"]);
  return { ...launch, command: provided("NODE_24") };
}

function withFile(file, use) {
  const database = new DatabaseSync(file, { timeout: 10_000 });
  try {
    return use(database);
  } finally {
    database.close();
  }
}

function addTickets(path, count) {
  withFile(path, (file) =>
    file.exec(`WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids LIMIT ${count})
      INSERT INTO ticket (id, title, created_at, updated_at)
      SELECT id, 'Many', '2020-01-01T00:00:00.000Z', '2020-01-01T00:00:00.000Z' FROM ids`),
  );
}

for (const { name, sqlite: variant } of languages) {
  describe(`a large store: ${name}`, () => {
    test("a first start with 100 entities of 100 fields costs at most 10 times one with 10", async (t) => {
      const costs = [];
      for (const count of [10, 100]) {
        const spec = specFile(JSON.stringify(wideSpec(count)), "spec.json");
        const launch = await launchWithoutBuild(variant, ["--spec", spec]);
        const wire = await connect(t, launch, { env: await variant.data(t) });
        costs.push(cpuMilliseconds(wire));
      }
      t.diagnostic(`milliseconds of processor time: ${costs.join(" and ")}`);
      assert.ok(costs[1] <= costs[0] * 10, costs.join(" and "));
    });

    test("a migration indexes only what changed", async (t) => {
      const env = await variant.data(t);
      const start = async (more) => {
        const fields = { title: { type: "string", search: true }, note: { type: "text" } };
        const spec = { name: "things", entities: { thing: { fields: { ...fields, ...more } } } };
        const launch = await launchWithoutBuild(variant, ["--spec", specFile(spec)]);
        return connect(t, launch, { env });
      };
      const first = await start({ tags: { type: "list" } });
      await first.call("things_create", { title: "Lamp", tags: ["x"] });
      await first.call("things_create", { title: "Desk", note: "Walnut" });
      await first.end();
      // Indexing a record again would wipe out this mark.
      withFile(env.MCP_DATABASE, (file) => file.exec(`UPDATE "thing:text" SET text = 'mark'`));

      const wire = await start({
        note: { type: "text", search: true },
        tags: { type: "list", filter: true },
        done: { type: "boolean", filter: true, default: false },
      });
      const ids = async (tool, args) => (await wire.call(tool, args)).items.map(({ id }) => id);
      assert.deepEqual(await ids("things_search", { query: "mark" }), [1]);
      assert.deepEqual(await ids("things_search", { query: "desk walnut" }), [2]);
      assert.deepEqual(await ids("things_list", { tags: "x", done: false }), [1]);
    });

    test("a slow query keeps no other call waiting, and leaves nothing in the log", async (t) => {
      const env = await variant.data(t);
      const wire = await connect(t, await launchWithoutBuild(variant, fullTickets), { env });
      addTickets(env.MCP_DATABASE, 300_000);

      const ended = [];
      const slow = { group_by: ["created_at", "labels"], max: ["updated_at"] };
      const query = wire.call("tickets_query", slow).finally(() => ended.push("query"));
      for (let round = 0; round < 5; round++) {
        await wire.call("tickets_update", { id: 1, title: `Round ${round}` });
        await wire.call("tickets_get", { id: 1 });
      }
      ended.push("others");
      assert.equal((await query).total, 300_000);
      assert.deepEqual(ended, ["others", "query"]);

      await wire.end();
      assert.equal(statSync(`${env.MCP_DATABASE}-wal`, { throwIfNoEntry: false })?.size ?? 0, 0);
    });

    test("9,000 subscriptions cost next to nothing while nobody writes", async (t) => {
      const env = await variant.data(t);
      const wire = await connect(t, (await variant.shared(fullTickets)).launch, { env });
      addTickets(env.MCP_DATABASE, 9000);
      const requests = Array.from({ length: 9000 }, (_, index) =>
        wire.send("resources/subscribe", { uri: `tickets://${index + 1}` }),
      );
      for (const id of requests) assert.equal((await wire.reply(id)).error, undefined);
      await sleep(500);

      const before = cpuMilliseconds(wire);
      await sleep(2000);
      const used = cpuMilliseconds(wire) - before;
      assert.ok(used <= 100, `${used} ms of 2,000`);

      await wire.call("tickets_update", { id: 8765, priority: "high" });
      const { params } = await wire.notice("notifications/resources/updated");
      assert.equal(params.uri, "tickets://8765");
    });
  });
}
