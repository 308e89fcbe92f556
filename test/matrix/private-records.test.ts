// Records with an `owner` do not exist for any other caller: in each language, on both databases.
import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchFolder } from "../support/cli.ts";
import { refused } from "../support/grow.ts";
import { bearer, modern, serveHttp } from "../support/http.ts";
import { startIssuer } from "../support/issuer.ts";
import { languages } from "../support/postgres-variants.ts";
import { specFile } from "../support/project.ts";
import { idsOf } from "../support/records.ts";
import { connect } from "../support/wire.ts";

const maker = { type: "string", fill: "caller" };
const memo = {
  owner: "maker",
  fields: {
    title: { type: "string", search: true, unique: true },
    maker,
    topic: { type: "ref", to: "topic", onDelete: "cascade" },
    pinned_to: { type: "ref", to: "topic" },
    follows: { type: "ref", to: "memo" },
  },
};
const topic = { fields: { name: { type: "string" } } };
const specOf = (entities) => specFile({ name: "memos", entities });
const http = ["--access", "full", "--transport", "http"];
const flags = ["--spec", specOf({ memo, topic }), ...http, "--auth", "oauth"];

test("a spec or a transport that would give private records away is refused", async () => {
  const cases = [
    [{ memo, topic }, /need --auth oauth/],
    [{ memo: { ...memo, owner: "title" }, topic }, /name a field that has fill: caller/],
    [{ memo, topic: { fields: { best: { type: "ref", to: "memo" } } } }, /an owner too/],
  ];
  for (const [entities, expected] of cases) {
    const args = ["a", "--spec", specOf(entities), ...http, "--dry-run"];
    assert.match(await refused(scratchFolder(), 2, ...args), expected);
  }
});

for (const variant of languages.flatMap(({ sqlite, postgres }) => [sqlite, postgres])) {
  describe(variant.name, () => {
    /** Ada calls over HTTP and has memo 1. The system's user calls on stdio and has memo 2. */
    async function open(t) {
      const project = await variant.shared(flags);
      const env = await variant.data(t);
      const issuer = await startIssuer(t);
      const server = await serveHttp(t, project, { ...issuer.env, ...env });
      const token = bearer(await issuer.sign({ sub: "ada" }));
      const asAda = async (name, args = {}) =>
        (await server.send(...modern("tools/call", { name, arguments: args }, token))).result;
      const wire = await connect(t, project.launch, { env });
      await asAda("topics_create", { name: "Pay" });
      await asAda("memos_create", { title: "Secret raise", topic: 1 });
      await wire.call("memos_create", { title: "Secret raise", topic: 1 });
      return { wire, asAda };
    }

    test("no read, write, reference or history reaches another's record", async (t) => {
      const { wire } = await open(t);
      const missing = (id) => `There is no memo with id ${id}. List them to find the right id.`;
      for (const [name, args] of [
        ["memos_get", {}],
        ["memos_update", { title: "Mine" }],
        ["memos_delete", {}],
      ]) {
        assert.equal(await wire.refusal(name, { id: 1, ...args }), missing(1));
      }
      assert.equal(await wire.refusal("memos_create", { follows: 1 }), `follows: ${missing(1)}`);
      assert.match(
        await wire.refusal("memos_create", { title: "Secret raise" }),
        /^memo 2 already/,
      );

      for (const [name, args] of [
        ["memos_list", {}],
        ["memos_list", { topic: 1 }],
        ["memos_search", { query: "secret" }],
        ["memos_search", { query: "ecre nowhere" }],
        ["memos_query", {}],
      ]) {
        assert.deepEqual(idsOf(await wire.call(name, args)), [2], name);
      }
      assert.deepEqual(await wire.call("memos_list", { maker: "ada" }), { items: [] });
      const makers = await wire.call("memos_query", { group_by: ["maker"] });
      assert.deepEqual(
        [makers.items, makers.total],
        [[{ maker: userInfo().username, count: 1 }], 1],
      );
      const spelt = await wire.call("memos_query", { where: { maker: { eq: "ADA" } } });
      assert.deepEqual(spelt, { items: [], total: 0 });

      await wire.error("resources/read", { uri: "memos://1" });
      const { resources } = await wire.result("resources/list");
      assert.deepEqual(
        resources.map(({ uri }) => uri).filter((uri) => uri.startsWith("memos")),
        ["memos://2"],
      );
      for (const value of ["", "secret"]) {
        const ref = { type: "ref/resource", uri: "memos://{id}" };
        const argument = { name: "id", value };
        const { completion } = await wire.result("completion/complete", { ref, argument });
        assert.deepEqual(completion.values, ["2"]);
      }

      const { items } = await wire.call("history_list");
      assert.deepEqual(
        items.map(({ records: [{ entity, id }] }) => `${entity} ${id}`),
        ["memo 2", "topic 1"],
      );
      assert.match(await wire.refusal("history_undo", { change: 2 }), /^There is no change 2/);
    });

    test("a shared record's delete names no private one, and its undo restores them", async (t) => {
      const { wire, asAda } = await open(t);
      await asAda("topics_create", {});
      await asAda("memos_update", { id: 1, pinned_to: 2 });
      const inUse = "Deleting topic 2 is not possible while it is in use.";
      assert.equal(await wire.refusal("topics_delete", { id: 2 }), inUse);

      const { also_deleted } = await wire.call("topics_delete", { id: 1 });
      assert.deepEqual(also_deleted, [{ entity: "memo", count: 1, ids: [2] }]);
      const [{ change, count }] = (await wire.call("history_list")).items;
      assert.equal(count, 2);
      assert.match((await asAda("history_undo", { change })).content[0].text, /Only its maker/);
      await asAda("memos_create", { title: "Secret raise" });
      assert.equal(
        await wire.refusal("history_undo", { change }),
        `Cannot undo change ${change}. One of its records was changed again. Nothing was changed.`,
      );
      await asAda("memos_delete", { id: 3 });
      assert.equal((await wire.call("history_undo", { change })).count, 2);
      assert.deepEqual(idsOf((await asAda("memos_list")).structuredContent), [1]);
    });

    test("a subscriber hears only of its own", async (t) => {
      const { wire, asAda } = await open(t);
      for (const uri of ["memos://1", "memos://2"])
        await wire.result("resources/subscribe", { uri });
      await sleep(500);
      const from = wire.messages.length;
      await asAda("memos_update", { id: 1, title: "Changed" });
      await asAda("memos_create", {});
      await sleep(600);
      assert.deepEqual(wire.messages.slice(from), []);

      await wire.call("memos_update", { id: 2, title: "Mine" });
      const { params } = await wire.notice("notifications/resources/updated", from);
      assert.equal(params.uri, "memos://2");
      await wire.notice("notifications/resources/list_changed", from);
    });
  });
}
