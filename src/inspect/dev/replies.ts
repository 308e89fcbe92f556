// The replies that `dev` writes or changes itself.
import { isObject } from "../../system/json.ts";
import type { Fields } from "../client/json.ts";
import { LEGACY_REVISION, MODERN_REVISION } from "../client/protocol.ts";
import { INTERNAL_ERROR, isModern, LEGACY_VERSIONS, type Reply, type Request } from "./messages.ts";

/** What a server would answer if it had the feature, and nothing in it yet. */
const EMPTY_RESULTS = new Map<string, Fields>([
  ["prompts/list", { prompts: [] }],
  ["resources/list", { resources: [] }],
  ["resources/templates/list", { resourceTemplates: [] }],
  ["resources/subscribe", {}],
  ["resources/unsubscribe", {}],
  ["completion/complete", { completion: { values: [] } }],
]);

function resultFor(request: Request, result: Fields): Reply {
  if (!isModern(request)) return { result };
  const isCacheable = /\/(list|discover)$/.test(request.method);
  const caching = isCacheable ? { ttlMs: 0, cacheScope: "private" } : {};
  return { result: { ...result, resultType: "complete", ...caching } };
}

/** A host reads the capabilities once, so they must cover whatever a later save may add. */
export function withDevCapabilities(result: Fields): Fields {
  const own = isObject(result.capabilities) ? result.capabilities : {};
  const capabilities = {
    completions: {},
    ...own,
    tools: { listChanged: true },
    prompts: { listChanged: true },
    resources: { listChanged: true, subscribe: true },
  };
  return { ...result, capabilities };
}

/** For a method that those capabilities promise, and that the server does not have. */
export function emptyReply(request: Request): Reply | undefined {
  const result = EMPTY_RESULTS.get(request.method);
  return result && resultFor(request, result);
}

export function failedReply(request: Request, text: string): Reply {
  if (request.method !== "tools/call") return { error: { code: INTERNAL_ERROR, message: text } };
  return resultFor(request, { content: [{ type: "text", text }], isError: true });
}

/** Someone who calls a tool that they have just written must learn why it is not there. */
export function withStaleNote(reply: Reply, failure: string): Reply {
  const text = `This reply is from before the last save. ${failure}`;
  const { error, result } = reply;
  if (error) return { error: { ...error, message: `${error.message}\n\n${text}` } };

  const content = Array.isArray(result?.content) ? result.content : [];
  return { result: { ...result, content: [...content, { type: "text", text }] } };
}

/** Keeps the host connected while no server runs. Its one tool puts the error where it is seen. */
export function standInReply(request: Request, name: string, failure: string): Reply {
  const serverInfo = { name, version: "0.0.0" };
  switch (request.method) {
    case "initialize": {
      const asked = LEGACY_VERSIONS.find((each) => each === request.params?.protocolVersion);
      const protocolVersion = asked ?? LEGACY_REVISION;
      return { result: withDevCapabilities({ protocolVersion, serverInfo }) };
    }
    case "server/discover": {
      const _meta = { "io.modelcontextprotocol/serverInfo": serverInfo };
      return resultFor(
        request,
        withDevCapabilities({ supportedVersions: [MODERN_REVISION], _meta }),
      );
    }
    case "ping":
      return resultFor(request, {});
    case "tools/list": {
      const tool = {
        name: "server_error",
        description: `The server is not running. Call this to see why. ${failure}`.slice(0, 1000),
        inputSchema: { type: "object", properties: {} },
        annotations: { readOnlyHint: true },
      };
      return resultFor(request, { tools: [tool] });
    }
    default:
      return emptyReply(request) ?? failedReply(request, failure);
  }
}
