// Runs the SDK over our own line framing, because its stdio transport drops bad lines in silence
// and loses the replies that are due at end of input.
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import * as sdk from "@modelcontextprotocol/server/stdio";
import { createApp } from "./app.ts";
import type { Server } from "./index.ts";
import { capabilitiesOf } from "./methods.ts";
import { type Id, type Message, SUBSCRIPTION_KEY } from "./protocol.ts";
import { connect, send } from "./stdio.ts";
import { type Filter, Subscriptions } from "./subscriptions.ts";

export function serveStdio(server: Server): void {
  const subscriptions = new Subscriptions(server, send);
  const moreMethods = capabilitiesOf(server).resources?.subscribe && subscriptions.legacyMethods;

  function receive({ id, method, params }: Message): void {
    if (method === "notifications/initialized") subscriptions.initialized();
    if (method === "notifications/cancelled") subscriptions.cancel(params?.requestId as Id);
    const message = { jsonrpc: "2.0", ...(id !== undefined && { id }), method, params };
    transport.onmessage?.(message as JSONRPCMessage);
  }

  const transport: Transport = {
    start: async () => connect(receive, () => connection.close()),
    close: async () => {},
    async send(message) {
      // The SDK answers a listen request by itself. Its acknowledgement tells us what to watch.
      const { id, method, params } = message as Partial<Message>;
      if (method === "notifications/subscriptions/acknowledged" && params) {
        subscriptions.listen(
          params._meta?.[SUBSCRIPTION_KEY] as Id,
          params.notifications as Filter,
        );
      }
      if (id !== undefined) subscriptions.cancel(id);
      send(message);
    },
  };
  const connection = sdk.serveStdio(() => createApp(server, moreMethods || {}), {
    transport,
    onerror: (error) => console.error(error.message),
  });
}
