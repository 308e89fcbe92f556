// Checks access tokens, which are JWTs, against the keys that their issuer publishes.
import { type AuthInfo, OAuthError, OAuthErrorCode } from "@modelcontextprotocol/server";
import { createRemoteJWKSet, errors, type JWTVerifyGetKey, jwtVerify } from "jose";
import { isObject } from "../schema.ts";
import { Refusal } from "../index.ts";
import { isLoopback, variable } from "./settings.ts";

const TIMEOUT_MS = 5000;

function secureUrl(name: string, text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname))) {
    return url;
  }
  throw new Refusal(`${name} must be an https URL, or an http URL on loopback.`);
}

/** Looks where OAuth (RFC 8414) and OpenID Connect put an issuer's metadata. */
async function discoverKeys(issuer: string): Promise<URL> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  for (const url of [
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]) {
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const metadata = await response.json().catch(() => undefined);
    if (isObject(metadata) && metadata.issuer === issuer && metadata.jwks_uri) {
      return secureUrl("The issuer's jwks_uri", String(metadata.jwks_uri));
    }
  }
  throw new Error("No metadata has a jwks_uri and spells the issuer as MCP_OAUTH_ISSUER does");
}

/** Fetched at first need, so that the server starts, and later recovers, while the issuer is down. */
function keysOf(issuer: string): JWTVerifyGetKey {
  const given = variable("MCP_OAUTH_JWKS_URL");
  let keys = given ? createRemoteJWKSet(secureUrl("MCP_OAUTH_JWKS_URL", given)) : undefined;
  return async (header, token) => {
    try {
      keys ??= createRemoteJWKSet(await discoverKeys(issuer));
      return await keys(header, token);
    } catch (error) {
      const { JOSENotSupported, JWKSMultipleMatchingKeys, JWKSNoMatchingKey } = errors;
      const tokenFaults = [JOSENotSupported, JWKSMultipleMatchingKeys, JWKSNoMatchingKey];
      if (tokenFaults.some((fault) => error instanceof fault)) throw error;
      // Not a 401, which would have the client throw away a good token.
      console.error(`Cannot get the keys of ${issuer}: ${(error as Error).message}`);
      throw new OAuthError(OAuthErrorCode.ServerError, "The issuer's keys are out of reach");
    }
  };
}

export function createVerifier(issuer: string, audience: string) {
  secureUrl("MCP_OAUTH_ISSUER", issuer);
  const keys = keysOf(issuer);
  const rules = { issuer, audience, requiredClaims: ["exp"] };
  return {
    async verifyAccessToken(token: string): Promise<AuthInfo> {
      const { payload } = await jwtVerify(token, keys, rules).catch((error) => {
        if (error instanceof OAuthError) throw error;
        throw new OAuthError(OAuthErrorCode.InvalidToken, error.message);
      });
      // Some issuers call the claim `scp`, and some make it a list.
      const scopes = [payload.scope ?? payload.scp ?? []].flat().join(" ").split(" ");
      const clientId = String(payload.client_id ?? payload.azp);
      return { token, clientId, scopes, expiresAt: payload.exp, extra: payload };
    },
  };
}
