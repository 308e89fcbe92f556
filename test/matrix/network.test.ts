// The generator's own requests, behind a proxy and with a private certificate authority.
import assert from "node:assert/strict";
import { createServer } from "node:https";
import { connect } from "node:net";
import path from "node:path";
import { test } from "node:test";
import { certificate } from "../support/certificate.ts";
import { cli } from "../support/cli.ts";
import { documentOf, recorderFor } from "../support/openapi.ts";
import { assertRan } from "../support/project.ts";

const NONE = Object.fromEntries(
  ["http_proxy", "https_proxy", "all_proxy", "no_proxy"]
    .flatMap((name) => [name, name.toUpperCase()])
    .concat("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE")
    .map((name) => [name, ""]),
);

/** A document for a GET, and for a POST the least that a server of the first era can answer. */
function answer(response, { method }, requests) {
  const { id, method: asked } = method === "POST" ? JSON.parse(requests.at(-1).body) : {};
  const results = {
    initialize: {
      protocolVersion: "2025-11-25",
      capabilities: { tools: {} },
      serverInfo: { name: "far", version: "1" },
    },
    "tools/list": { tools: [{ name: "far_tool", inputSchema: { type: "object" } }] },
  };
  const outcome = results[asked]
    ? { result: results[asked] }
    : { error: { code: -32601, message: "no" } };
  const body = asked ? { jsonrpc: "2.0", id, ...outcome } : documentOf({ "/a": { get: {} } });
  const isNotice = asked && id === undefined;
  response.writeHead(isNotice ? 202 : 200, { "content-type": "application/json" });
  response.end(isNotice ? "" : JSON.stringify(body));
}

async function serverFor(t, listen) {
  const server = await recorderFor(t, listen);
  server.answer((response, request) => answer(response, request, server.requests));
  return server;
}

const commandsFor = (url) => [
  ["server", "--openapi", `${url}/api.json`, "--dry-run"],
  ["call", "--url", `${url}/mcp`],
];

test("--openapi and call --url go through the proxy, unless NO_PROXY names the host", async (t) => {
  const [server, proxy] = [await serverFor(t), await serverFor(t)];
  const env = { ...NONE, HTTP_PROXY: `ada:secret@127.0.0.1:${proxy.port}` };
  for (const command of commandsFor(server.url)) {
    assertRan(await cli(command, { env }));
    const { url, headers } = proxy.requests.at(-1);
    assert.equal(url, command[2]);
    assert.equal(headers["proxy-authorization"], `Basic ${btoa("ada:secret")}`);
  }
  assert.deepEqual(server.requests, []);

  const [command] = commandsFor(server.url);
  assertRan(await cli(command, { env: { ...env, no_proxy: "127.0.0.1" } }));
  assert.equal(server.requests.length, 1);
  const { stderr } = await cli(command, { env: { ...NONE, HTTP_PROXY: "ftp://ada:secret@a" } });
  assert.match(stderr, /^(?!.*secret).*HTTP_PROXY must be/s);
});

test("a private authority is trusted by the usual variables, also in a tunnel", async (t) => {
  const { file, key, cert } = await certificate();
  const server = await serverFor(t, (handle) => createServer({ key, cert }, handle));
  const proxy = await recorderFor(t);
  const tunnels = [];
  proxy.server.on("connect", (request, socket) => {
    tunnels.push(request.url);
    const target = connect(server.port, "127.0.0.1").on("error", () => {});
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(target).pipe(socket);
  });

  const [create, call] = commandsFor(`https://127.0.0.1:${server.port}`);
  assert.match((await cli(create, { env: NONE })).stderr, /self.signed/);
  assertRan(await cli(create, { env: { ...NONE, SSL_CERT_FILE: file } }));
  assertRan(await cli(call, { env: { ...NONE, SSL_CERT_DIR: path.dirname(file) } }));
  assert.deepEqual(tunnels, []);

  const env = { ...NONE, https_proxy: proxy.url, NODE_EXTRA_CA_CERTS: file };
  assertRan(await cli(create, { env }));
  assert.match((await cli(call, { env })).stdout, /far_tool/);
  assert.deepEqual([...new Set(tunnels)], [`127.0.0.1:${server.port}`]);
});
