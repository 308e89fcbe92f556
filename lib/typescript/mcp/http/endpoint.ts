// The SDK's stateless handler for both eras, joined to the resources' change notices.
import type { ServerResponse } from "node:http";
import { finished } from "node:stream";
import { type AuthInfo, createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import { invalidParams } from "../errors.ts";
import type { Server } from "../load.ts";
import { createApp } from "../sdk/app.ts";
import { SharedWatches } from "../sdk/watches.ts";
import type { Filter } from "../watch.ts";
import { badRequest, type Message } from "./request.ts";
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

export function createEndpoint(server: Server): Endpoint {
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
  const watches = new SharedWatches(server, handler.notify);

  async function answer({ request, message, caller, outgoing }: Exchange): Promise<Response> {
    const pending = handler.fetch(acceptingBoth(request), {
      parsedBody: message,
      authInfo: caller,
    });
    if (message.method !== "subscriptions/listen" || (await isLegacyRequest(request, message))) {
      return asksForStream(request) ? keptAlive(pending) : asPlainJson(await pending);
    }

    const response = await pending;
    if (!isStream(response)) {
      return response;
    }
    // The SDK has checked the filter's shape.
    const filter = message.params?.notifications as Filter;
    if ((filter.resourceSubscriptions?.length ?? 0) > MAX_URIS) {
      await response.body?.cancel();
      return badRequest(invalidParams(`A stream may follow ${MAX_URIS} resources`), message.id);
    }
    finished(outgoing, watches.follow(filter));
    return response;
  }

  return { answer, close: handler.close };
}
