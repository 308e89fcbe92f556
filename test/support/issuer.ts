import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";

export const AUDIENCE = "https://mcp.example.com/mcp";

/** An OAuth issuer on loopback, with a path as a tenant has. A test may change its `documents`. */
export async function startIssuer(t) {
  const documents = new Map();
  const userAgents = new Set();
  const http = createServer(({ url, headers }, response) => {
    userAgents.add(headers["user-agent"]);
    response.writeHead(documents.has(url) ? 200 : 404).end(JSON.stringify(documents.get(url)));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  t.after(() => http.close().closeAllConnections());

  const url = `http://127.0.0.1:${http.address().port}/tenant`;
  const pairs = {};
  const keys = [];
  for (const alg of ["RS256", "ES256", "EdDSA"]) {
    pairs[alg] = await generateKeyPair(alg);
    keys.push({ ...(await exportJWK(pairs[alg].publicKey)), kid: alg });
  }
  documents.set("/tenant/keys", { keys });
  documents.set("/.well-known/oauth-authorization-server/tenant", {
    issuer: url,
    jwks_uri: `${url}/keys`,
  });

  const exp = Math.floor(Date.now() / 1000) + 3600;
  const claims = { iss: url, aud: AUDIENCE, sub: "ada", exp, scope: "mcp:read mcp:write" };
  const sign = (changes = {}, { alg = "RS256", kid = alg, key = pairs[alg].privateKey } = {}) =>
    new SignJWT({ ...claims, ...changes }).setProtectedHeader({ alg, kid }).sign(key);
  const env = { MCP_OAUTH_ISSUER: url, MCP_OAUTH_AUDIENCE: AUDIENCE };
  return { url, documents, userAgents, claims, pairs, sign, env };
}
