// The query tool, against a plain model in memory and at its limits.
import assert from "node:assert/strict";
import path from "node:path";
import { before, describe, test } from "node:test";
import fc from "fast-check";
import { repository } from "../support/cli.ts";
import { addFixtures } from "../support/probes.ts";
import { answerOf, withDerived } from "../support/query-model.ts";
import { anyQuery, anyRecord, TAGS } from "../support/query-samples.ts";
import { connect } from "../support/wire.ts";

const spec = path.join(repository, "test", "fixtures", "query.yaml");
export const queryFlags = ["--access", "full", "--spec", spec];

const MAX_RESULT_LENGTH = 40_000;
const idsOf = ({ items }) => items.map(({ id }) => id);

async function allPages(wire, query) {
  const pages = [await wire.call("things_query", query)];
  while (pages.at(-1).nextCursor) {
    assert.ok(pages.length < 100, "The pages do not end");
    pages.push(await wire.call("things_query", { ...query, cursor: pages.at(-1).nextCursor }));
  }
  for (const page of pages) assert.ok(JSON.stringify(page).length < MAX_RESULT_LENGTH);
  return pages;
}

export function querySuite(variant, { seed, numRuns }) {
  describe(`queries: ${variant.name}`, () => {
    before(async () => addFixtures(await variant.shared(queryFlags), "query"));

    async function open(t, things) {
      const { launch } = await variant.shared(queryFlags);
      const wire = await connect(t, launch, { env: await variant.data(t) });
      const tags = [];
      for (const tag of TAGS) tags.push(await wire.call("tags_create", tag));
      const records = [];
      for (const thing of things) {
        records.push(withDerived(await wire.call("things_create", thing), tags));
      }
      return { wire, records, ask: (query) => wire.call("things_query", query) };
    }

    test("all pages together are what the model answers", async (t) => {
      const { wire, records } = await open(t, fc.sample(anyRecord, { seed, numRuns: 40 }));
      const agrees = fc.asyncProperty(anyQuery(records), async (query) => {
        const expected = answerOf(records, query);
        const pages = await allPages(wire, query);
        const items = pages.flatMap((page) => page.items);
        assert.deepEqual(items, expected.items);
        for (const page of pages) {
          assert.equal(page.total, expected.total);
          assert.equal(page.groups, expected.groups);
          assert.ok(page.items.length <= (query.limit ?? 50));
          assert.ok(page.items.length > 0 || pages.length === 1);
        }
      });
      await fc.assert(agrees, { seed, numRuns });
    });

    test("everyday answers", async (t) => {
      const { wire, ask } = await open(t, [
        { title: "Lamp", size: "large", count: 2, price: "0.10", seen: "2027-01-01T23:59:59.9Z" },
        { title: "Desk", size: "small", count: 2, price: 12.4, seen: "2027-01-02T00:30:00+01:00" },
        { title: "Sofa", size: "small", price: "0.05", seen: "2027-01-02T00:00:00Z" },
        { title: "Rug", labels: ["a"] },
      ]);

      await t.test("groups are in the order of the enum, with the absent value last", async () => {
        assert.deepEqual(await ask({ group_by: ["size"], sum: ["price"], avg: ["price"] }), {
          items: [
            { size: "small", count: 2, sum_price: "12.45", avg_price: "6.23" },
            { size: "large", count: 1, sum_price: "0.10", avg_price: "0.10" },
            { count: 1, sum_price: "0.00" },
          ],
          total: 4,
          groups: 3,
        });
      });

      await t.test("a field called count keeps its name in a group", async () => {
        const { items } = await ask({ group_by: ["count"], where: { count: { eq: "2" } } });
        assert.deepEqual(items, [{ count: 2, _count: 2 }]);
      });

      await t.test("a date that bounds a datetime is that whole day in UTC", async () => {
        const seen = async (bounds) => idsOf(await ask({ where: { seen: bounds } }));
        assert.deepEqual(await seen({ gte: "2027-01-01", lte: "2027-01-01" }), [2, 1]);
        assert.deepEqual(await seen({ gt: "2027-01-01" }), [3]);
        assert.deepEqual(await seen({ lt: "2027-01-01" }), []);
      });

      await t.test("the owner's tool asks through the table", async () => {
        assert.deepEqual(await wire.call("dearest"), { title: "Desk", all: "12.55" });
      });

      await t.test("a refusal says what is allowed", async () => {
        const refusals = [
          [{ where: { titel: { eq: "x" } } }, /where cannot take "titel". Use one of: id, title,/],
          [{ where: { ["__proto__"]: { eq: "x" } } }, /where cannot take "__proto__"/],
          [{ where: { title: "Lamp" } }, /title must be an object with any of: eq, ne, in, lt,/],
          [
            { where: { title: { has: "L" } } },
            /any of: eq, ne, in, lt, lte, gt, gte, contains, empty\.$/,
          ],
          [{ where: { done: { lt: true } } }, /any of: eq, ne, in, empty\.$/],
          [{ where: { labels: { eq: "a" } } }, /any of: has, empty\.$/],
          [{ where: { title: { eq: null } } }, /title.eq cannot be null.*"empty": true/],
          [{ where: { title: { eq: "\0" } } }, /title.eq must be text/],
          [{ where: { size: { in: ["tiny"] } } }, /size.in\[0\] must be one of: small, /],
          [{ where: { due: { lt: "soon" } } }, /due.lt must be a date such as/],
          [{ where: { seen: { eq: "2027-01-01" } } }, /seen.eq must be a date-time such as/],
          [{ where: { price: { gt: "1.005" } } }, /price must be a decimal with .* 2 after it/],
          [{ where: { id: { in: Array(101).fill(1) } } }, /at most 100 items/],
          [{ sort: ["-labels"] }, /sort cannot take "labels". Use one of: id, title,/],
          [{ fields: ["nothing"] }, /fields cannot take "nothing"/],
          [{ sum: ["title"] }, /Use one of: count, weight, price, sum_price, limit, total\.$/],
          [{ max: ["done"] }, /max cannot take "done"/],
          [{ group_by: ["size"], sort: ["title"] }, /Use one of: size, count\.$/],
          [{ group_by: ["size"], fields: ["title"] }, /fields is for records/],
          [{ group_by: ["labels", "tags"] }, /only one list/],
          [{ any: [{}, { size: { contains: "a" } }] }, /any\[1\].size must be an object with/],
          [{ sort: ["tags.word"] }, /sort cannot take "tags.". Use one of: tag_id\.\.$/],
          [{ max: ["tag_id.wrd"] }, /Use one of: tag_id.id, tag_id.word, /],
          [{ group_by: ["due:hour"] }, /Use one of: due:year, due:quarter, due:month, /],
          [{ group_by: ["title:year"] }, /period of title, which is no date/],
          [{ where: { "due:month": { eq: "2027-1" } } }, /must be a period such as "2030-01"/],
          [{ sum: ["price*title"] }, /sum cannot take "title"/],
        ];
        for (const [query, message] of refusals) {
          assert.match(await wire.refusal("things_query", query), message);
        }
        assert.match(await wire.refusal("tags_query", { sum: ["id"] }), /No field has a type/);
        assert.match(await wire.refusal("tags_query", { query: "x" }), /query/);
      });

      await t.test("the largest query is answered", async () => {
        const seen = { in: Array(100).fill("2027-01-02T00:00:00Z") };
        const group_by = ["seen", "created_at", "size", "labels", "title"];
        const sort = ["min_seen", "-max_seen", "avg_price", "-avg_weight", "count"];
        const query = { group_by, sort, min: ["seen"], max: ["seen"], avg: ["price", "weight"] };
        assert.equal((await allPages(wire, { ...query, limit: 1 })).length, 4);
        assert.equal((await ask({ ...query, where: { seen } })).total, 1);
      });

      await t.test("a cursor serves only its own query", async () => {
        const query = { where: { id: { gt: 0, lt: 9 }, title: { ne: "x" } }, sort: ["size"] };
        const { nextCursor: cursor } = await ask({ ...query, limit: 1 });
        const reordered = { title: { ne: "x" }, id: { lt: 9, gt: 0 } };
        const rest = await ask({ ...query, where: reordered, fields: ["title"], cursor });
        assert.deepEqual(idsOf(rest), [2, 1, 4]);

        const others = [
          ...[{ sort: ["-size"] }, { where: {} }, { query: "a" }, { group_by: ["size"] }],
          ...["3", cursor.slice(0, -2), `${cursor.slice(0, 12)}2`, "é".repeat(20)].map(
            (cursor) => ({ cursor }),
          ),
        ];
        for (const other of others) {
          const text = await wire.refusal("things_query", { ...query, cursor, ...other });
          assert.match(text, /Unknown cursor/);
        }
      });

      await t.test("writes between two pages shift nothing", async () => {
        const first = await ask({ sort: ["title"], limit: 2 });
        assert.deepEqual(idsOf(first), [2, 1]);
        await wire.call("things_delete", { id: 1 });
        await wire.call("things_delete", { id: 2 });
        await wire.call("things_create", { title: "Bed" });
        assert.deepEqual(idsOf(await ask({ sort: ["title"], cursor: first.nextCursor })), [4, 3]);
      });
    });

    test("revenue by month and a field of another record is one call", async (t) => {
      const { wire, ask } = await open(t, [
        { title: "zebra", due: "2027-01-31", price: "19.99", count: 3, tag_id: 1 },
        { title: "Öl", due: "2027-01-01", price: "0.10", count: 3, tag_id: 1, weight: 0.5 },
        { title: "apple", due: "2027-02-01", price: "5.00", count: 1, tag_id: 10 },
        { title: "Pear", count: 2 ** 40 },
      ]);
      const group_by = ["due:month", "tag_id.word"];
      assert.deepEqual(await ask({ group_by, sum: ["price*count"], sort: ["-sum_price*count"] }), {
        items: [
          { "due:month": "2027-01", "tag_id.word": "Émile", count: 2, "sum_price*count": "60.27" },
          { "due:month": "2027-02", "tag_id.word": "Zoe", count: 1, "sum_price*count": "5.00" },
          { count: 1, "sum_price*count": "0.00" },
        ],
        total: 4,
        groups: 3,
      });
      const where = { "due:year": { eq: 2027 } };
      assert.deepEqual((await ask({ where, sum: ["price * price", "weight*price"] })).items, [
        { count: 3, "sum_price*price": "424.6101", "sum_weight*price": 0.05 },
      ]);
      assert.match(await wire.refusal("things_query", { sum: ["count*count"] }), /too large/);
      assert.deepEqual(idsOf(await ask({ sort: ["title"] })), [3, 2, 4, 1]);

      assert.deepEqual(await ask({ where: { title: { eq: "pear" } } }), {
        items: [],
        total: 0,
        note: 'eq and in need the exact spelling. title is stored as "Pear".',
      });
      const { note } = await ask({ any: [{ "tag_id.word": { in: ["EMILE", "Ann"] } }] });
      assert.match(note, /tag_id.word is stored as "Émile"\.$/);
      assert.equal((await ask({ where: { ...where, title: { eq: "pear" } } })).note, undefined);
    });

    test("long values and large sums", async (t) => {
      const things = ["a", "b", "c"].map((end) => ({
        notes: "x".repeat(50_000) + end,
        weight: 1e308,
      }));
      const { wire, ask } = await open(t, things);

      const records = await allPages(wire, { sort: ["notes"] });
      assert.deepEqual(records.map(idsOf), [[1], [2], [3]]);
      assert.match(records[0].items[0].notes, /\[cut: read things:\/\/1 for the whole\]$/);
      const groups = await allPages(wire, { group_by: ["notes"], limit: 2 });
      assert.deepEqual(
        groups.map(({ items }) => items.length),
        [2, 1],
      );
      assert.match(groups[0].items[0].notes, /\[cut: get one of the group's records/);

      await wire.call("things_delete", { id: 1 });
      const stale = { sort: ["notes"], cursor: records[0].nextCursor };
      assert.match(await wire.refusal("things_query", stale), /start again/);

      assert.match(await wire.refusal("things_query", { sum: ["weight"] }), /sum is too large/);
      assert.equal(
        (await ask({ sum: ["weight"], where: { id: { eq: 2 } } })).items[0].sum_weight,
        1e308,
      );
    });
  });
}
