// The SDK's stateless handler for both eras, joined to the resources' change notices.
import type { ServerResponse } from "node:http";
import { finished } from "node:stream";
import { type AuthInfo, createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import { createApp } from "../app.ts";
import type { Server, Stop } from "../index.ts";
import { invalidParams, type Message } from "../protocol.ts";
import { type Filter, stopAll, watchIfKnown, watchLists } from "../subscriptions.ts";
import { badRequest } from "./request.ts";
import { acceptingBoth, asksForStream, asPlainJson, isStream, keptAlive } from "./streams.ts";

/** A request that has passed the guards. */
export interface Exchange {
  request: Request;
  message: Message;
  caller: AuthInfo;
  outgoing: ServerResponse;
}

export interface Endpoint {
  answer(exchange: Exchange): Promise<Response>;
  close(): Promise<void>;
}

const MAX_URIS = 1000;
const RESOURCE_LIST = Symbol("the list of resources");

export function createEndpoint(server: Server): Endpoint {
  // The SDK makes an app for each request. A mistake in it should show now, not as a 500 later.
  const { resources } = createApp(server).server.getCapabilities();
  const watches = new SharedWatches();
  const handler = createMcpHandler(({ era }) => {
    const app = createApp(server);
    // Without a session, a legacy client has no stream to hear of changes on.
    if (era === "legacy" && resources) {
      app.server.registerCapabilities({ resources: { subscribe: false, listChanged: false } });
    }
    return app;
  });

  function watch(filter: Filter): Stop {
    const stops = (filter.resourceSubscriptions ?? []).map((uri) => {
      const changed = () => handler.notify.resourceUpdated(uri);
      return watches.join(uri, () => watchIfKnown(server, uri, changed));
    });
    if (filter.resourcesListChanged) {
      const changed = () => handler.notify.resourcesChanged();
      stops.push(watches.join(RESOURCE_LIST, () => watchLists(server, changed)));
    }
    return stopAll(stops);
  }

  async function answer({ request, message, caller, outgoing }: Exchange): Promise<Response> {
    const parsedBody = { jsonrpc: "2.0", ...message };
    const pending = handler.fetch(acceptingBoth(request), { parsedBody, authInfo: caller });
    if (message.method !== "subscriptions/listen" || (await isLegacyRequest(request, parsedBody))) {
      return asksForStream(request) ? keptAlive(pending) : asPlainJson(await pending);
    }

    const response = await pending;
    if (!isStream(response)) {
      return response;
    }
    // The SDK has checked the filter's shape.
    const filter = message.params.notifications as Filter;
    if ((filter.resourceSubscriptions?.length ?? 0) > MAX_URIS) {
      await response.body?.cancel();
      return badRequest(invalidParams(`A stream may follow ${MAX_URIS} resources`), message.id);
    }
    finished(outgoing, watch(filter));
    return response;
  }

  return { answer, close: handler.close };
}

/** The SDK sends a notice to every stream that wants it, so those streams share one watch. */
class SharedWatches {
  readonly #byTopic = new Map<string | symbol, { listeners: number; stop: Stop }>();

  /** Starts the topic's watch for its first listener. The result stops it after the last. */
  join(topic: string | symbol, start: () => Stop): Stop {
    const watch = this.#byTopic.get(topic) ?? { listeners: 0, stop: start() };
    this.#byTopic.set(topic, watch);
    watch.listeners += 1;

    return () => {
      watch.listeners -= 1;
      if (watch.listeners === 0) {
        this.#byTopic.delete(topic);
        watch.stop();
      }
    };
  }
}
