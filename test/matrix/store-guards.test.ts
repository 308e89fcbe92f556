// What keeps a careless tool, an older server or a stale answer from harming a store: in each
// language, on SQLite and on PostgreSQL.
import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import pg from "pg";
import { languages } from "../support/postgres-variants.ts";
import { addFixtures } from "../support/probes.ts";
import { specFile } from "../support/project.ts";
import { CAN_ASK, YES } from "../support/records.ts";
import { connect } from "../support/wire.ts";

const job = {
  title: { type: "string", required: true, search: true, maxLength: 10, description: "In brief" },
  price: { type: "integer", minimum: 0, filter: true, title: "Fee", description: "In euros" },
  due: { type: "date" },
  tags: { type: "list", maxItems: 2, maxLength: 3 },
  state: { type: "enum", values: ["new", "run", "done"], transitions: { new: ["run"] } },
  maker: { type: "string", fill: "caller" },
};
const step = {
  job_id: { type: "ref", to: "job", onDelete: "cascade" },
  note: { type: "string" },
  size: { type: "enum", values: ["small", "large"] },
};

function flagsOf(jobChanges, stepChanges, ...more) {
  const entities = {
    job: { fields: { ...job, ...jobChanges } },
    step: { fields: { ...step, ...stepChanges } },
  };
  return ["--spec", specFile({ name: "jobs", entities }), ...more];
}

const first = flagsOf({}, {}, "--access", "full", "--confirm", "jobs_delete,jobs_update");
const newer = flagsOf(
  { price: { ...job.price, type: "decimal" } },
  {
    job_id: { type: "ref", to: "job" },
    size: { type: "enum", values: ["small", "medium", "large"] },
  },
  "--access",
  "read",
);

/** Changes job 1 in a transaction that keeps other writers waiting. Gives what commits it. */
async function changeAndHold(url) {
  const change = "BEGIN; UPDATE job SET title = 'Other', updated_at = '2099-01-01T00:00:00.000Z'";
  if (!url.startsWith("postgres")) {
    const database = new DatabaseSync(url, { timeout: 10_000 });
    database.exec(change);
    return () => {
      database.exec("COMMIT");
      database.close();
    };
  }
  const client = new pg.Client(url);
  await client.connect();
  await client.query(change);
  return () => client.query("COMMIT").finally(() => client.end());
}

for (const language of languages) {
  for (const variant of [language.sqlite, language.postgres]) {
    describe(variant.name, () => {
      before(async () => addFixtures(await variant.shared(first), "write"));

      /** A server whose store has job 1. */
      async function open(t) {
        const env = await variant.data(t);
        const wire = await connect(t, (await variant.shared(first)).launch, { env, era: "modern" });
        const record = await wire.call("jobs_create", { title: "Roof", price: 12 });
        const send = (name, args, more) =>
          wire.result("tools/call", { name, arguments: args, _meta: CAN_ASK, ...more });
        const write = (fields, id) => send("write", { id, json: JSON.stringify(fields) });

        /** Gives a function that agrees to the call's question. */
        async function ask(name, args) {
          const { inputRequests, requestState } = await send(name, args);
          const inputResponses = { [Object.keys(inputRequests)[0]]: YES };
          return () => send(name, args, { requestState, inputResponses });
        }
        return { wire, env, record, send, write, ask };
      }

      test("an owner's write is held to the spec", async (t) => {
        const { wire, record, write } = await open(t);
        const refusalOf = async (...args) => {
          const { isError, content } = await write(...args);
          assert.ok(isError, JSON.stringify(args));
          return content[0].text;
        };
        const always = [
          [{ title: "Far too long" }, "title must have at most 10 characters."],
          [{ title: " " }, "title is required."],
          [{ title: null }, "title is required."],
          [{ title: 5 }, "title must be of type string."],
          [{ title: "a\0b" }, "title must be text, with no NUL or lone surrogate."],
          [{ price: -1 }, "price must be at least 0."],
          [{ price: 1.5 }, "price must be of type integer."],
          [{ tags: ["a", "b", "c"] }, "tags must have at most 2 items."],
          [{ tags: ["long"] }, "tags[0] must have at most 3 characters."],
          [{ titel: "A" }, 'job has no field "titel". Use: title, price, due, tags, state, maker.'],
        ];
        for (const [fields, expected] of always) {
          assert.equal(await refusalOf({ title: "New", ...fields }), expected);
          assert.equal(await refusalOf(fields, 1), expected);
        }
        assert.match(await refusalOf({ due: "2030-02-30" }, 1), /^due must be/);
        assert.equal(await refusalOf({}), "title is required.");
        assert.equal(await refusalOf({ title: "A", state: "done" }), "A new job starts as new.");
        assert.match(await refusalOf({ state: "done" }, 1), /is new and cannot move to done/);
        const serverSet = { id: 7, created_at: "2000", updated_at: "2000", maker: "eve" };
        for (const [name, value] of Object.entries(serverSet)) {
          const expected = `${name} is set by the server, and cannot be changed.`;
          assert.equal(await refusalOf({ [name]: value }, 1), expected);
        }
        assert.deepEqual(await wire.call("jobs_list"), { items: [record] });

        // A record that was read can be handed back, or stored as a copy.
        const stored = async (...args) => JSON.parse((await write(...args)).content[0].text);
        assert.equal((await stored({ ...record, state: "run" }, 1)).state, "run");
        const copy = await stored({ ...record, ...serverSet });
        assert.deepEqual([copy.maker, copy.created_at > "2001"], [userInfo().username, true]);
        assert.notEqual(copy.id, 7);
      });

      test("nothing is written while a question is open, and none keeps the lock", async (t) => {
        const { wire, record, send } = await open(t);
        for (const verb of ["create", "update", "delete"]) await send("hasty", { verb });

        const held = await send("holding", {});
        if (language.name === "TypeScript") {
          assert.match(held.content[0].text, /inside .*transaction/);
        } else {
          assert.ok(held.inputRequests);
        }
        await wire.call("steps_create", {});
        assert.deepEqual(await wire.call("jobs_list"), { items: [record] });
      });

      test("a yes holds only for the records as they were", async (t) => {
        const { wire, write, ask } = await open(t);
        await wire.call("steps_create", { job_id: 1 });
        // None of these changes the text of the question.
        const meanwhile = [
          ["jobs_update", { id: 1, due: "2030-01-31" }, () => write({ price: 13 }, 1)],
          ["jobs_delete", { id: 1 }, () => write({ price: 14 }, 1)],
          ["jobs_delete", { id: 1 }, () => wire.call("steps_update", { id: 1, note: "Keep" })],
          [
            "jobs_delete",
            { id: 1 },
            async () => {
              await wire.call("steps_delete", { id: 1 });
              await wire.call("steps_create", { job_id: 1 });
            },
          ],
        ];
        for (const [name, args, change] of meanwhile) {
          const agree = await ask(name, args);
          await change();
          assert.ok((await agree()).inputRequests, `${name} did not ask again`);
        }

        const agree = await ask("jobs_delete", { id: 1 });
        await wire.call("jobs_create", { title: "Unrelated" });
        assert.equal((await agree()).structuredContent.also_deleted[0].count, 1);
      });

      for (const [name, args] of [
        ["jobs_delete", { id: 1 }],
        ["jobs_update", { id: 1, title: "Mine" }],
      ]) {
        test(`${name}: a change between the yes and the lock voids the yes`, async (t) => {
          const { wire, env, ask } = await open(t);
          const agree = await ask(name, args);
          const commit = await changeAndHold(env.MCP_DATABASE);
          const agreed = agree();
          await sleep(300);
          await commit();
          const { inputRequests, content } = await agreed;
          assert.ok(inputRequests || /changed while the person was asked/.test(content[0].text));
          assert.equal((await wire.call("jobs_get", { id: 1 })).title, "Other");
        });
      }

      test("an older server refuses what has come to mean something else", async (t) => {
        const { wire: old, env, write } = await open(t);
        await old.call("steps_create", { job_id: 1, size: "large" });
        await old.call("jobs_get", { id: 1 });
        const wire = await connect(t, (await variant.shared(newer)).launch, { env });
        assert.equal((await wire.call("jobs_get", { id: 1 })).price, "12.00");

        const restart = (field) => `A newer version has changed ${field}. Restart this server.`;
        for (const call of [
          ["jobs_get", { id: 1 }],
          ["jobs_list", {}],
          ["jobs_list", { price: 12 }],
          ["jobs_search", { query: "roof" }],
          ["jobs_query", { sum: ["price"] }],
          ["jobs_create", { title: "Wall" }],
        ]) {
          assert.equal(await old.refusal(...call), restart("job.price"), call[0]);
        }
        assert.equal((await write({ title: "Wall" }, 1)).content[0].text, restart("job.price"));
        assert.equal(await old.refusal("steps_query", { max: ["size"] }), restart("step.size"));
        assert.equal((await old.call("steps_update", { id: 1, note: "Fine" })).size, "large");
      });

      test("where no tool takes the fields, those that read say what they mean", async (t) => {
        const project = await variant.shared(newer);
        const wire = await connect(t, project.launch, { env: await variant.data(t) });
        const { tools } = await wire.result("tools/list");
        const [list, get, planned] = [
          tools.find(({ name }) => name === "jobs_list"),
          tools.find(({ name }) => name === "jobs_get"),
          project.plan.tools.find(({ name }) => name === "jobs_list"),
        ];
        assert.match(list.description, / Fields: title \(In brief\); price \(Fee: In euros\)\.$/);
        assert.equal(list.description, planned.description);
        const price = { type: "string", title: "Fee", description: "In euros" };
        assert.deepEqual(get.outputSchema.properties.price, price);
      });
    });
  }
}
