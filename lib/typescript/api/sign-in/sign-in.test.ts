// Runs lib/cases/api/sign-in.json against a mock that is both the API and its provider.
import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { type TestContext, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { callersTokens } from "../../mcp/context.ts";
import type { Context } from "../../mcp/index.ts";
import { type ApiSettings, type Endpoint, openApi } from "../index.ts";
import { type MockReply, type RecordedRequest, startMockApi } from "../mock.ts";
import { exclusively } from "./login-file.ts";

interface Case {
  name: string;
  env?: Record<string, string>;
  signIn?: ApiSettings["signIn"];
  login?: object;
  /** Its replies, each of which must be asked for. */
  provider?: MockReply[];
  /** The tokens that the API answers with 401. */
  refused?: string[];
  calls: { token?: string; endpoint?: Partial<Endpoint>; error?: string }[];
  /** Parts of the token requests. */
  grants?: Record<string, string | null>[];
  /** The token of each request to the API. */
  sent: string[];
  /** The refresh token in the file at the end. */
  kept?: string;
}

const SECRETS = /(access|refresh)-\d|token-of-|fixed-token|the secret/;

const bearerOf = ({ headers }: RecordedRequest) =>
  headers.authorization?.replace("Bearer ", "") ?? "";

function grantOf({ headers, body }: RecordedRequest): Record<string, string | undefined> {
  const basic = headers.authorization && decodeURIComponent(atob(headers.authorization.slice(6)));
  return { basic, ...Object.fromEntries(new URLSearchParams(body)) };
}

function scratchFile(t: TestContext): string {
  const folder = fs.mkdtempSync(path.join(tmpdir(), "login-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return path.join(folder, "shop.json");
}

async function start(t: TestContext, given: Omit<Case, "name" | "calls" | "sent">) {
  const [mock, other, closed] = [
    await startMockApi("T"),
    await startMockApi("T"),
    await startMockApi("T"),
  ];
  await closed.close();
  const file = scratchFile(t);
  const before = process.env;
  t.after(() => {
    process.env = before;
    return Promise.all([mock.close(), other.close()]);
  });
  const env = Object.entries(given.env ?? {}).map(([name, value]) => [
    `T_${name}`,
    value.replace("CLOSED", String(closed.env.T_URL)),
  ]);
  process.env = { ...mock.env, ...Object.fromEntries(env), T_LOGIN_FILE: file };
  if (given.login) {
    const login = { tokenUrl: `${mock.env.T_URL}/token`, clientId: "app", ...given.login };
    fs.writeFileSync(file, JSON.stringify(login));
  }

  const replies = [...(given.provider ?? [])];
  mock.on("POST", "/token", () => replies.shift() ?? { status: 500 });
  mock.on("GET", "/openid", { body: { token_endpoint: `${mock.env.T_URL}/token` } });
  mock.reply = (request) => ({
    status: given.refused?.includes(bearerOf(request)) ? 401 : 200,
    body: { echo: bearerOf(request) },
  });
  const { requestApi } = openApi({
    source: "shop",
    prefix: "T",
    baseUrl: String(mock.env.T_URL),
    tokenPlace: { in: "header", name: "Authorization" },
    signIn: { tokenUrl: "/token", ...given.signIn },
    userAgent: "t",
  });

  function call({ token, endpoint }: Case["calls"][number]): Promise<string> {
    const caller = { id: "the same id", scopes: [], claims: {} };
    if (token) callersTokens.set(caller, token);
    const context = { signal: new AbortController().signal, caller } as unknown as Context;
    const server = endpoint?.server && other.env.T_URL;
    return requestApi({ method: "GET", path: "/me", ...endpoint, server }, {}, context).then(
      (reply) => `ok ${JSON.stringify(reply.body)}`,
      (error: Error) => error.message,
    );
  }
  const to = (url: string) =>
    [...mock.requests, ...other.requests].filter((each) => each.url === url);
  return { call, to, file };
}

const table = new URL("../../../cases/api/sign-in.json", import.meta.url);
for (const each of JSON.parse(fs.readFileSync(table, "utf8")) as Case[]) {
  test(each.name, async (t) => {
    const { call, to, file } = await start(t, each);
    for (const step of each.calls) {
      const said = await call(step);
      assert.match(said, new RegExp(step.error ?? "^ok "));
      assert.doesNotMatch(said, SECRETS);
      await sleep(2);
    }

    assert.deepEqual(to("/me").map(bearerOf), each.sent);
    const grants = to("/token").map(grantOf);
    assert.equal(grants.length, each.provider?.length ?? 0);
    for (const [index, wanted] of (each.grants ?? []).entries()) {
      const parts = Object.keys(wanted).map((name) => [name, grants[index]?.[name] ?? null]);
      assert.deepEqual(Object.fromEntries(parts), wanted);
    }
    if (each.kept) {
      assert.equal(JSON.parse(fs.readFileSync(file, "utf8")).refreshToken, each.kept);
      assert.deepEqual(fs.readdirSync(path.dirname(file)), ["shop.json"]);
    }
  });
}

test("calls at the same time share a token, and its renewal", async (t) => {
  const provider = ["access-1", "access-2"].map((access_token) => ({ body: { access_token } }));
  const env = { CLIENT_ID: "app", CLIENT_SECRET: "s" };
  const { call, to } = await start(t, { env, provider, refused: ["access-1"] });
  const said = await Promise.all(Array.from({ length: 5 }, () => call({})));
  assert.deepEqual(new Set(said), new Set(['ok {"echo":"[hidden]"}']));
  assert.equal(to("/token").length, 2);
});

test("a refresh outlasts a call that gives up while it waits for another copy", async (t) => {
  const { call, file } = await start(t, {
    env: { TIMEOUT: "0.05" },
    login: { accessToken: "access-0", renewAt: 1, refreshToken: "refresh-0" },
    provider: [{ body: { access_token: "access-1", refresh_token: "refresh-1" } }],
  });
  assert.match(await exclusively(file, () => call({})), /did not answer within 0.05 s/);
  process.env.T_TIMEOUT = "";
  assert.match(await call({}), /^ok /);
});

test("the claim of a copy that died is passed over", async (t) => {
  const file = scratchFile(t);
  fs.writeFileSync(`${file}.dead.lock`, "");
  fs.utimesSync(`${file}.dead.lock`, 1, 1);
  await exclusively(file, () => {});
  assert.deepEqual(fs.readdirSync(path.dirname(file)), []);
});
