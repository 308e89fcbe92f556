// The Keycloak that .ci/run starts, and an API on loopback that trusts it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { documentFile, documentOf } from "../support/openapi.ts";
import { provided } from "../support/provided.ts";

export const issuer = provided("KEYCLOAK_ISSUER");
export const endpoint = (name) => `${issuer}/protocol/openid-connect/${name}`;
export const PASSWORD = "test-only";
export const SERVER_CLIENT = {
  MCP_API_CLIENT_ID: "server",
  MCP_API_CLIENT_SECRET: "test-only-secret",
};

export async function post(url, form) {
  const response = await fetch(url, { method: "POST", body: new URLSearchParams(form) });
  const text = await response.text();
  assert.equal(response.status, 200, text);
  return text && JSON.parse(text);
}

/** What a person's host would get. */
export function signIn(username, { url = endpoint("token"), ...more } = { scope: "mcp:write" }) {
  return post(url, {
    grant_type: "password",
    client_id: "host",
    username,
    password: PASSWORD,
    ...more,
  });
}

export async function addUsers(names) {
  const { origin } = new URL(issuer);
  const url = `${origin}/realms/master/protocol/openid-connect/token`;
  const admin = await signIn("admin", { url, client_id: "admin-cli" });
  const users = names.map((username) => ({
    username,
    enabled: true,
    email: `${username}@example.com`,
    firstName: username,
    lastName: "Test",
    credentials: [{ type: "password", value: PASSWORD }],
  }));
  const response = await fetch(`${origin}/admin/realms/team/partialImport`, {
    method: "POST",
    headers: { authorization: `Bearer ${admin.access_token}`, "content-type": "application/json" },
    body: JSON.stringify({ ifResourceExists: "SKIP", users }),
  });
  assert.equal(response.status, 200, await response.text());
}

export const openId = {
  type: "openIdConnect",
  openIdConnectUrl: `${issuer}/.well-known/openid-configuration`,
};

export function documentWith(scheme) {
  const paths = { "/me": { get: { operationId: "me" } } };
  const components = { securitySchemes: { scheme } };
  return documentFile(documentOf(paths, { components, security: [{ scheme: [] }] }));
}

/** It says whose token it got, and echoes it. `tokens` has that of each request. */
export async function startApi(t, audience) {
  const keys = createRemoteJWKSet(new URL(endpoint("certs")));
  const revoked = new Set();
  const held = [];
  let together = 0;
  const api = {
    tokens: [],
    /** Refuses the tokens so far. The first `count` refusals are sent at the same moment. */
    revoke(count = 1) {
      for (const token of api.tokens) revoked.add(token);
      together = count;
    },
  };

  const http = createServer(async ({ headers }, response) => {
    const token = headers.authorization?.replace("Bearer ", "") ?? "";
    api.tokens.push(token);
    const verified = await jwtVerify(token, keys, { issuer, audience }).catch(() => {});
    if (verified && !revoked.has(token)) {
      const body = { user: verified.payload.preferred_username, echo: token };
      return response
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify(body));
    }
    if (held.push(response) >= together) {
      together = 0;
      for (const each of held.splice(0)) each.writeHead(401).end();
    }
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  t.after(() => http.close().closeAllConnections());
  return Object.assign(api, { env: { MCP_API_URL: `http://127.0.0.1:${http.address().port}` } });
}
