// What a server behind MCP_TOKEN lets in, and when it does not start.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { bearer, rpc, type StartHttp } from "../http/client.ts";
import { checkGuards } from "../http/guards.ts";

const list = rpc("tools/list");

export function testHttp(startHttp: StartHttp, { isTokenOptional = false } = {}): void {
  const token = randomBytes(32).toString("hex");
  const env = { MCP_TOKEN: token };

  test("HTTP", (t) => checkGuards(t, startHttp, { env, token }));

  test("only the token opens the server", async (t) => {
    const { post } = await startHttp(t, env);
    assert.equal((await post(list, bearer(token))).status, 200);
    for (const credentials of [{}, bearer(token.slice(0, -1)), bearer(`${token}2`)]) {
      const { status, headers } = await post(list, credentials);
      assert.equal(status, 401);
      assert.match(String(headers["www-authenticate"]), /^Bearer /);
    }
  });

  if (isTokenOptional) {
    test("without a token, it serves this machine alone", async (t) => {
      const { post } = await startHttp(t, {});
      assert.equal((await post(list)).status, 200);
      const behindProxy = { MCP_PUBLIC_URL: "https://mcp.example.com" };
      await assert.rejects(startHttp(t, behindProxy), /Set MCP_TOKEN/);
    });
  } else {
    test("without a token, it does not serve HTTP", async (t) => {
      await assert.rejects(startHttp(t, { MCP_TOKEN: " " }), /Set MCP_TOKEN/);
    });
  }
}
