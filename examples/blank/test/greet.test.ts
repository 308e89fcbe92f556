import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "./client.ts";

test("greet greets by name", async (t) => {
  const client = await startServer(t);
  assert.deepEqual(await client.call("greet", { name: "Ada" }), { message: "Hello, Ada!" });
});

test("greet refuses a call without a name", async (t) => {
  const client = await startServer(t);
  await assert.rejects(client.call("greet"), /name is required/);
});
