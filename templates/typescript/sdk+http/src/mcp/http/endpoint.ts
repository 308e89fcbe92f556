// The SDK's stateless handler for both eras, joined to the resources' change notices.
import type { ServerResponse } from "node:http";
import { finished } from "node:stream";
import { type AuthInfo, createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import { createApp } from "../app.ts";
import { type Id, invalidParams, type Message } from "../protocol.ts";
import { type Filter, Subscriptions } from "../subscriptions.ts";
import type { Server, Stop } from "../index.ts";
import { isStream, keptAlive } from "./keep-alive.ts";
import { badRequest } from "./request.ts";

const MAX_URIS = 1000;
/** The topic of the resource list. Every other topic is a URI. */
const LIST = 0;

export function createEndpoint(server: Server) {
  // The SDK makes an app for each request. A mistake in it should show now, not as a 500 later.
  const { resources } = createApp(server).server.getCapabilities();
  const handler = createMcpHandler(({ era }) => {
    const app = createApp(server);
    // Without a session, a legacy client has no stream to hear of changes on.
    if (era === "legacy" && resources) {
      app.server.registerCapabilities({ resources: { subscribe: false, listChanged: false } });
    }
    return app;
  });

  const watches = new Subscriptions(server, ({ params: { uri } }) => {
    if (typeof uri === "string") handler.notify.resourceUpdated(uri);
    else handler.notify.resourcesChanged();
  });
  const listeners = new Map<Id, number>();

  /** The SDK sends a notice to every stream that wants it, so those streams share one watch. */
  function watch(topic: Id, filter: Filter): Stop {
    if (!listeners.has(topic)) watches.listen(topic, filter);
    listeners.set(topic, (listeners.get(topic) ?? 0) + 1);
    return () => {
      const left = (listeners.get(topic) ?? 1) - 1;
      if (left > 0) return void listeners.set(topic, left);
      listeners.delete(topic);
      watches.cancel(topic);
    };
  }

  async function answer(
    request: Request,
    message: Message,
    authInfo: AuthInfo,
    outgoing: ServerResponse,
  ): Promise<Response> {
    const response = await keptAlive(handler.fetch(request, { parsedBody: message, authInfo }));
    const filter = message.params?.notifications as Filter | undefined;
    if (message.method !== "subscriptions/listen" || !filter) return response;
    if (!isStream(response) || (await isLegacyRequest(request, message))) return response;

    const { resourcesListChanged, resourceSubscriptions: uris = [] } = filter;
    if (uris.length > MAX_URIS) {
      await response.body?.cancel();
      return badRequest(invalidParams(`A stream may follow ${MAX_URIS} resources`), message.id);
    }
    const stops = uris.map((uri) => watch(uri, { resourceSubscriptions: [uri] }));
    if (resourcesListChanged) stops.push(watch(LIST, { resourcesListChanged }));
    finished(outgoing, () => {
      for (const stop of stops) stop();
    });
    return response;
  }

  return { answer, close: handler.close };
}
