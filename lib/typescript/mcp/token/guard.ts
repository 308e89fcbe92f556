// One bearer token, MCP_TOKEN, for everyone who may use the server.
import { createHash, timingSafeEqual } from "node:crypto";
import { type AuthInfo, OAuthError, OAuthErrorCode } from "@modelcontextprotocol/server";
import { Refusal } from "../errors.ts";
import { type Guard, identifyBearer } from "../http/guard.ts";
import { isLoopback, type Settings, variable } from "../http/settings.ts";

const MIN_TOKEN_LENGTH = 32;

export function requireToken(): Guard {
  const secret = variable("MCP_TOKEN");
  if (!secret) {
    throw new Refusal("Set MCP_TOKEN to a long random secret to serve HTTP.");
  }
  if (secret.length < MIN_TOKEN_LENGTH || /[^!-~]/.test(secret)) {
    throw new Refusal(
      `MCP_TOKEN must be ${MIN_TOKEN_LENGTH} or more ASCII characters, without spaces. ` +
        "Make one with: openssl rand -hex 32",
    );
  }
  const expected = digest(secret);

  async function verifyAccessToken(token: string): Promise<AuthInfo> {
    if (!timingSafeEqual(digest(token), expected)) {
      throw new OAuthError(OAuthErrorCode.InvalidToken, "Wrong token");
    }
    return { token, clientId: "token", scopes: [], expiresAt: Infinity };
  }

  return { identify: (request) => identifyBearer(request, { verifyAccessToken }) };
}

/** Without a token, it serves this machine alone. */
export function requireTokenIfSet({ bind, publicUrl }: Settings): Guard {
  if (variable("MCP_TOKEN")) {
    return requireToken();
  }
  if (publicUrl || !isLoopback(bind)) {
    throw new Refusal("Set MCP_TOKEN to a long random secret to serve beyond loopback.");
  }
  console.error("MCP_TOKEN is not set, so any program on this machine may use this server.");
  return { identify: async () => ({ token: "", clientId: "local", scopes: [] }) };
}

/** Digests have one length, so comparing them takes the same time for any guess. */
function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
