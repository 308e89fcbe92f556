// No acknowledged write is lost: not to a crash, to other processes, or to a change of spec.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { specFile } from "../support/project.ts";
import { found } from "../support/records.ts";
import { connect, launchServer } from "../support/wire.ts";
import { fullTickets } from "./variant.ts";

export async function allRecords(wire, tool) {
  const records = [];
  for (let cursor = ""; cursor !== undefined; ) {
    const page = await wire.call(tool, { limit: 50, cursor });
    records.push(...page.items);
    cursor = page.nextCursor;
  }
  return records;
}

const createMany = (wire, count, prefix = "") =>
  Promise.all(
    Array.from({ length: count }, (_, index) =>
      wire.call("tickets_create", { title: `${prefix}${index}` }),
    ),
  );

const fields = {
  title: { type: "string", required: true, search: true },
  body: { type: "text" },
  size: { type: "integer" },
  kind: { type: "enum", values: ["a", "b"] },
  tags: { type: "list" },
  unused: { type: "integer", filter: true },
  mood: { type: "enum", values: ["calm", "stale"] },
};

export function durabilitySuite(variant) {
  describe(`durability: ${variant.name}`, () => {
    test("200 creates sent at once all survive kill -9", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const env = await variant.data(t);
      const wire = await connect(t, launch, { env });
      const created = await createMany(wire, 200);
      await wire.kill();
      const stored = await allRecords(await connect(t, launch, { env }), "tickets_list");
      assert.deepEqual(
        stored,
        created.sort((a, b) => b.id - a.id),
      );
    });

    test("4 processes started at once on a new store keep 100 creates each", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const env = await variant.data(t);
      const wires = await Promise.all([0, 1, 2, 3].map(() => connect(t, launch, { env })));
      await Promise.all(wires.map((wire, index) => createMany(wire, 100, `${index}:`)));
      const stored = await allRecords(wires[0], "tickets_list");
      assert.equal(new Set(stored.map(({ id }) => id)).size, 400);
      assert.equal(new Set(stored.map(({ title }) => title)).size, 400);
    });

    test("updates sent without waiting apply in the order sent", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const wire = await connect(t, launch, { env: await variant.data(t) });
      const { id } = await wire.call("tickets_create", { title: "First" });
      const updates = Array.from({ length: 100 }, (_, index) =>
        wire.call("tickets_update", { id, title: `Title ${index}` }),
      );
      const times = (await Promise.all(updates)).map(({ updated_at }) => updated_at);
      assert.deepEqual(times, times.toSorted());
      assert.equal((await wire.call("tickets_get", { id })).title, "Title 99");
    });

    test("the store follows a changed spec, or refuses it and stays as it was", async (t) => {
      const env = await variant.data(t);
      const version = async (changes, more = {}) => {
        const spec = {
          name: "things",
          entities: { thing: { fields: { ...fields, ...changes } }, ...more },
        };
        return (await variant.create(["--spec", specFile(spec), "--access", "full"])).launch;
      };
      const first = await version({});
      const old = await connect(t, first, { env });
      const record = await old.call("things_create", {
        title: "Lamp",
        body: "Brass shade",
        size: 3,
        kind: "b",
        tags: ["x"],
      });

      const grown = await version(
        {
          body: { type: "text", search: true, maxLength: 5 },
          size: { type: "number" },
          kind: undefined,
          tags: { type: "list", filter: true },
          mood: { type: "enum", values: ["calm", "fresh"] },
          owner: { type: "string", required: true, search: true, default: "O'Hara" },
          state: {
            type: "enum",
            values: ["new", "old"],
            filter: true,
            transitions: { new: ["old"] },
          },
        },
        { remark: { fields: { thing_id: { type: "ref", to: "thing" } } } },
      );
      const [wire] = await Promise.all([0, 1, 2].map(() => connect(t, grown, { env })));
      const { kind: _removed, ...kept } = record;
      const expected = { items: [{ ...kept, owner: "O'Hara", state: "new" }] };
      assert.deepEqual(await found(wire, "things", "lamp brass"), expected.items);
      assert.deepEqual(await wire.call("things_list", { tags: "x", state: "new" }), expected);
      await wire.call("remarks_create", { thing_id: 1 });
      await wire.call("things_update", { id: 1, owner: "Grace" });
      assert.equal(
        (await wire.call("things_create", { title: "Desk", owner: "Al", size: 0.5 })).size,
        0.5,
      );

      // A host may still run the old version.
      await old.call("things_update", { id: 1, title: "Lantern" });
      assert.equal((await found(wire, "things", "lantern grace")).length, 1);
      // Its rows are right, or it refuses and says to restart.
      const { id } = await old.call("things_create", { title: "Stool" });
      const stool = await wire.call("things_get", { id });
      assert.deepEqual([stool.owner, stool.state], ["O'Hara", "new"]);
      const stale = [
        ["things_create", { title: "Rug", mood: "stale" }, /thing\.mood\. Restart/],
        ["things_update", { id: 1, mood: "stale" }, /thing\.mood\. Restart/],
        ["things_delete", { id: 1 }, /remark\.thing_id\. Restart/],
        ["things_get", { id: 2 }, /thing 2 holds a size .* restart/],
        ["things_get", { id }, /holds a mood .* restart/],
      ];
      await wire.call("things_update", { id, mood: "fresh" });
      for (const [tool, args, reason] of stale) assert.match(await old.refusal(tool, args), reason);
      await wire.call("things_update", { id, clear: ["mood"] });

      const unsafe = [
        [
          { size: { type: "number" }, title: { type: "integer" } },
          /thing\.title.*string, not integer/,
        ],
        [{ size: { type: "number" }, kind: { type: "enum", values: ["a"] } }, /thing\.kind.*"b"/],
      ];
      for (const [changes, reason] of unsafe) {
        const refused = launchServer(t, await version(changes), { env });
        assert.equal(await refused.exited, 1);
        assert.match(refused.stderr, reason);
        assert.doesNotMatch(refused.stderr, /^\s+at |Traceback/m);
      }
      assert.equal((await wire.call("things_search", { query: "grace" })).items.length, 1);

      const shrunk = { size: { type: "number" }, maker: { type: "string", required: true } };
      const back = await connect(t, await version(shrunk), { env });
      assert.equal((await back.call("things_get", { id: 1 })).kind, "b");
      assert.deepEqual(await back.call("things_search", { query: "brass" }), { items: [] });
      assert.match(await old.refusal("things_create", { title: "Rug" }), /thing\.maker\. Restart/);

      const retyped = await version({ ...shrunk, unused: { type: "string", filter: true } });
      await (await connect(t, retyped, { env })).call("things_update", { id: 1, unused: "no" });
      assert.match(await old.refusal("things_get", { id: 1 }), /thing\.unused\. Restart/);
    });
  });
}
