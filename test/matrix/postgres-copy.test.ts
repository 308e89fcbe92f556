// The command that copies a SQLite store into PostgreSQL.
import assert from "node:assert/strict";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { allRecords } from "../suites/durability.ts";
import { run, scratchFolder } from "../support/cli.ts";
import { runSql } from "../support/postgres.ts";
import { languages } from "../support/postgres-variants.ts";
import { assertRan, specFile } from "../support/project.ts";
import { found } from "../support/records.ts";
import { connect, Wire } from "../support/wire.ts";

const fields = {
  title: { type: "string", search: true },
  xmin: { type: "number" },
  count: { type: "integer" },
  done: { type: "boolean", filter: true },
  due: { type: "datetime" },
  tags: { type: "list", filter: true },
  parent_id: { type: "ref", to: "thing" },
};
const sample = {
  title: "Žluť 日本 🙂",
  xmin: 0.1 + 0.2,
  count: Number.MAX_SAFE_INTEGER,
  done: false,
  due: "2030-01-31T09:30:00+09:00",
  tags: ['a,"b"', "NULL"],
};
const COUNT = 1100;

const flagsFor = (more, entities) => {
  const spec = {
    name: "things",
    entities: { thing: { fields: { ...fields, ...more } }, ...entities },
  };
  return ["--access", "full", "--spec", specFile(spec)];
};
const older = flagsFor(
  { kept: { type: "string" } },
  { memo: { fields: { text: { type: "text" } } } },
);
const newer = flagsFor({ size: { type: "integer", default: 3 } });

for (const { name, sqlite, postgres, copyStore } of languages) {
  describe(`copy-store: ${name}`, () => {
    const file = path.join(scratchFolder(), "My store 100%.db");
    let records = [];

    async function copy(flags, env, from = file) {
      const project = await postgres.shared(flags);
      const [command, ...args] = copyStore(project);
      return run(command, [...args, from], { cwd: project.dir, env });
    }
    const open = async (t, flags, env) =>
      connect(t, (await postgres.shared(flags)).launch, { env });

    before(async () => {
      const wire = new Wire((await sqlite.create(older)).launch, {
        env: { MCP_DATABASE: file },
        era: "modern",
      });
      try {
        await wire.call("memos_create", { text: "Remember" });
        await wire.call("things_create", { ...sample, kept: "Still here" });
        await Promise.all(Array.from({ length: COUNT }, () => wire.call("things_create", {})));
        await wire.call("things_update", { id: 1, parent_id: 9 });
        for (const id of [5, COUNT + 1]) await wire.call("things_delete", { id });
        records = await allRecords(wire, "things_list");
      } finally {
        // The last writes are then still in the write-ahead log.
        await wire.kill();
      }
    });

    test("records, ids and what the spec no longer names all arrive, once", async (t) => {
      const env = await postgres.data(t);
      const wire = await open(t, newer, env);
      assertRan(await copy(newer, env));
      const expected = records.map(({ kept: _removed, ...record }) => ({ ...record, size: 3 }));
      assert.deepEqual(await allRecords(wire, "things_list"), expected);
      const first = { items: [expected.at(-1)] };
      assert.deepEqual(await found(wire, "things", "žluť"), first.items);
      assert.deepEqual(await wire.call("things_list", { tags: "NULL", done: false }), first);
      assert.match(await wire.refusal("things_delete", { id: 9 }), /orphan/);

      const [{ change }] = (await wire.call("history_list", { entity: "thing", id: 5 })).items;
      assert.ok((await wire.call("history_undo", { change })).change > COUNT);
      assert.equal((await wire.call("things_get", { id: 5 })).size, 3);

      const again = await copy(newer, env);
      assert.equal(again.status, 1);
      assert.match(again.stderr, /Nothing was copied.*already has \w+ records/);
      assert.equal((await wire.call("things_create", {})).id, COUNT + 2);

      const back = await open(t, older, env);
      assert.equal((await back.call("things_get", { id: 1 })).kept, "Still here");
      assert.equal((await back.call("memos_get", { id: 1 })).text, "Remember");
    });

    test("a copy that fails leaves nothing, and a new database needs no first start", async (t) => {
      const env = await postgres.data(t);
      const missing = path.join(scratchFolder(), "missing.db");
      const diary = path.join(scratchFolder(), "diary.db");
      writeFileSync(diary, "My diary\n".repeat(100));
      const failures = [
        [flagsFor({ title: { type: "integer" } }), file, /thing\.title.*string, not integer/],
        [newer, missing, /missing\.db/],
        [newer, diary, /not a database/],
      ];
      for (const [flags, from, reason] of failures) {
        const { status, stderr } = await copy(flags, env, from);
        assert.equal(status, 1);
        assert.match(stderr, reason);
      }
      assert.ok(!existsSync(missing));
      const tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'";
      assert.deepEqual(await runSql(env.MCP_DATABASE, tables), []);

      const unset = await copy(newer, {});
      assert.match(unset.stderr, /Set MCP_DATABASE/);
      assert.doesNotMatch(unset.stderr, /^\s+at |Traceback/m);

      const dotenv = path.join((await postgres.shared(older)).dir, ".env");
      writeFileSync(dotenv, `MCP_DATABASE=${env.MCP_DATABASE}\n`);
      t.after(() => rmSync(dotenv));
      assertRan(await copy(older, {}));
      assert.deepEqual(await allRecords(await open(t, older, env), "things_list"), records);
    });
  });
}
