// OAuth 2.1, as a resource server. `mcp:read` allows whatever only reads, `mcp:write` everything.
import {
  bearerAuthChallengeResponse,
  getOAuthProtectedResourceMetadataUrl,
  OAuthError,
  OAuthErrorCode,
  verifyBearerToken,
} from "@modelcontextprotocol/server";
import { Refusal, type Server } from "../index.ts";
import type { Message } from "../protocol.ts";
import { TokenVerifier } from "./issuer.ts";
import { admitListener } from "./listeners.ts";
import type { Guard } from "./server.ts";
import { type Settings, variable } from "./settings.ts";

const READ = "mcp:read";
const WRITE = "mcp:write";
const METADATA_PATH = "/.well-known/oauth-protected-resource";

export function createGuard(server: Server, { publicUrl }: Settings): Guard {
  const issuer = variable("MCP_OAUTH_ISSUER");
  const audience = variable("MCP_OAUTH_AUDIENCE");
  if (!issuer || !audience) {
    throw new Refusal("Set MCP_OAUTH_ISSUER and MCP_OAUTH_AUDIENCE to serve HTTP.");
  }
  const userAgent = `${server.info.name}/${server.info.version}`;
  const verifier = new TokenVerifier(issuer, audience, userAgent);
  const resourceOf = (request: Request): URL => publicUrl ?? new URL("/mcp", request.url);

  return {
    publish(request) {
      if (!new URL(request.url).pathname.startsWith(METADATA_PATH)) {
        return undefined;
      }
      const metadata = {
        resource: resourceOf(request),
        authorization_servers: [issuer],
        scopes_supported: [READ, WRITE],
        bearer_methods_supported: ["header"],
      };
      return Response.json(metadata, { headers: { "access-control-allow-origin": "*" } });
    },

    async identify(request) {
      const authorization = request.headers.get("authorization");
      const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(resourceOf(request));
      try {
        return await verifyBearerToken(authorization, { verifier, resourceMetadataUrl });
      } catch (error) {
        // A client asks the issuer for the scopes that the challenge names.
        const requiredScopes = [READ, WRITE];
        return bearerAuthChallengeResponse(error, { requiredScopes, resourceMetadataUrl });
      }
    },

    async admit(exchange, endpoint) {
      const { scopes, resourceMetadataUrl } = exchange.caller;
      const needed = scopeNeeded(server, exchange.message);
      if (!scopes.includes(needed) && !scopes.includes(WRITE)) {
        const error = new OAuthError(OAuthErrorCode.InsufficientScope, `This needs ${needed}`);
        const requiredScopes = [needed];
        return bearerAuthChallengeResponse(error, { requiredScopes, resourceMetadataUrl });
      }
      if (exchange.message.method === "subscriptions/listen") {
        return admitListener(exchange, endpoint);
      }
      return endpoint.answer(exchange);
    },
  };
}

/** A tool that does not say that it only reads counts as one that writes. */
function scopeNeeded(server: Server, { method, params }: Message): string {
  const tool = method === "tools/call" ? server.tools[String(params.name)] : undefined;
  return tool && !tool.annotations?.readOnlyHint ? WRITE : READ;
}
