// The types and rules of fixtures/rules.yaml: in each language, on SQLite and on PostgreSQL.
import assert from "node:assert/strict";
import { userInfo } from "node:os";
import path from "node:path";
import { before, describe, test } from "node:test";
import { repository, run } from "../support/cli.ts";
import { editJson, grown } from "../support/grow.ts";
import { bearer, generators, modern, serveHttp } from "../support/http.ts";
import { startIssuer } from "../support/issuer.ts";
import { failedStart, languages } from "../support/postgres-variants.ts";
import { addFixtures, languageOf } from "../support/probes.ts";
import { assertRan, specFile, tool } from "../support/project.ts";
import { assertClean } from "../support/python.ts";
import { found, idsOf } from "../support/records.ts";
import { releasedWithStore, releasesWithStores } from "../support/released.ts";
import { connect } from "../support/wire.ts";

const [typescript, python] = languages;
const flagsOf = (spec) => ["--access", "full", "--spec", spec];
const strict = flagsOf(path.join(repository, "test", "fixtures", "rules.yaml"));

/** The same domain before it had rules, and under its earlier names. */
const loose = flagsOf(
  specFile(`
name: shop
entities:
  vendor:
    fields:
      title: { type: string, search: true, filter: true }
      email: { type: string }
  tag:
    fields:
      word: { type: string }
  item:
    fields:
      sku: { type: string, search: true }
      keywords: { type: list, filter: true, search: true }
      price: { type: number, filter: true }
      grams: { type: integer }
      supplier_id: { type: ref, to: vendor }
  stock:
    fields:
      item_id: { type: ref, to: item }
      shelf: { type: string }
`),
);

/** `other` opens the same store, in the other language. */
const implementations = [
  { own: typescript.sqlite, other: python.sqlite },
  { own: python.sqlite, other: typescript.sqlite },
  { own: typescript.postgres, other: python.postgres },
  { own: python.postgres, other: typescript.postgres },
];

const ownChecks = {
  typescript: {
    // Building it has checked its types.
    checks: async ({ dir }) =>
      assertRan(await tool("biome", ["check", "--error-on-warnings"], dir)),
    testArgs: ["--import", "tsx", "--test", "test/shop.test.ts"],
  },
  python: { checks: assertClean, testArgs: ["-m", "unittest", "tests.test_shop"] },
};

async function createAll(wire, plural, records) {
  for (const record of records) await wire.call(`${plural}_create`, record);
}

for (const { own, other } of implementations) {
  describe(own.name, () => {
    before(async () => addFixtures(await own.shared(strict), "transaction"));

    async function open(t, env, flags = strict, variant = own) {
      const { launch } = await variant.shared(flags);
      return connect(t, launch, { env: env ?? (await own.data(t)) });
    }

    test("the project passes its own checks and its domain's tests", async (t) => {
      const project = await own.shared(strict);
      const { checks, testArgs } = ownChecks[languageOf(project)];
      await checks(project);
      const env = { MCP_TEST_DATABASE: (await own.data(t)).MCP_DATABASE };
      assertRan(await run(project.test.command, testArgs, { cwd: project.dir, env }));
    });

    test("values are exact, checked, and the same to the other server", async (t) => {
      const env = await own.data(t);
      const wire = await open(t, env);
      await createAll(wire, "tags", [{}, {}]);
      const item = await wire.call("items_create", { sku: "A-1", grams: 7, tags: [2, 1] });
      assert.deepEqual(
        [item.price, item.grams, item.tags, item.added_by],
        ["1.50", "7", [2, 1], userInfo().username],
      );

      const prices = [
        ["9999999999999.99", "9999999999999.99"],
        [1.1, "1.10"],
        ["-0.00", "0.00"],
        ["-0.05", "-0.05"],
        ["007.2500", "7.25"],
      ];
      for (const [price, shown] of prices) {
        assert.equal((await wire.call("items_update", { id: 1, price })).price, shown);
      }
      const stored = await wire.call("items_get", { id: 1 });
      assert.deepEqual(await wire.call("items_update", { id: 1, price: 7.25 }), stored);

      const refusals = [
        [{ price: 0.1 + 0.2 }, /price must be a decimal with at most 13 digits before the point/],
        [{ price: 1e13 }, /price must be a decimal/],
        [{ price: "1.005" }, /price must match/],
        [{ price: "1,50" }, /price must match/],
        [{ price: "-5.01" }, /price must be at least -5/],
        [{ sku: "A-1\n" }, /sku must match/],
        [{ tags: [1, 3] }, /tags: There is no tag with id 3\./],
        [{ tags: [1, 1] }, /tags must not have the same item twice/],
        [{ added_by: "someone" }, /added_by is unknown/],
      ];
      for (const [change, expected] of refusals) {
        assert.match(await wire.refusal("items_update", { id: 1, ...change }), expected);
      }
      const supplier = { name: "Acme", email: "ada@example.com" };
      assert.match(await wire.refusal("suppliers_create", { ...supplier, email: "ada" }), /email/);
      assert.match(
        await wire.refusal("suppliers_create", { ...supplier, site: "ftp://a" }),
        /site/,
      );

      const second = await open(t, env, strict, other);
      for (const reader of [wire, second]) {
        for (const filter of [{ price: 7.25 }, { price: "7.250" }, { tags: 2 }]) {
          assert.deepEqual(await reader.call("items_list", filter), { items: [stored] });
        }
        assert.deepEqual(await reader.call("items_list", { price: 725 }), { items: [] });
      }
    });

    test("tools follow the entity's list, and say what a delete takes along", async (t) => {
      const { tools } = await (await open(t)).result("tools/list");
      const byName = Object.fromEntries(tools.map((tool) => [tool.name, tool]));
      const ofTags = Object.keys(byName).filter((name) => name.startsWith("tags_"));
      assert.deepEqual(ofTags.sort(), ["tags_create", "tags_delete", "tags_get"]);
      assert.ok(!byName.suppliers_create_many);
      assert.equal(
        byName.items_delete.description,
        "Delete one item. Use it only when asked to. Warning: also deletes every item or stock that belongs to it. Refused while any order still refers to it.",
      );

      const theirs = await (await open(t, undefined, strict, other)).result("tools/list");
      for (const tool of theirs.tools.filter(({ name }) => name !== "receive")) {
        assert.deepEqual(byName[tool.name], tool);
      }
    });

    test("a unique value has one holder, also when two processes race", async (t) => {
      const env = await own.data(t);
      const wire = await open(t, env);
      const rival = await open(t, env, strict, other);
      for (let number = 1; number <= 10; number++) {
        const call = { name: "items_create", arguments: { sku: `A-${number}` } };
        const results = await Promise.all([wire, rival].map((w) => w.result("tools/call", call)));
        const [won, lost] = results[0].isError ? results.toReversed() : results;
        assert.equal(
          lost.content[0].text,
          `item ${won.structuredContent.id} already has this sku. Change that item, or use another value.`,
        );
      }
      assert.match(await wire.refusal("items_update", { id: 2, sku: "A-1" }), /^item 1 already/);

      await wire.call("suppliers_create", { name: "One", email: "ada@example.com" });
      const twin = { name: "Two", email: "ADA@example.com" };
      assert.match(
        await wire.refusal("suppliers_create", twin),
        /^supplier 1 already has this email/,
      );
      await wire.call("suppliers_update", { id: 1, email: twin.email });

      const top = { item_id: 1, shelf: "top" };
      await createAll(wire, "stocks", [
        top,
        { ...top, item_id: 2 },
        { item_id: 1 },
        { item_id: 1 },
      ]);
      assert.match(
        await wire.refusal("stocks_update", { id: 2, item_id: 1 }),
        /^stock 1 already has this item_id and shelf\./,
      );
    });

    test("create_many and an owner's transaction store all or nothing", async (t) => {
      const wire = await open(t);
      const many = (...skus) => ({ items: skus.map((sku) => ({ sku })) });
      assert.deepEqual(await wire.call("items_create_many", many("A-1", "A-2")), { ids: [1, 2] });
      assert.equal(
        await wire.refusal("items_create_many", many("B-1", "A-2")),
        "items[1]: item 2 already has this sku. Change that item, or use another value. Nothing was stored.",
      );
      assert.equal(
        await wire.refusal("items_create_many", many("B-1", "B-2", "B-1")),
        "items[2]: items[0] has the same sku. Nothing was stored.",
      );
      const clashing = { sku: "C-1", shelves: ["a", "a", "b"] };
      assert.match(await wire.refusal("receive", clashing), /already has this item_id and shelf/);
      assert.match(await wire.refusal("receive", { sku: "c", shelves: [] }), /^sku must match/);
      assert.deepEqual(idsOf(await wire.call("items_list")), [2, 1]);
      assert.deepEqual(await wire.call("stocks_list"), { items: [] });

      const received = await wire.call("receive", { sku: "C-1", shelves: ["a", "b"] });
      assert.deepEqual(received, { places: 2 });
      const mine = await wire.call("items_list", { added_by: userInfo().username });
      assert.deepEqual(
        mine.items.map(({ sku, price }) => `${sku} ${price}`),
        ["C-1 2.50", "A-2 1.50", "A-1 1.50"],
      );
    });

    test("a delete cascades, clears or is refused, and says which records it reached", async (t) => {
      const wire = await open(t);
      await wire.call("suppliers_create", { name: "Acme", email: "ada@example.com" });
      await createAll(wire, "tags", [{}, {}]);
      await createAll(wire, "items", [
        { sku: "A-1", supplier_id: 1, tags: [1, 2] },
        { sku: "A-2", part_of: 1, tags: [1] },
        { sku: "A-3", part_of: 2 },
        { sku: "B-4", tags: [2] },
      ]);
      await wire.call("items_update", { id: 1, part_of: 3 });
      await createAll(wire, "stocks", [{ item_id: 3 }, { item_id: 4 }, { item_id: 1 }]);
      await wire.call("orders_create", { stocks: [2, 1] });

      assert.deepEqual(await wire.call("tags_delete", { id: 1 }), {
        id: 1,
        deleted: true,
        cleared: [{ entity: "item", field: "tags", count: 2, ids: [1, 2] }],
      });
      assert.equal((await wire.call("suppliers_delete", { id: 1 })).cleared[0].count, 1);
      const first = await wire.call("items_get", { id: 1 });
      assert.deepEqual([first.tags, first.supplier_id], [[2], undefined]);

      assert.match(
        await wire.refusal("items_delete", { id: 1 }),
        /^Deleting item 1 would orphan 1 in orders by stocks \(ids 1\)\./,
      );
      assert.deepEqual(idsOf(await wire.call("stocks_list")), [3, 2, 1]);

      await wire.call("orders_update", { id: 1, stocks: [2] });
      await wire.result("resources/subscribe", { uri: "stocks://1" });
      assert.deepEqual(await wire.call("items_delete", { id: 1 }), {
        id: 1,
        deleted: true,
        also_deleted: [
          { entity: "item", count: 2, ids: [2, 3] },
          { entity: "stock", count: 2, ids: [1, 3] },
        ],
      });
      assert.equal((await wire.notice("notifications/resources/updated")).params.uri, "stocks://1");
      assert.deepEqual(idsOf(await wire.call("items_list", { tags: 2 })), [4]);
      assert.deepEqual(idsOf(await wire.call("items_search", { query: "A-" })), []);
    });

    test("new rules wait until old data obeys them, and data follows new names", async (t) => {
      const env = await own.data(t);
      const old = await open(t, env, loose, other);
      await createAll(old, "vendors", [
        { title: "Acme", email: "ada@example.com" },
        { title: "Bolt", email: "none" },
        { title: "Gone" },
      ]);
      await old.call("vendors_delete", { id: 3 });
      await createAll(old, "items", [
        { sku: "A-1", price: 19.99, grams: 250, keywords: ["steel"], supplier_id: 2 },
        { sku: "A-2", price: 0.125 },
      ]);
      await createAll(old, "stocks", Array(12).fill({ item_id: 1, shelf: "top" }));

      const { launch } = await own.shared(strict);
      async function assertStops(reason) {
        const said = await failedStart(t, launch, env);
        assert.ok(said.includes(`Cannot change ${reason}. Nothing was changed.`), said);
      }
      // The older server can go on only because each attempt left the old names in place.
      await assertStops("supplier.email: records break its new rule (ids 2)");
      await old.call("vendors_update", { id: 2, email: "bo@example.com" });
      await assertStops("item.price: records hold values that do not fit decimal(2) (ids 2)");
      await old.call("items_update", { id: 2, price: 0.1 });
      await assertStops(
        "stock.item_id and shelf: records share a value (ids 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 2 more)",
      );
      for (let id = 2; id <= 12; id++) await old.call("stocks_delete", { id });

      for (const variant of [own, other]) {
        const wire = await open(t, env, strict, variant);
        const { items } = await wire.call("items_list", { labels: "steel", price: "19.99" });
        assert.deepEqual(
          items.map(({ grams, labels, supplier_id }) => [grams, labels, supplier_id]),
          [["250", ["steel"], 2]],
        );
        assert.deepEqual(idsOf(await wire.call("items_search", { query: "steel" })), [1]);
        assert.deepEqual(idsOf(await wire.call("suppliers_list", { name: "Bolt" })), [2]);
        assert.deepEqual(idsOf(await wire.call("suppliers_search", { query: "acme" })), [1]);
      }
      const wire = await open(t, env);
      assert.equal((await wire.call("suppliers_create", { name: "C", email: "c@c.org" })).id, 4);

      // A server whose spec lacks the rules is held to them all the same.
      assert.match(
        await old.refusal("stocks_create", { item_id: 1, shelf: "top" }),
        /unique|already has/i,
      );
      assert.match(await old.refusal("tags_create", { word: "No 1" }), /newer version.*tag\.word/);
      // Nor can it store anything under an old name.
      assert.match(await old.refusal("vendors_create", { title: "Late" }), /vendor/);
      assert.match(await old.refusal("items_get", { id: 1 }), /newer version.*item\.keywords/);
      assert.match(await old.refusal("items_create", { keywords: ["late"] }), /newer|keywords/);
      assert.deepEqual(idsOf(await wire.call("items_list")), [2, 1]);
    });

    test("a rule can be removed again, and a rename never chooses between two sets of data", async (t) => {
      const env = await own.data(t);
      const first = await open(t, env);
      await first.call("suppliers_create", { name: "Acme", email: "ada@example.com" });
      await first.end();

      const old = await open(t, env, loose, other);
      await old.call("items_create", { sku: "A-1", keywords: ["steel"] });
      await old.call("items_create", { sku: "A-1" });
      await old.call("items_delete", { id: 2 });
      await old.call("vendors_create", { title: "Bolt" });
      const { launch } = await own.shared(strict);
      assert.match(await failedStart(t, launch, env), /rename vendor to supplier: both hold data/);

      await old.call("vendors_delete", { id: 1 });
      const wire = await open(t, env);
      assert.equal((await wire.call("suppliers_get", { id: 1 })).name, "Acme");
      assert.deepEqual(idsOf(await wire.call("items_list", { labels: "steel" })), [1]);
    });
  });
}

for (const [from, to] of [
  [python, typescript],
  [typescript, python],
]) {
  test(`copy-store carries values and rules from ${from.name} to ${to.name}`, async (t) => {
    const file = await from.sqlite.data(t);
    const source = await connect(t, (await from.sqlite.shared(strict)).launch, { env: file });
    await source.call("suppliers_create", { name: "A", email: "a@a.org", site: "https://a.org" });
    await createAll(source, "tags", [{ word: "new" }, {}]);
    await createAll(source, "items", [
      { sku: "A-1", price: "9999999999999.99", grams: 7, supplier_id: 1, tags: [2, 1] },
      { sku: "A-2", price: -0.05, part_of: 1, tags: [] },
    ]);

    const env = await to.postgres.data(t);
    const project = await to.postgres.shared(strict);
    const [command, ...args] = to.copyStore(project);
    assertRan(await run(command, [...args, file.MCP_DATABASE], { cwd: project.dir, env }));

    const copy = await connect(t, project.launch, { env });
    for (const call of [["suppliers_list"], ["items_list"], ["items_list", { tags: 2 }]]) {
      assert.deepEqual(await copy.call(...call), await source.call(...call));
    }
    const twin = { name: "B", email: "A@a.org" };
    assert.match(await copy.refusal("suppliers_create", twin), /^supplier 1 already has/);
    for (const name of ["tags_delete", "items_delete"]) {
      assert.deepEqual(await copy.call(name, { id: 1 }), await source.call(name, { id: 1 }));
    }
  });
}

for (const release of releasesWithStores) {
  test(`${release}: its store takes new names and rules`, async (t) => {
    const { dir, ticket, comment, deletedId } = releasedWithStore(release);
    editJson(dir, "mcp-server.json", ({ spec }) => {
      const { title, labels, ...kept } = spec.entities.ticket.fields;
      const fields = {
        ...kept,
        summary: { ...title, renamedFrom: "title", unique: true, pattern: "^\\S" },
        tags: { ...labels, renamedFrom: "labels" },
        cost: { type: "decimal", default: 0 },
      };
      spec.entities = { issue: { renamedFrom: "ticket", fields }, comment: spec.entities.comment };
      Object.assign(spec.entities.comment.fields.ticket_id, { to: "issue", onDelete: "cascade" });
      delete spec.prompts;
    });

    const wire = await connect(t, (await grown(dir, "update", "--force")).launch);
    const { title: summary, labels: tags, ...kept } = ticket;
    const page = { items: [{ ...kept, summary, tags, cost: "0.00" }] };
    assert.deepEqual(await found(wire, "issues", "printer"), page.items);
    assert.deepEqual(await wire.call("issues_list", { tags: "office", status: "open" }), page);
    assert.match(await wire.refusal("issues_create", { summary }), /^issue 1 already has/);
    assert.equal((await wire.call("issues_create", { summary: "New" })).id, deletedId + 1);
    const { also_deleted } = await wire.call("issues_delete", { id: ticket.id });
    assert.deepEqual(also_deleted, [{ entity: "comment", count: 1, ids: [comment.id] }]);
  });
}

const votes = specFile(`
name: votes
entities:
  vote:
    tools: [list, create, create_many, update]
    unique: [[topic, voter]]
    fields:
      topic: { type: string, required: true }
      voter: { type: string, fill: caller, filter: true }
`);

for (const [language, generate] of Object.entries(generators)) {
  test(`${language}: fill takes each OAuth user's own id, and no other`, async (t) => {
    const project = await generate(["--spec", votes, "--transport", "http", "--auth", "oauth"]);
    const issuer = await startIssuer(t);
    const server = await serveHttp(t, project, issuer.env);
    const callAs = async (sub, name, args) => {
      const user = bearer(await issuer.sign({ sub }));
      return (await server.send(...modern("tools/call", { name, arguments: args }, user))).result;
    };

    await Promise.all(
      ["ada", "bob"].flatMap((sub) => [
        callAs(sub, "votes_create", { topic: "tea" }),
        callAs(sub, "votes_create_many", { items: [{ topic: `${sub} 1` }, { topic: `${sub} 2` }] }),
      ]),
    );
    for (const voter of ["ada", "bob"]) {
      const { items } = (await callAs("ada", "votes_list", { voter })).structuredContent;
      assert.deepEqual(items.map(({ topic }) => topic).sort(), [`${voter} 1`, `${voter} 2`, "tea"]);
    }

    const { id } = (await callAs("ada", "votes_create", { topic: "milk" })).structuredContent;
    const changed = await callAs("bob", "votes_update", { id, topic: "cream" });
    assert.equal(changed.structuredContent.voter, "ada");
    const refusals = [
      ["votes_create", { topic: "tea" }, /^vote \d already has this topic and voter/],
      ["votes_create", { topic: "rum", voter: "ada" }, /voter/],
      ["votes_update", { id, clear: ["voter"] }, /clear/],
    ];
    for (const [name, args, expected] of refusals) {
      const { isError, content } = await callAs("bob", name, args);
      assert.ok(isError, name);
      assert.match(content[0].text, expected);
    }
  });
}
