// The history of records and its undo: in each language, on SQLite and on PostgreSQL.
import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { before, describe, test } from "node:test";
import fc from "fast-check";
import { allRecords } from "../suites/durability.ts";
import { cli } from "../support/cli.ts";
import { failedStart, languages } from "../support/postgres-variants.ts";
import { addFixtures } from "../support/probes.ts";
import { assertRan, specFile } from "../support/project.ts";
import { agreed, CAN_ASK, idsOf, inStore } from "../support/records.ts";
import { connect } from "../support/wire.ts";

const project = {
  code: { type: "string", unique: true, search: true },
  notes: { type: "text", search: true },
  cost: { type: "decimal" },
  size: { type: "integer" },
  done: { type: "boolean" },
  tags: { type: "list", filter: true },
  state: { type: "enum", values: ["new", "old"], transitions: { new: ["old"] }, search: true },
  parent: { type: "ref", to: "project", onDelete: "cascade" },
};
const task = {
  project: { type: "ref", to: "project", onDelete: "cascade" },
  helps: { type: "refs", to: "project", onDelete: "clear" },
};
const taskTools = ["list", "create", "create_many", "delete"];

function flagsOf(entities, more = {}, ...flags) {
  return ["--spec", specFile({ name: "work", entities, ...more }), "--access", "full", ...flags];
}

const entities = { project: { fields: project }, task: { fields: task, tools: taskTools } };
const first = flagsOf(entities);
const careful = flagsOf(entities, {}, "--access", "write", "--confirm", "projects_update");
const forgetful = flagsOf(entities, { history: false });
const changed = flagsOf({
  plan: {
    renamedFrom: "project",
    fields: {
      key: { ...project.code, renamedFrom: "code" },
      cost: { type: "number" },
      size: { type: "string", maxLength: 2 },
      done: { type: "string" },
      tags: { type: "string", filter: true },
      state: {
        type: "enum",
        values: ["new", "past"],
        transitions: { new: ["past"] },
        renamedValues: { old: "past" },
        search: true,
      },
      parent: { type: "refs", to: "plan" },
      owner: { type: "string", default: "Ada" },
    },
  },
});

const id = fc.integer({ min: 1, max: 12 });
const word = fc.constantFrom("alpha", "beta", "gamma", "delta", "omega");
const fields = fc.record(
  {
    code: fc.tuple(word, id).map((parts) => parts.join("")),
    notes: fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(" ")),
    cost: fc.constantFrom("0.10", "-3.00"),
    done: fc.boolean(),
    tags: fc.array(word, { maxLength: 2 }),
    parent: id,
  },
  { requiredKeys: [] },
);
const taskFields = fc.record({ project: id, helps: fc.uniqueArray(id, { maxLength: 2 }) });
const call = (name, args) => fc.tuple(fc.constant(name), args);
const withId = (args) => fc.tuple(id, args).map(([id, rest]) => ({ id, ...rest }));
const anyWrite = fc.oneof(
  call("projects_create", fields),
  call("projects_update", withId(fields)),
  call("projects_update", withId(fc.constant({ clear: ["code", "tags"] }))),
  call("projects_transition", withId(fc.constant({ state: "old" }))),
  call(
    "projects_edit",
    withId(word.map((old_text) => ({ field: "notes", old_text, new_text: "" }))),
  ),
  call("projects_delete", fc.record({ id })),
  call("tasks_create", taskFields),
  call(
    "tasks_create_many",
    fc.record({ items: fc.array(taskFields, { minLength: 1, maxLength: 2 }) }),
  ),
  call("tasks_delete", fc.record({ id })),
  call("twice", fc.record({ code: fc.uuid() })),
  call("history_undo", fc.record({ change: fc.integer({ min: 14, max: 50 }) })),
);

/** Every record, and what each index finds. */
async function stateOf(wire) {
  const state = [];
  for (const tool of ["projects_list", "tasks_list"]) {
    state.push((await allRecords(wire, tool)).map(({ updated_at: _, ...record }) => record));
  }
  for (const each of ["alpha", "beta", "gamma", "delta", "omega", "old"]) {
    state.push(idsOf(await wire.call("projects_search", { query: each, limit: 50 })).sort());
    state.push(idsOf(await wire.call("projects_list", { tags: each, limit: 50 })));
  }
  for (let helps = 1; helps <= 12; helps++) {
    state.push(idsOf(await wire.call("tasks_list", { helps, limit: 50 })));
  }
  return state;
}

const lastChange = async (wire) => (await wire.call("history_list", { limit: 1 })).items[0];
const undo = (wire, change) => wire.call("history_undo", { change });
const noUndo = (wire, change) => wire.refusal("history_undo", { change });

const [typescript, python] = languages;
for (const [own, other] of [
  [typescript.sqlite, python.sqlite],
  [python.sqlite, typescript.sqlite],
  [typescript.postgres, python.postgres],
  [python.postgres, typescript.postgres],
]) {
  describe(own.name, () => {
    before(async () => addFixtures(await own.shared(first), "history"));

    async function open(t, env, flags = first, variant = own) {
      const { launch } = await variant.shared(flags);
      return connect(t, launch, { env: env ?? (await own.data(t)), era: "modern" });
    }

    test("random writes, undone in reverse, give the first state back", async (t) => {
      const wire = await open(t);
      for (const [at, each] of fc.sample(fields, { seed: 1, numRuns: 10 }).entries()) {
        await wire.call("projects_create", { ...each, code: `c${at}`, parent: at % 3 ? at : null });
      }
      for (const n of [2, 5, 8]) await wire.call("tasks_create", { project: n, helps: [1, n + 1] });
      const start = await stateOf(wire);
      const { change: startChange } = await lastChange(wire);

      for (const [name, args] of fc.sample(anyWrite, { seed: 7, numRuns: 200 })) {
        await wire.result("tools/call", { name, arguments: args });
      }
      const changes = (await allRecords(wire, "history_list")).filter(
        ({ change }) => change > startChange,
      );
      assert.equal(new Set(changes.map(({ tool }) => tool)).size, 10);
      for (const { change } of changes) await undo(wire, change);
      assert.deepEqual(await stateOf(wire), start);
    });

    test("one call is one change, shown briefly, that either language can undo", async (t) => {
      const env = await own.data(t);
      const wire = await open(t, env);
      const filler = "Much is said here. ".repeat(400);
      const record = await wire.call("projects_create", {
        code: "A",
        notes: `${filler}Due in May. ${filler}`,
        cost: 1.5,
        done: false,
      });
      await wire.call("tasks_create_many", { items: Array(7).fill({ project: 1 }) });
      await wire.call("tasks_create", { helps: [1] });
      const edit = { id: 1, field: "notes", old_text: "May", new_text: "$& June" };
      const edited = await wire.call("projects_edit", edit);
      assert.equal(edited.notes, `${filler}Due in $& June. ${filler}`);
      await wire.call("projects_delete", { id: 1 });

      const second = await open(t, env, first, other);
      const { items } = await wire.call("history_list");
      assert.deepEqual(await second.call("history_list"), { items });
      assert.deepEqual(
        items.map(({ tool, count, records }) => [tool, count, records.length]),
        [
          ["projects_delete", 9, 5],
          ["projects_edit", 1, 1],
          ["tasks_create", 1, 1],
          ["tasks_create_many", 7, 5],
          ["projects_create", 1, 1],
        ],
      );
      const [deleted, { records, caller }, , , created] = items;
      assert.equal(caller, userInfo().username);
      assert.match(records[0].before.notes, /^….{13}Due in May\. Much.*…$/);
      assert.match(records[0].after.notes, /^….{13}Due in \$& June/);
      assert.deepEqual(created.records, [
        { entity: "project", id: 1, action: "create", after: { code: "A" } },
      ]);
      assert.deepEqual(items[3].records[0].after, { project: 1 });
      assert.equal(deleted.records[0].before.cost, "1.50");
      assert.ok(JSON.stringify(items).length < 2000);
      const ofTask = await wire.call("history_list", { entity: "task", id: 8 });
      assert.deepEqual(ofTask.items[0].records, [
        { entity: "task", id: 8, action: "update", before: { helps: [1] }, after: { helps: [] } },
      ]);
      assert.match(await wire.refusal("history_list", { id: 8 }), /^id needs entity/);
      assert.match(await wire.refusal("history_list", { entity: "x" }), /one of: project, task/);

      const undone = await undo(second, deleted.change);
      assert.deepEqual([undone.tool, undone.count], ["history_undo", 9]);
      assert.match(await noUndo(wire, deleted.change), /already undone by change/);
      assert.deepEqual(await wire.call("projects_get", { id: 1 }), edited);
      await undo(second, items[1].change);
      assert.equal((await wire.call("projects_get", { id: 1 })).notes, record.notes);
    });

    test("an undo loses no later work, breaks no rule, and is all or nothing", async (t) => {
      const wire = await open(t);
      const change = async (name, args) => {
        await wire.call(name, args);
        return (await lastChange(wire)).change;
      };
      const created = await change("projects_create", { code: "A" });
      const sized = await change("projects_update", { id: 1, size: 1 });
      const resized = await change("projects_update", { id: 1, size: 2 });
      await change("projects_update", { id: 1, done: true });
      const again = `project 1 was changed again by change ${resized}. Undo that first.`;
      const expected = `Cannot undo change ${sized}. ${again} Nothing was changed.`;
      assert.equal(await noUndo(wire, sized), expected);
      assert.match(await noUndo(wire, created), /changed again by change/);
      assert.match(await noUndo(wire, 999), /^There is no change 999\./);
      const undone = await undo(wire, resized);
      const already = `It was already undone by change ${undone.change}. Nothing was changed.`;
      assert.equal(await noUndo(wire, resized), `Cannot undo change ${resized}. ${already}`);
      const { size, done } = await wire.call("projects_get", { id: 1 });
      assert.deepEqual([size, done], [1, true]);

      const second = await change("projects_create", { code: "B" });
      await change("tasks_create", { project: 2, helps: [1] });
      assert.match(await noUndo(wire, second), /would orphan 1 in tasks by project/);
      const deleted = await change("projects_delete", { id: 2 });
      const twin = await change("projects_create", { code: "B" });
      assert.match(await noUndo(wire, deleted), /project 3 already has this code/);
      await undo(wire, twin);
      assert.match(await noUndo(wire, twin), /already undone by change/);
      await change("projects_delete", { id: 1 });
      assert.match(await noUndo(wire, deleted), /helps: There is no project with id 1/);
      assert.deepEqual(await wire.call("projects_list"), { items: [] });
    });

    test("an undo or an edit is no way around access, confirmation or hooks", async (t) => {
      const env = await own.data(t);
      const wire = await open(t, env);
      await wire.call("projects_create", { notes: "Secret plan" });
      await wire.call("projects_update", { id: 1, notes: "Open plan" });
      const edit = { id: 1, field: "notes", old_text: "Open", new_text: "Secret" };
      const writes = [
        ["history_undo", { change: 2 }],
        ["projects_edit", edit],
      ];

      const denied = await open(t, { ...env, DENIED: "projects_update" });
      const banned = await open(t, { ...env, BANNED: "Secret plan" });
      const asking = await open(t, env, careful);
      for (const [name, args] of writes) {
        assert.match(await denied.refusal(name, args), /may not use the tool projects_update/);
        assert.equal(await banned.refusal(name, args), "Those notes are banned.");
        const asked = await asking.result("tools/call", { name, arguments: args, _meta: CAN_ASK });
        assert.match(JSON.stringify(asked.inputRequests), /Secret/);
      }
      const blind = await open(t, { ...env, DENIED: "projects_get" });
      assert.deepEqual(await blind.call("history_list"), { items: [] });
      assert.match(await noUndo(blind, 2), /There is no change/);

      assert.ok(!(await agreed(asking, ...writes[0])).isError);
      assert.match(await noUndo(asking, 1), /takes projects_delete, which this server does not/);
      assert.equal((await wire.call("projects_get", { id: 1 })).notes, "Secret plan");
    });

    test("if_updated_at lets only one of two writes through, and an edit needs one match", async (t) => {
      const wire = await open(t);
      const { updated_at } = await wire.call("projects_create", { notes: "aaa b" });
      const stale = { id: 1, if_updated_at: updated_at };
      const results = await Promise.all(
        [1, 2, 3].map((size) =>
          wire.result("tools/call", { name: "projects_update", arguments: { ...stale, size } }),
        ),
      );
      assert.equal(results.filter(({ isError }) => !isError).length, 1);
      const refusal =
        "project 1 has changed since you read it. Nothing was written. Read it again.";
      assert.equal(await wire.refusal("projects_transition", { ...stale, state: "old" }), refusal);
      assert.equal(await wire.refusal("projects_delete", stale), refusal);

      const edit = (old_text) => ({ id: 1, field: "notes", old_text, new_text: "" });
      assert.match(await wire.refusal("projects_edit", edit("aa")), /more than once/);
      assert.match(await wire.refusal("projects_edit", edit("c")), /does not have old_text/);
      const last = await wire.call("projects_edit", edit(" "));
      assert.equal(last.notes, "aaab");
      await wire.call("projects_delete", { id: 1, if_updated_at: last.updated_at });
    });

    test("values and their history follow a change of spec, or it says why not", async (t) => {
      const env = await own.data(t);
      const old = await open(t, env);
      const full = { code: "A", notes: "Kept", cost: 1.5, size: 7, done: true, tags: ["x"] };
      await old.call("projects_create", full);
      await old.call("projects_create", { ...full, code: "B", parent: 1, tags: ["x", "y"] });
      await old.call("projects_transition", { id: 2, state: "old" });
      const { launch } = await own.shared(changed);
      assert.match(await failedStart(t, launch, env), /plan\.tags: .*array, not string/);
      await old.call("projects_update", { id: 2, tags: ["y"] });
      await old.call("projects_update", { id: 1, size: 700 });
      await old.call("projects_update", { id: 1, size: 7 });
      await old.call("projects_transition", { id: 1, state: "old" });
      await old.call("projects_delete", { id: 2 });
      const numbers = (await old.call("history_list")).items.map(({ change }) => change);
      const [deleted, moved, sized, , untagged] = numbers;

      const wire = await open(t, env, changed);
      await undo(wire, deleted);
      const converted = { cost: 1.5, size: "7", done: "true", state: "past", owner: "Ada" };
      const { items } = await wire.call("plans_search", { query: "past" });
      assert.deepEqual(
        items.map(({ created_at, updated_at, passage, ...record }) => record),
        [
          { id: 2, key: "B", ...converted, tags: "y", parent: [1] },
          { id: 1, key: "A", ...converted, tags: "x" },
        ],
      );
      assert.deepEqual(idsOf(await wire.call("plans_list", { parent: 1, tags: "y" })), [2]);
      assert.match(await noUndo(wire, untagged), /no longer has plan\.tags as array/);
      assert.match(await noUndo(wire, sized), /size must have at most 2 characters/);
      await undo(wire, moved);
      assert.equal((await wire.call("plans_get", { id: 1 })).state, "new");
      const [kept] = await inStore(env, "SELECT notes FROM plan WHERE id = 2");
      assert.equal(kept.notes, "Kept");
    });

    test("an import is one change; old changes go, and history: false removes all", async (t) => {
      const env = await own.data(t);
      const rows = Array.from({ length: 1500 }, (_, n) => `code${n}`);
      const file = specFile(["code", ...rows].join("\n"), "projects.csv");
      const { dir } = await own.shared(first);
      const load = async () =>
        assertRan(await cli(["import", file, "--entity", "project", "--dir", dir], { env }));
      await load();
      const wire = await open(t, env);
      const { change, tool, count } = await lastChange(wire);
      assert.deepEqual([tool, count], ["import", 1500]);
      await undo(wire, change);
      assert.deepEqual(await wire.call("projects_list"), { items: [] });

      const prefix = env.MCP_DATABASE.startsWith("postgres") ? "_mcp" : "";
      const entries = async () =>
        Number((await inStore(env, `SELECT count(*) AS n FROM ${prefix}_history`))[0].n);
      const monthAgo = new Date(Date.now() - 31 * 86_400_000).toISOString();
      await inStore(env, `UPDATE ${prefix}_changes SET at = '${monthAgo}'`);
      assert.deepEqual(await wire.call("history_list"), { items: [] });
      assert.match(await noUndo(wire, change + 1), /There is no change/);
      await wire.call("tasks_create", {});
      assert.equal(await entries(), 2001);
      for (let n = 0; n < 3; n++) await wire.call("tasks_create", {});
      assert.equal(await entries(), 4);

      const { tools } = await (await open(t, env, forgetful)).result("tools/list");
      assert.ok(!tools.some(({ name }) => name.startsWith("history")));
      await wire.call("tasks_create", {});
      assert.equal(await entries(), 0);
    });

    test("kill -9 leaves no change without its history, nor the reverse", async (t) => {
      const env = await own.data(t);
      for (const acknowledged of [3, 20, 41]) {
        const wire = await open(t, env);
        const params = { name: "tasks_create_many", arguments: { items: [{}, {}, {}] } };
        const ids = Array.from({ length: 100 }, () => wire.send("tools/call", params));
        await wire.reply(ids[acknowledged]);
        await wire.kill();
      }
      const wire = await open(t, env);
      const changes = await allRecords(wire, "history_list");
      assert.deepEqual(
        changes.flatMap(({ records }) => records.map(({ id }) => id).reverse()),
        (await allRecords(wire, "tasks_list")).map(({ id }) => id),
      );
    });
  });
}
