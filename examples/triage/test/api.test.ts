// Calls one operation against a mock. If you remove that operation, name another here.
import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { startServer } from "./client.ts";
import { startMockApi } from "./mock-api.ts";

const OPERATION = "issue_list_issues";
const METHOD = "GET";
const PATH_START = "/repos/";
const ARGUMENTS = { owner: "test", repo: "test" };
const TOKEN = "not-a-real-token";

async function start(t: TestContext) {
  const api = await startMockApi();
  t.after(api.close);
  const client = await startServer(t, { ...api.env, MCP_API_TOKEN: TOKEN });
  const callOperation = (more = {}) => client.call(OPERATION, { ...ARGUMENTS, ...more });
  return { api, callOperation };
}

test("a call becomes one request, and the reply its result", async (t) => {
  const { api, callOperation } = await start(t);
  api.reply = { status: 200, body: { id: 7 } };

  assert.deepEqual(await callOperation(), { status: 200, body: { id: 7 } });
  assert.equal(api.requests.length, 1);
  assert.equal(api.requests[0]?.method, METHOD);
  assert.equal(api.requests[0]?.url.slice(0, PATH_START.length), PATH_START);
});

test("reply_fields keeps only those fields of each item", async (t) => {
  const { api, callOperation } = await start(t);
  api.reply = { status: 200, body: [{ id: 7, user: { name: "Ada", age: 36 } }] };

  const { body } = await callOperation({ reply_fields: ["user.name"] });
  assert.deepEqual(body, [{ user: { name: "Ada" } }]);
});

test("an error carries the API's own message", async (t) => {
  const { api, callOperation } = await start(t);
  api.reply = { status: 422, body: { message: "the title is taken" } };

  await assert.rejects(callOperation(), /422.*the title is taken/s);
});

test("the token goes to the API, and never back to the model", async (t) => {
  const { api, callOperation } = await start(t);
  api.reply = { status: 200, body: { echo: TOKEN } };

  assert.deepEqual((await callOperation()).body, { echo: "[hidden]" });
  assert.ok(JSON.stringify(api.requests).includes(TOKEN));
});
