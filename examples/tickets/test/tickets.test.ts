// This domain's behaviour, through the real server on scratch data.
import assert from "node:assert/strict";
import { test } from "node:test";
import { type Client, startServer } from "./client.ts";

async function createTicket(client: Client) {
  const sample = { title: "Sample title" };
  return client.call("tickets_create", sample);
}

test("tickets: a record survives a crash and reads back as a resource", async (t) => {
  const crashed = await startServer(t);
  const created = await createTicket(crashed);
  await crashed.kill();

  const client = await startServer(t, crashed.env);
  const { contents } = await client.request("resources/read", { uri: `tickets://${created.id}` });
  assert.deepEqual(JSON.parse(contents[0].text), created);
});

test("tickets", async (t) => {
  const client = await startServer(t);
  const first = await createTicket(client);
  const second = await createTicket(client);

  await t.test("a list is newest first, in pages", async () => {
    const page = await client.call("tickets_list", { limit: 1 });
    assert.deepEqual(page.items, [second]);
    const rest = await client.call("tickets_list", { cursor: page.nextCursor });
    assert.deepEqual(rest, { items: [first] });
  });

  await t.test("search finds part of a word, and admits a missing one", async () => {
    const query = "AMPL";
    const all = await client.call("tickets_search", { query });
    assert.deepEqual([all.items.length, all.partial], [2, undefined]);
    const some = await client.call("tickets_search", { query: `${query} nowhere` });
    assert.equal(some.items.length, some.partial ? 2 : 0);
  });

  await t.test("a query filters, sorts and counts", async () => {
    const tool = "tickets_query";
    const where = { id: { gte: first.id } };
    const oldest = await client.call(tool, { where, sort: ["id"], limit: 1 });
    assert.deepEqual([oldest.items, oldest.total], [[first], 2]);
    const summary = await client.call(tool, { where, max: ["id"] });
    assert.deepEqual(summary.items, [{ count: 2, max_id: second.id }]);
  });

  await t.test("an update changes only what it names, and a subscriber hears of it", async () => {
    const uri = `tickets://${first.id}`;
    await client.request("resources/subscribe", { uri });
    const change = { title: "Revised title" };
    const updated = await client.call("tickets_update", { id: first.id, ...change });
    assert.deepEqual(updated, { ...first, ...change, updated_at: updated.updated_at });
    assert.deepEqual(await client.notice("notifications/resources/updated"), { uri });
  });

  await t.test("status follows its transitions", async () => {
    const move = (to: string) => client.call("tickets_transition", { id: first.id, status: to });
    assert.equal(first.status, "open");
    assert.equal((await move("open")).status, first.status);
    await assert.rejects(move("resolved"), /cannot move/);
    assert.equal((await move("in_progress")).status, "in_progress");
  });

  await t.test("a deleted record is gone, and its id is never used again", async () => {
    await client.call("tickets_delete", { id: second.id });
    await assert.rejects(client.call("tickets_get", { id: second.id }), /no ticket with id/);
    assert.equal((await createTicket(client)).id, second.id + 1);
  });
});

async function createComment(client: Client) {
  const sample = { body: "Sample body" };
  return client.call("comments_create", {
    ...sample,
    ticket_id: (await createTicket(client)).id,
  });
}

test("comments: a record survives a crash and reads back as a resource", async (t) => {
  const crashed = await startServer(t);
  const created = await createComment(crashed);
  await crashed.kill();

  const client = await startServer(t, crashed.env);
  const { contents } = await client.request("resources/read", { uri: `comments://${created.id}` });
  assert.deepEqual(JSON.parse(contents[0].text), created);
});

test("comments", async (t) => {
  const client = await startServer(t);
  const first = await createComment(client);
  const second = await createComment(client);

  await t.test("a list is newest first, in pages", async () => {
    const page = await client.call("comments_list", { limit: 1 });
    assert.deepEqual(page.items, [second]);
    const rest = await client.call("comments_list", { cursor: page.nextCursor });
    assert.deepEqual(rest, { items: [first] });
  });

  await t.test("search finds part of a word, and admits a missing one", async () => {
    const query = "AMPL";
    const all = await client.call("comments_search", { query });
    assert.deepEqual([all.items.length, all.partial], [2, undefined]);
    const some = await client.call("comments_search", { query: `${query} nowhere` });
    assert.equal(some.items.length, some.partial ? 2 : 0);
  });

  await t.test("a query filters, sorts and counts", async () => {
    const tool = "comments_query";
    const where = { id: { gte: first.id } };
    const oldest = await client.call(tool, { where, sort: ["id"], limit: 1 });
    assert.deepEqual([oldest.items, oldest.total], [[first], 2]);
    const summary = await client.call(tool, { where, max: ["id"] });
    assert.deepEqual(summary.items, [{ count: 2, max_id: second.id }]);
  });

  await t.test("an update changes only what it names, and a subscriber hears of it", async () => {
    const uri = `comments://${first.id}`;
    await client.request("resources/subscribe", { uri });
    const change = { body: "Revised body" };
    const updated = await client.call("comments_update", { id: first.id, ...change });
    assert.deepEqual(updated, { ...first, ...change, updated_at: updated.updated_at });
    assert.deepEqual(await client.notice("notifications/resources/updated"), { uri });
  });

  await t.test("ticket_id must point to a real ticket", async () => {
    const update = client.call("comments_update", { id: first.id, ticket_id: 999999 });
    await assert.rejects(update, /no ticket with id 999999/);
    await assert.rejects(client.call("tickets_delete", { id: first.ticket_id }), /orphan/);
  });

  await t.test("a deleted record is gone, and its id is never used again", async () => {
    await client.call("comments_delete", { id: second.id });
    await assert.rejects(client.call("comments_get", { id: second.id }), /no comment with id/);
    assert.equal((await createComment(client)).id, second.id + 1);
  });
});
