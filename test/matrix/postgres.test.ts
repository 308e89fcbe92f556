// The record suites on PostgreSQL, and what only PostgreSQL can get wrong.
import assert from "node:assert/strict";
import { randomBytes, randomUUID } from "node:crypto";
import { describe, test } from "node:test";
import { allRecords, durabilitySuite } from "../suites/durability.ts";
import { recordsSuite } from "../suites/records.ts";
import { fullTickets } from "../suites/variant.ts";
import { runSql } from "../support/postgres.ts";
import { failedStart, languages, postgresData } from "../support/postgres-variants.ts";
import { assertRan, runOwnTests, specFile } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { found } from "../support/records.ts";
import { connect } from "../support/wire.ts";

const UPDATED = "notifications/resources/updated";
const idsOf = ({ items }) => items.map(({ id }) => id);

for (const { postgres: variant } of languages) {
  recordsSuite(variant);
  durabilitySuite(variant);

  describe(variant.name, () => {
    test("its own tests pass in schemas that they remove, and ask for their variable", async (t) => {
      const project = await variant.shared(fullTickets);
      const { MCP_DATABASE: url } = await variant.data(t);
      const contents = () =>
        runSql(url, "SELECT nspname, (SELECT count(*) FROM pg_tables) FROM pg_namespace");
      const before = await contents();
      assertRan(await runOwnTests(project, { MCP_TEST_DATABASE: `${url}?schema=public` }));
      const unset = await runOwnTests(project, { MCP_DATABASE: url });
      assert.notEqual(unset.status, 0);
      assert.match(unset.stdout + unset.stderr, /Set MCP_TEST_DATABASE to the URL/);
      assert.deepEqual(await contents(), before);
    });

    test("another program's table and a newer format are reported and left alone", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const env = await variant.data(t);
      const sql = (text) => runSql(env.MCP_DATABASE, text);
      await sql("CREATE TABLE comment AS SELECT 'mine' AS said");
      assert.match(await failedStart(t, launch, env), /"comment" that this server did not make/);
      assert.deepEqual(await sql("TABLE comment"), [{ said: "mine" }]);
      const tables = await sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
      assert.deepEqual(tables, [{ tablename: "comment" }]);

      const apart = { MCP_DATABASE: `${env.MCP_DATABASE}?options=-csearch_path%3Dours` };
      assert.match(await failedStart(t, launch, apart), /no schema/);
      await sql("CREATE SCHEMA ours");
      await (await connect(t, launch, { env: apart })).call("tickets_create", { title: "Apart" });
      await sql("UPDATE ours._mcp_format SET version = 99");
      assert.match(await failedStart(t, launch, apart), /newer version/);
    });

    test("a role that may not add extensions can still search", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const { MCP_DATABASE: url } = await variant.data(t);
      const role = `role_${randomUUID().replaceAll("-", "")}`;
      await runSql(
        url,
        `CREATE ROLE ${role} LOGIN PASSWORD 'p'; CREATE SCHEMA AUTHORIZATION ${role}`,
      );
      t.after(() => runSql(provided("MCP_TEST_DATABASE"), `DROP ROLE ${role}`));
      const { href } = Object.assign(new URL(url), { username: role, password: "p" });
      const wire = await connect(t, launch, { env: { MCP_DATABASE: href } });
      await wire.call("tickets_create", { title: "Straße" });
      assert.deepEqual(idsOf(await wire.call("tickets_search", { query: "STRASSE" })), [1]);
      assert.match(wire.stderr, /Search of ticket has no index/);
    });

    test("PostgreSQL's own names, long names and long filter values work", async (t) => {
      const [entity, long] = ["e".repeat(32), "f".repeat(47)];
      const text = { type: "text", filter: true };
      const list = { type: "list", filter: true, maxLength: 9000 };
      const spec = {
        name: "edges",
        entities: {
          line: {
            plural: "boxes",
            fields: { xmin: { type: "number", filter: true }, user: text },
          },
          [entity]: { plural: "longs", fields: { [`${long}a`]: text, [`${long}b`]: text, list } },
        },
      };
      const { launch } = await variant.create(["--spec", specFile(spec)]);
      const env = await variant.data(t);
      const wire = await connect(t, launch, { env });
      const box = await wire.call("boxes_create", { xmin: 0.1, user: "$1 ? %s" });
      assert.deepEqual([box.xmin, box.user], [0.1, "$1 ? %s"]);
      assert.deepEqual(await wire.call("boxes_list", { xmin: 0.1, user: box.user }), {
        items: [box],
      });

      const start = randomBytes(4000).toString("hex");
      const values = [`${start}1`, `${start}2`, start.slice(0, 200), 'NULL {"a",\\}'];
      for (const value of values) {
        await wire.call("longs_create", { [`${long}b`]: value, list: [value, `${start}3`] });
      }
      for (const [index, value] of values.entries()) {
        for (const field of [`${long}b`, "list"]) {
          assert.deepEqual(idsOf(await wire.call("longs_list", { [field]: value })), [index + 1]);
        }
      }
      const indexes = "SELECT 1 FROM pg_indexes WHERE tablename = $1 AND indexdef ~ 'left'";
      assert.equal((await runSql(env.MCP_DATABASE, indexes, [entity])).length, 2);
    });

    test("a create and a delete that race leave no orphan", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const env = await variant.data(t);
      const [one, other] = await Promise.all([0, 1].map(() => connect(t, launch, { env })));
      const attempt = (wire, name, args) => wire.result("tools/call", { name, arguments: args });
      for (let round = 0; round < 60; round++) {
        const { id } = await one.call("tickets_create", { title: "Contested" });
        const results = await Promise.all([
          attempt(one, "comments_create", { ticket_id: id, body: "Mine" }),
          attempt(other, "tickets_delete", { id }),
        ]);
        const refusals = results.filter(({ isError }) => isError);
        assert.equal(refusals.length, 1);
        assert.match(refusals[0].content[0].text, /would orphan|no ticket with id/);
      }
      const commented = (await allRecords(one, "comments_list")).map(({ ticket_id }) => ticket_id);
      assert.deepEqual(commented, idsOf({ items: await allRecords(one, "tickets_list") }));
    });

    test("among 50,000 records, a call reads only a few", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const env = await variant.data(t);
      const sql = (text) => runSql(env.MCP_DATABASE, text);
      const seed = await connect(t, launch, { env });
      await seed.call("tickets_create", { title: "Needle", assignee: "Al", labels: ["rare"] });
      await seed.end();
      // The label "old" and the assignee "old" are common, but only far from where a list starts.
      await sql(`INSERT INTO ticket (title, status, assignee, labels, _search)
          SELECT 'Hay', 'open', age, ARRAY[age], 'hay ' || n FROM generate_series(2, 50000) n,
          LATERAL (SELECT CASE WHEN n < 25000 THEN 'old' ELSE 'new' END AS age) aged ORDER BY n;
        INSERT INTO _mcp_list_items SELECT 'ticket', 'labels', labels[1], id FROM ticket WHERE id > 1`);
      await sql("VACUUM ANALYZE");
      // A connection reports its counts when it ends.
      const rowsRead = async () => {
        const others = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()";
        while ((await sql(others)).length > 1);
        const [{ sum }] = await sql(`SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables)
          + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes) AS sum`);
        return Number(sum);
      };
      const before = await rowsRead();
      const wire = await connect(t, launch, { env });
      const firstId = async (tool, args) => idsOf(await wire.call(tool, args))[0];
      assert.equal((await wire.call("tickets_get", { id: 7 })).id, 7);
      assert.equal(await firstId("tickets_list", {}), 50000);
      assert.equal(await firstId("tickets_list", { status: "open", cursor: "99" }), 98);
      assert.equal(await firstId("tickets_list", { assignee: "Al" }), 1);
      assert.equal(await firstId("tickets_list", { labels: "rare" }), 1);
      assert.equal(await firstId("tickets_list", { labels: "old" }), 24999);
      assert.equal(await firstId("tickets_list", { assignee: "old" }), 24999);
      assert.equal(await firstId("tickets_search", { query: "eedl" }), 1);
      await wire.call("tickets_create", { title: "More", labels: ["new"] });
      await wire.call("tickets_delete", { id: 7 });
      await wire.end();
      const read = (await rowsRead()) - before;
      assert.ok(read > 0 && read < 1000, `${read} rows were read`);
    });

    test("a migration indexes only what changed", async (t) => {
      const env = await variant.data(t);
      const sql = (text) => runSql(env.MCP_DATABASE, text);
      const start = async (more) => {
        const fields = { title: { type: "string", search: true }, note: { type: "text" }, ...more };
        const spec = { name: "things", entities: { thing: { fields } } };
        return connect(t, (await variant.create(["--spec", specFile(spec)])).launch, { env });
      };
      const first = await start({ tags: { type: "list" } });
      await first.call("things_create", { title: "Lamp", tags: ["x"] });
      await first.call("things_create", { title: "Desk", note: "Walnut" });
      // Indexing a record again would wipe out this mark.
      await sql("UPDATE thing SET _search = 'mark'");

      const wire = await start({
        note: { type: "text", search: true },
        tags: { type: "list", filter: true },
        done: { type: "boolean", filter: true, default: false },
        said: { type: "list", default: ["it's 100%s \\ $1"] },
      });
      assert.deepEqual(idsOf(await wire.call("things_search", { query: "mark" })), [1]);
      assert.deepEqual(idsOf(await wire.call("things_search", { query: "desk walnut" })), [2]);
      const { items } = await wire.call("things_list", { tags: "x", done: false });
      assert.deepEqual(
        items.map(({ id, said }) => [id, said]),
        [[1, ["it's 100%s \\ $1"]]],
      );
    });
  });
}

test("both languages share one store, also one whose layouts lack the newer keys", async (t) => {
  const env = await postgresData(t);
  const sql = (text) => runSql(env.MCP_DATABASE, text);
  const launches = [];
  for (const { postgres } of languages) launches.push((await postgres.shared(fullTickets)).launch);

  for (const [first, second] of [launches, launches.toReversed()]) {
    const writer = await connect(t, first, { env });
    const ticket = await writer.call("tickets_create", { title: "Straße", labels: ["shared"] });
    // A row's xmin changes when it is written again.
    const layouts = "SELECT xmin, layout FROM _mcp_layouts ORDER BY name";
    const before = await sql(layouts);

    const reader = await connect(t, second, { env });
    assert.deepEqual(await sql(layouts), before);
    assert.deepEqual((await found(reader, "tickets", "strasse"))[0], ticket);
    assert.deepEqual((await reader.call("tickets_list", { labels: "shared" })).items[0], ticket);
    await reader.result("resources/subscribe", { uri: `tickets://${ticket.id}` });
    await writer.call("tickets_update", { id: ticket.id, priority: "high" });
    await reader.notice(UPDATED);

    await sql("UPDATE _mcp_layouts SET layout = layout - 'required' - 'defaults'");
  }
});
