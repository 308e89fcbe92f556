import assert from "node:assert/strict";
import { test } from "node:test";
import { durabilitySuite } from "./suites/durability.ts";
import { recordsSuite } from "./suites/records.ts";
import { runtimeSuite } from "./suites/runtime.ts";
import { sqliteFileSuite } from "./suites/sqlite-file.ts";
import { fullTickets, variant } from "./suites/variant.ts";
import { connect } from "./support/wire.ts";

const stdlib = variant("TypeScript, stdlib", []);
for (const suite of [runtimeSuite, recordsSuite, durabilitySuite, sqliteFileSuite]) suite(stdlib);

test("reads that arrive with a write keep their places before and after it", async (t) => {
  const { launch } = await stdlib.shared(fullTickets);
  const wire = await connect(t, launch, { env: await stdlib.data(t) });
  await wire.call("tickets_create", { title: "First" });

  wire.child.stdin.cork();
  const calls = [
    wire.call("tickets_get", { id: 1 }),
    wire.call("tickets_update", { id: 1, title: "Second" }),
    wire.call("tickets_get", { id: 1 }),
  ];
  wire.child.stdin.uncork();
  const titles = (await Promise.all(calls)).map(({ title }) => title);
  assert.deepEqual(titles, ["First", "Second", "Second"]);
});
