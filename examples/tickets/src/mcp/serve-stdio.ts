// Runs the SDK over the project's own line framing, because the SDK's stdio transport drops bad
// lines in silence and loses the replies that are due at end of input.
import type { JSONRPCMessage, McpServer, Transport } from "@modelcontextprotocol/server";
import * as sdk from "@modelcontextprotocol/server/stdio";
import { createApp } from "./app.ts";
import type { Server } from "./index.ts";
import { type Id, type Message, type RpcResponse, SUBSCRIPTION_KEY } from "./protocol.ts";
import { connect, send } from "./stdio.ts";
import { type Filter, Subscriptions } from "./subscriptions.ts";

export function serveStdio(server: Server): void {
  const subscriptions = new Subscriptions(server, send);

  function receive(message: Message): void {
    const { method, params } = message;
    if (method === "notifications/initialized") {
      subscriptions.startLegacyListNotices();
    } else if (method === "notifications/cancelled") {
      subscriptions.endListen(params.requestId as Id);
    }
    transport.onmessage?.({ jsonrpc: "2.0", ...message } as JSONRPCMessage);
  }

  function receiveResponse(response: RpcResponse): void {
    transport.onmessage?.({ jsonrpc: "2.0", ...response } as JSONRPCMessage);
  }

  /** The SDK answers a listen request by itself. Its acknowledgement says what to watch. */
  function startListening({ method, params }: Message): void {
    const id = params._meta?.[SUBSCRIPTION_KEY] as Id;
    try {
      subscriptions.listen(id, params.notifications as Filter);
      send({ method, params });
    } catch (error) {
      receive({ method: "notifications/cancelled", params: { requestId: id } });
      send({ id, error });
    }
  }

  const transport: Transport = {
    async start() {
      connect({ receive, receiveResponse, close: () => connection.close() });
    },
    async close() {},
    async send(message) {
      if ("method" in message && message.method === "notifications/subscriptions/acknowledged") {
        startListening(message as Message);
        return;
      }
      if (!("method" in message) && message.id !== undefined) {
        subscriptions.endListen(message.id);
      }
      send(message);
    },
  };

  const connection = sdk.serveStdio(() => withLegacySubscribe(createApp(server), subscriptions), {
    transport,
    onerror: (error) => console.error(error.message),
  });
}

/** The SDK leaves these two methods to the server. */
function withLegacySubscribe(app: McpServer, subscriptions: Subscriptions): McpServer {
  if (app.server.getCapabilities().resources?.subscribe) {
    app.server.setRequestHandler("resources/subscribe", ({ params }) => {
      subscriptions.subscribe(params.uri);
      return {};
    });
    app.server.setRequestHandler("resources/unsubscribe", ({ params }) => {
      subscriptions.unsubscribe(params.uri);
      return {};
    });
  }
  return app;
}
