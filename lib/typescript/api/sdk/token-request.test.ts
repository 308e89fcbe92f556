import assert from "node:assert/strict";
import { test } from "node:test";
import type { PostTokenRequest, TokenRequest } from "../sign-in/provider.ts";
import * as plain from "../sign-in/token-request.ts";
import { postTokenRequest } from "./token-request.ts";

/** What a provider reads in the request. */
async function meaningOf(post: PostTokenRequest, proof: TokenRequest["proof"]): Promise<unknown> {
  const client = { id: "my-app", secret: "é :+%&" };
  const grant = { grant_type: "refresh_token", refresh_token: "a+b=" };
  const request = { url: new URL("http://127.0.0.1/token?tenant=7"), client, proof, grant };
  const response = await post(request, async (url, { method, headers, body = [] }) => {
    const basic = new URLSearchParams(`pair=${atob(headers.authorization?.slice(6) ?? "")}`).get(
      "pair",
    );
    return Response.json({ url, method, basic, form: Object.fromEntries(body) });
  });
  return response.json();
}

for (const proof of ["client_secret_basic", "client_secret_post", "none"] as const) {
  test(`both runtimes say the same with ${proof}`, async () => {
    assert.deepEqual(
      await meaningOf(postTokenRequest, proof),
      await meaningOf(plain.postTokenRequest, proof),
    );
  });
}
