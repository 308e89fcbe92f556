// Runs the cases in lib/cases/api against two mocks. Python's library runs the same ones.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { type Context, Refusal } from "../mcp/index.ts";
import { type Arguments, type Endpoint, openApi } from "./index.ts";
import { type MockApi, type MockReply, type RecordedRequest, startMockApi } from "./mock.ts";

interface Case {
  /** By default `GET /things`. */
  endpoint?: Endpoint;
  args?: Arguments;
  /** Without the prefix. */
  env?: Record<string, string>;
  /** In turn. The last one repeats. */
  replies?: (MockReply & { base64?: string })[];
  /** The method and URL of each request. */
  requests?: string[];
  /** Of the last request. A header that is null must be absent. */
  sentHeaders?: Record<string, string | null>;
  sentBody?: string;
  /** Each from its name on, with `|` between its lines. */
  sentParts?: string[];
  /** Some members of the result. One that is null must be absent. */
  result?: Record<string, unknown>;
  /** The attached file, in base64. */
  file?: string;
  /** These are patterns. Pages without a `problem` hold the ids 1, 2 and 3. */
  note?: string;
  refusal?: string;
  problem?: string;
}

const context = { signal: new AbortController().signal } as Context;
const THINGS: Endpoint = { method: "GET", path: "/things" };
const { callApi, allItems } = openApi({
  source: "test",
  prefix: "TEST_API",
  baseUrl: "http://127.0.0.1:9",
  tokenPlace: { in: "header", name: "Authorization" },
  keyHeaders: ["X-Declared"],
  userAgent: "test",
});

let api: MockApi;
let other: MockApi;
before(async () => {
  [api, other] = [await startMockApi("TEST_API"), await startMockApi("OTHER")];
});
after(() => Promise.all([api.close(), other.close()]));

/** Sets the mocks up for a case, and gives it with their URLs filled in. */
function arrange(template: Case) {
  const otherUrl = other.env.OTHER_URL ?? "";
  const text = JSON.stringify(template).replaceAll("{api}", api.env.TEST_API_URL ?? "");
  const given: Case = JSON.parse(text.replaceAll("{other}", otherUrl));
  const own = Object.entries(given.env ?? {}).map(([name, value]) => [`TEST_API_${name}`, value]);
  Object.assign(process.env, api.env, Object.fromEntries(own));

  const { replies = [{}] } = given;
  const sent: RecordedRequest[] = [];
  for (const mock of [api, other]) {
    mock.reply = (request) => {
      const { base64, ...reply } = replies[Math.min(sent.length, replies.length - 1)] ?? {};
      sent.push({ ...request, url: (mock === other ? otherUrl : "") + request.url });
      return base64 ? { ...reply, body: Buffer.from(base64, "base64") } : reply;
    };
  }
  return { endpoint: THINGS, args: {}, ...given, sent };
}

function assertSent({ sent, ...wanted }: ReturnType<typeof arrange>): void {
  const { headers = {}, body = "" } = sent.at(-1) ?? {};
  const parts = body.matchAll(/form-data; (.*?)\r\n--/gs);
  const actual = {
    requests: sent.map(({ method, url }) => `${method} ${url}`),
    sentHeaders: pick(headers, wanted.sentHeaders),
    sentBody: body,
    sentParts: [...parts].map(([, part = ""]) => part.replaceAll("\r\n", "|")),
  };
  assert.deepEqual(pick({ ...wanted, ...actual }, wanted), wanted);
}

function pick(from: Record<string, unknown>, wanted: object = {}) {
  return Object.fromEntries(Object.keys(wanted).map((key) => [key, from[key] ?? null]));
}

function isRefusal(pattern: string) {
  return (error: unknown) => {
    assert.ok(error instanceof Refusal, String(error));
    assert.match(error.message, new RegExp(pattern, "s"));
    return true;
  };
}

function eachCase(table: string, run: (template: Case) => Promise<void>): void {
  const file = new URL(`../../cases/api/${table}.json`, import.meta.url);
  describe(table, () => {
    for (const [about, template] of Object.entries<Case>(JSON.parse(readFileSync(file, "utf8")))) {
      test(about, () => run(template));
    }
  });
}

for (const table of ["requests", "redirects", "replies"]) {
  eachCase(table, async (template) => {
    const given = arrange(template);
    const calling = callApi(given.endpoint, given.args, context);
    if (given.refusal) {
      await assert.rejects(calling, isRefusal(given.refusal));
    } else {
      const { data, content } = await calling;
      assert.deepEqual(pick(data, given.result), given.result ?? {});
      assert.match(data.note ?? "", new RegExp(given.note ?? "", "s"));
      const files = content.map((each) => "resource" in each && Object(each.resource).blob);
      assert.deepEqual(files, given.file ? [given.file] : []);
    }
    assertSent(given);
  });
}

eachCase("pages", async (template) => {
  const forOwner = arrange(template);
  const collecting = allItems(forOwner.endpoint, forOwner.args, context);
  if (forOwner.problem) {
    await assert.rejects(collecting, isRefusal(forOwner.problem));
  } else {
    assert.deepEqual(await collecting, [{ id: 1 }, { id: 2 }, { id: 3 }]);
  }
  assertSent(forOwner);

  const forModel = arrange(template);
  let { args } = forModel;
  let ending = "";
  for (let calls = 0; calls < 9; calls++) {
    const { note = "", next } = await callApi(forModel.endpoint, args, context).then(
      ({ data }) => data,
      (error) => ({ note: String(error), next: undefined }),
    );
    ending = note;
    if (!next) break;
    args = { ...args, ...next };
  }
  assert.match(ending, new RegExp(forModel.problem ?? "^$"));
  assertSent(forModel);
});
