// Documents and a recording API for the tests of --openapi. Everything stays on loopback.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { scratchFolder } from "./cli.ts";

/** No test calls it: each sets MCP_API_URL, or replaces `servers`. */
export const UNUSED_SERVER = "http://127.0.0.1:9/unused";

export function documentOf(paths, more = {}) {
  const info = { title: "Test", version: "1" };
  return { openapi: "3.1.0", info, servers: [{ url: UNUSED_SERVER }], paths, ...more };
}

/** Writes files into a new folder, text as it is and anything else as JSON. Returns the first. */
export function writeFiles(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  return path.join(folder, Object.keys(files)[0]);
}

export const documentFile = (document) => writeFiles({ "api.json": document });

export const parameter = (name, location, schema, more = {}) => ({
  name,
  in: location,
  schema,
  ...(location === "path" && { required: true }),
  ...more,
});

export const bodyOf = (schema, mediaType = "application/json", more = {}) => ({
  required: true,
  content: { [mediaType]: { schema, ...more } },
});

/** One document, with references between YAML and JSON files in two folders. */
export const manyFiles = {
  "api/main.yaml": `
openapi: 3.0.3
servers: [{ url: /v1 }]
paths:
  /pets/{id}: { $ref: "paths/my%20pet.yaml" }
  /pets:
    description: { $ref: missing.md }
    post: { $ref: "paths/operations.json#/add" }
components:
  schemas:
    Name: { type: string, maxLength: 9, example: { $ref: nowhere } }
`,
  "api/paths/my pet.yaml": `
parameters: [{ $ref: "../common.yaml#/Id" }]
get: { operationId: getPet }
`,
  "api/paths/operations.json": {
    add: { operationId: "addPet", requestBody: bodyOf({ $ref: "../common.yaml#/Pet" }) },
  },
  "api/common.yaml": `
Id: { name: id, in: path, schema: { type: integer } }
Pet:
  properties:
    name: { $ref: "main.yaml#/components/schemas/Name" }
    example: { $ref: "#/Id/schema" }
    parent: { $ref: "#/Pet" }
`,
};

/**
 * Records every request. `answer(...replies)` sets the next replies, of which the last repeats:
 * `{status, headers, body}`, or a function of the response and the request.
 */
export async function startRecorder(listen = createServer) {
  let replies = [{}];
  const requests = [];
  const server = listen(async (request, response) => {
    const { method, url, headers } = request;
    const bytes = await buffer(request);
    requests.push({ method, url, headers, bytes, body: bytes.toString() });
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    if (typeof reply === "function") {
      reply(response, request);
      return;
    }
    const { status = 200, body = {} } = reply;
    response.writeHead(status, { "content-type": "application/json", ...reply.headers });
    response.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    server,
    requests,
    port: server.address().port,
    url: `http://127.0.0.1:${server.address().port}`,
    answer(...next) {
      replies = next.length > 0 ? next : [{}];
      requests.length = 0;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A recorder that closes when the test ends. */
export async function recorderFor(t, listen) {
  const recorder = await startRecorder(listen);
  t.after(() => recorder.close());
  return recorder;
}
