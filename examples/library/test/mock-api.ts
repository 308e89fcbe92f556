// Stands in for the API on loopback. It records each request and answers as a test tells it to.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface RecordedRequest {
  method: string;
  /** The path and the query. */
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface MockApi {
  /** Points a server at the mock, and clears any real credentials. */
  env: Record<string, string>;
  requests: RecordedRequest[];
  /** What every request gets. A test may replace it. */
  reply: { status: number; body: unknown };
  close(): Promise<void>;
}

export async function startMockApi(): Promise<MockApi> {
  const server = createServer(async (request, response) => {
    const { method = "", url = "", headers } = request;
    mock.requests.push({ method, url, headers, body: await text(request) });
    response.writeHead(mock.reply.status, { "content-type": "application/json" });
    response.end(JSON.stringify(mock.reply.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const mock: MockApi = {
    env: {
      MCP_API_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      MCP_API_TOKEN: "",
      MCP_API_USER: "",
      MCP_API_PASSWORD: "",
      MCP_API_HEADERS: "",
      no_proxy: "127.0.0.1",
    },
    requests: [],
    reply: { status: 200, body: {} },
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
  return mock;
}
