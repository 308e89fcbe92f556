// Prism judges our requests against the document that they came from.
import assert from "node:assert/strict";
import { test } from "node:test";
import { readCatalog } from "../../src/sources/api/document/read.ts";
import { sampleFields, sampleOf } from "../../src/sources/api/document/sample.ts";
import { recorderFor } from "../support/openapi.ts";
import { publicDocument, startPrism } from "../support/openapi-tools.ts";
import { generate } from "../support/project.ts";
import { connect } from "../support/wire.ts";

/** Every argument, and every field of the body, for which a value can be made. */
function fullArguments(operation) {
  const filled = (properties = {}) =>
    Object.fromEntries(
      Object.entries(properties).map(([name, schema]) => [name, sampleOf(schema)]),
    );
  const { body } = operation.arguments;
  return {
    ...filled(operation.arguments),
    ...(body?.properties && { body: filled(body.properties) }),
  };
}

test("Prism accepts a request for a broad sample of Gitea's operations, and both languages send the same", async (t) => {
  const document = publicDocument("gitea.json");
  const [prism, recorder] = await Promise.all([startPrism(t, document), recorderFor(t)]);
  const wires = [];
  for (const language of ["typescript", "python"]) {
    const flags = ["--openapi", document, "--base-url", recorder.url, "--access", "full"];
    const { launch } = await generate([...flags, "--language", language]);
    wires.push(await connect(t, launch, { env: { MCP_API_TOKEN: "token abcdef" } }));
  }

  const judge = async ({ method, url, headers, bytes }) => {
    const { host: _host, connection: _connection, ...passed } = headers;
    const body = bytes.length > 0 ? bytes : undefined;
    const reply = await fetch(prism + url, { method, headers: passed, body, redirect: "manual" });
    await reply.arrayBuffer();
    const violations = JSON.parse(reply.headers.get("sl-violations") ?? "[]");
    const own = violations.filter(({ location }) => location[0] === "request");
    return reply.status >= 400 || own.length > 0
      ? `${reply.status} ${JSON.stringify(own)}`
      : undefined;
  };

  const { operations } = await readCatalog(document, [], () => {});
  const refused = [];
  let last = null;
  for (const [index, operation] of operations.entries()) {
    const { name } = operation;
    assert.ok(sampleFields(operation.arguments, operation.required), name);
    const { tool } = await wires[0].call("api_describe", { name });
    recorder.answer();
    for (const wire of wires) await wire.call(tool, { name, arguments: fullArguments(operation) });

    const [ours, python] = recorder.requests.map(({ method, url, headers, body }) => {
      const boundary = /boundary=(.+)/.exec(headers["content-type"])?.[1];
      return [method, url, headers.accept, boundary ? body.replaceAll(boundary, "") : body];
    });
    assert.deepEqual(python, ours, name);
    // Prism is slow, and the reads are much alike. It fails to make up a reply that is a file.
    const isJudged = operation.endpoint.body || index % 4 === 0;
    const verdict = isJudged && !/raw_file/.test(name) && (await judge(recorder.requests[0]));
    if (verdict) refused.push(`${name}: ${verdict}`);
    if (name === "issue_create_issue") last = recorder.requests[0];
  }
  assert.deepEqual(refused, []);
  assert.equal(operations.length, 467);

  const { "content-length": _, ...headers } = last.headers;
  assert.match(
    await judge({ ...last, headers, bytes: Buffer.from('{"title":1}') }),
    /^4/,
    "Prism can refuse",
  );
});
