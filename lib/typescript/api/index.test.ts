// What an owner's code gets, and the mock that its tests use.
import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { localCaller, type Round, withContext } from "../mcp/context.ts";
import { installHooks } from "../mcp/hooks.ts";
import type { Context } from "../mcp/index.ts";
import { ApiError, type Endpoint, openApi } from "./index.ts";
import { startMockApi } from "./mock.ts";

const context = { signal: new AbortController().signal } as Context;
const list: Endpoint = {
  method: "GET",
  path: "/things",
  parameters: { cursor: { in: "query" }, page: { in: "query", type: "number" } },
};

async function start(t: TestContext, prefix = "TEST_API") {
  const mock = await startMockApi(prefix);
  t.after(mock.close);
  Object.assign(process.env, mock.env, { [`${prefix}_TOKEN`]: `token-of-${prefix}` });
  const tokenPlace = { in: "header", name: "X-Key" } as const;
  return {
    mock,
    ...openApi({
      source: "test",
      prefix,
      baseUrl: "http://127.0.0.1:9",
      tokenPlace,
      userAgent: "t",
    }),
  };
}

test("requestApi gives the whole reply, and a status of 400 or more is an ApiError", async (t) => {
  const { mock, requestApi } = await start(t);
  const text = "é".repeat(100_000);
  const bytes = Buffer.from([0, 255]);
  mock.on("GET", "/{name}", { headers: { "Content-Type": "text/plain", ETag: "7" }, body: text });
  mock.on("GET", "/things?page=2", { headers: { "content-type": "image/png" }, body: bytes });

  const { status, headers, body } = await requestApi(list, {}, context);
  assert.deepEqual([status, headers.etag, body], [200, "7", text]);
  assert.deepEqual((await requestApi(list, { page: 2 }, context)).body, bytes);

  const error = await requestApi({ method: "PUT", path: "/a" }, {}, context).catch((each) => each);
  assert.ok(error instanceof ApiError);
  assert.deepEqual(
    [error.status, error.body],
    [404, { message: "The mock has no answer to PUT /a" }],
  );
});

test("allItems refuses rather than give a part, or go round", async (t) => {
  const { mock, allItems } = await start(t);
  const cursorOf = (url: string) => Number(url.split("cursor=")[1] ?? 0);

  mock.reply = ({ url }) => ({ body: { items: Array(6000).fill(url), next_cursor: url.length } });
  await assert.rejects(allItems(list, {}, context), /over 10000 items/);
  mock.reply = ({ url }) => ({ body: { items: [], next_cursor: (cursorOf(url) % 2) + 1 } });
  await assert.rejects(allItems(list, {}, context), /same page again/);
  mock.reply = { body: ["whatever the page"] };
  await assert.rejects(allItems(list, {}, context), /same page again/);
  mock.reply = { body: { id: 7 } };
  await assert.rejects(allItems(list, {}, context), /holds no list/);
  await assert.rejects(allItems({ ...list, method: "POST" }, {}, context), /Only a read/);
});

test("two APIs in one process keep their own variables", async (t) => {
  const apis = [await start(t, "ONE"), await start(t, "TWO")];
  await Promise.all(apis.map(({ callApi }) => callApi(list, {}, context)));
  const keys = apis.map(({ mock }) => mock.requests.map(({ headers }) => headers["x-key"]));
  assert.deepEqual(keys, [["token-of-ONE"], ["token-of-TWO"]]);
});

test("the hook's headers replace the built-in ones, and stay with the API", async (t) => {
  const { mock, requestApi } = await start(t);
  const other = await startMockApi("OTHER");
  t.after(other.close);
  installHooks({ credentials: (source) => ({ "X-Key": `key-of-${source}` }) }, {});
  t.after(() => installHooks({}, {}));
  mock.reply = { body: { echo: "key-of-test" } };

  assert.deepEqual((await requestApi(list, {}, context)).body, { echo: "[hidden]" });
  await requestApi({ ...list, server: other.env.OTHER_URL }, {}, context);
  const keys = [mock, other].map(({ requests }) => requests[0]?.headers["x-key"]);
  assert.deepEqual(keys, ["key-of-test", undefined]);
});

test("a write is refused while a question is open", async (t) => {
  const { mock, requestApi } = await start(t);
  const round: Round = {
    signal: context.signal,
    progress() {},
    caller: localCaller,
    isModern: true,
    clientCapabilities: { elicitation: {} },
    inputResponses: undefined,
    state: undefined,
    signState: async () => "",
  };
  let deleting: Promise<unknown> = Promise.resolve();
  await withContext(round, { method: "tools/call", name: "tidy" }, (own) => {
    void own.confirm("Delete?");
    deleting = requestApi({ method: "DELETE", path: "/a" }, {}, context);
    return deleting;
  }).catch(() => {});

  await assert.rejects(deleting, { name: "Refusal" });
  assert.deepEqual(mock.requests, []);
});
