// OAuth 2.1, as a resource server. `mcp:read` allows whatever only reads, `mcp:write` everything.
import {
  bearerAuthChallengeResponse,
  getOAuthProtectedResourceMetadataUrl,
  InMemoryTransport,
  type ListToolsResult,
  OAuthError,
  OAuthErrorCode,
  verifyBearerToken,
} from "@modelcontextprotocol/server";
import { createApp } from "../app.ts";
import { Refusal, type Server } from "../index.ts";
import { createVerifier } from "./issuer.ts";
import type { Guard } from "./server.ts";
import { type Settings, variable } from "./settings.ts";

const READ = "mcp:read";
const WRITE = "mcp:write";

/** Asks the app as a client would, which covers the tools of sdk-tools.ts too. */
async function writes(server: Server, name: unknown): Promise<boolean> {
  const [client, transport] = InMemoryTransport.createLinkedPair();
  const reply = new Promise((resolve) => {
    client.onmessage = resolve;
  });
  await createApp(server).connect(transport);
  await client.send({ jsonrpc: "2.0", id: 1, method: "tools/list" });
  const { result } = (await reply) as { result: ListToolsResult };
  return result.tools.some((tool) => tool.name === name && !tool.annotations?.readOnlyHint);
}

export function createGuard(server: Server, { publicUrl }: Settings): Guard {
  const issuer = variable("MCP_OAUTH_ISSUER");
  const audience = variable("MCP_OAUTH_AUDIENCE");
  if (!issuer || !audience) {
    throw new Refusal("Set MCP_OAUTH_ISSUER and MCP_OAUTH_AUDIENCE to serve HTTP.");
  }
  const verifier = createVerifier(issuer, audience);
  const resourceOf = (request: Request): URL => publicUrl ?? new URL("/mcp", request.url);

  return {
    publish(request) {
      if (!new URL(request.url).pathname.startsWith("/.well-known/oauth-protected-resource"))
        return;
      const metadata = {
        resource: resourceOf(request),
        authorization_servers: [issuer],
        scopes_supported: [READ, WRITE],
        bearer_methods_supported: ["header"],
      };
      return Response.json(metadata, { headers: { "access-control-allow-origin": "*" } });
    },

    identify(request) {
      const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(resourceOf(request));
      const options = { verifier, resourceMetadataUrl };
      return verifyBearerToken(request.headers.get("authorization"), options).catch((error) =>
        bearerAuthChallengeResponse(error, options),
      );
    },

    async permit({ scopes, resourceMetadataUrl }, { method, params }) {
      if (scopes.includes(WRITE)) return;
      const needed = method === "tools/call" && (await writes(server, params?.name)) ? WRITE : READ;
      if (scopes.includes(needed)) return;
      const error = new OAuthError(OAuthErrorCode.InsufficientScope, `This needs ${needed}`);
      return bearerAuthChallengeResponse(error, { requiredScopes: [needed], resourceMetadataUrl });
    },
  };
}
