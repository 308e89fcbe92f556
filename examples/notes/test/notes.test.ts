// This domain's behaviour, through the real server on scratch data.
import assert from "node:assert/strict";
import { test } from "node:test";
import { type Client, startServer } from "./client.ts";

async function createNote(client: Client) {
  const sample = { title: "Sample title" };
  return client.call("notes_create", sample);
}

test("notes: a record survives a crash and reads back as a resource", async (t) => {
  const crashed = await startServer(t);
  const created = await createNote(crashed);
  await crashed.kill();

  const client = await startServer(t, crashed.env);
  const { contents } = await client.request("resources/read", { uri: `notes://${created.id}` });
  assert.deepEqual(JSON.parse(contents[0].text), created);
});

test("notes", async (t) => {
  const client = await startServer(t);
  const first = await createNote(client);
  const second = await createNote(client);

  await t.test("a list is newest first, in pages", async () => {
    const page = await client.call("notes_list", { limit: 1 });
    assert.deepEqual(page.items, [second]);
    const rest = await client.call("notes_list", { cursor: page.nextCursor });
    assert.deepEqual(rest, { items: [first] });
  });

  await t.test("search finds part of a word, and admits a missing one", async () => {
    const query = "AMPL";
    const all = await client.call("notes_search", { query });
    assert.deepEqual([all.items.length, all.partial], [2, undefined]);
    const some = await client.call("notes_search", { query: `${query} nowhere` });
    assert.equal(some.items.length, some.partial ? 2 : 0);
  });

  await t.test("an update changes only what it names, and a subscriber hears of it", async () => {
    const uri = `notes://${first.id}`;
    await client.request("resources/subscribe", { uri });
    const change = { title: "Revised title" };
    const updated = await client.call("notes_update", { id: first.id, ...change });
    assert.deepEqual(updated, { ...first, ...change, updated_at: updated.updated_at });
    assert.deepEqual(await client.notice("notifications/resources/updated"), { uri });
  });
});
