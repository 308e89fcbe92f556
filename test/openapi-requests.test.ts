// What a document says of a request reaches the API, through a generated tool and through a search.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bodyOf, documentFile, documentOf, parameter, recorderFor } from "./support/openapi.ts";
import { generate } from "./support/project.ts";
import { connect } from "./support/wire.ts";

const text = { type: "string" };
const int64 = { type: "integer", format: "int64" };
const BIG = "9007199254740993";

const profile = {
  additionalProperties: false,
  properties: {
    id: { ...int64, readOnly: true },
    bio: text,
    url: { type: "string", format: "uri" },
    name: { type: "string", minLength: 1 },
    age: { type: "integer" },
    tags: { type: "array", items: { enum: ["a"] }, minItems: 1 },
    links: { type: "array", items: { oneOf: [{ properties: { to: int64, note: text } }, text] } },
  },
  required: ["name"],
};
const patches = ["json-patch+json", "merge-patch+json", "apply-patch+yaml"].map((type) => [
  `application/${type}`,
  { schema: { type: "object" } },
]);

const document = documentOf(
  {
    "/profiles/{id}": {
      parameters: [parameter("id", "path", int64)],
      put: { operationId: "put", requestBody: bodyOf(profile) },
      patch: { operationId: "patch", requestBody: { content: Object.fromEntries(patches) } },
    },
    "/calls": {
      get: {
        operationId: "calls",
        security: [{ key: [] }],
        parameters: [
          parameter("Api-Version", "header", { ...text, default: "2030-01" }),
          ...["StartTime<", "StartTime>"].map((name) => parameter(name, "query", text)),
        ],
      },
    },
  },
  {
    security: [{ bearer: [] }],
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        key: { type: "apiKey", in: "header", name: "X-Key" },
      },
    },
  },
);

// The modes share the library, and so take turns in the languages.
for (const [language, tools] of [
  ["typescript", "each"],
  ["python", "each"],
  ["typescript", "search"],
]) {
  test(`${language}, ${tools}: a request holds all that the model and the document say`, async (t) => {
    const api = await recorderFor(t);
    const { launch } = await generate([
      ...["--openapi", documentFile(document), "--base-url", api.url, "--access", "write"],
      ...["--language", language, "--tools", tools],
    ]);
    const wire = await connect(t, launch, { env: { MCP_API_TOKEN: "secret-token" } });
    const callOf = (name, args) =>
      tools === "each"
        ? [name, args]
        : [name === "calls" ? "api_read" : "api_write", { name, arguments: args }];
    const sent = async (name, args) => {
      await wire.call(...callOf(name, args));
      return api.requests.at(-1);
    };

    const empty = {
      id: 7,
      bio: null,
      url: "",
      name: " ",
      age: "",
      tags: [],
      links: [{ note: null }, null],
    };
    assert.deepEqual(JSON.parse((await sent("put", { id: 7, body: empty })).body), empty);
    const wrong = { id: 7, body: { name: "a", url: "no uri" } };
    assert.match(await wire.refusal(...callOf("put", wrong)), /body.url must be/);

    const big = await sent("put", { id: BIG, body: { id: BIG, name: BIG, links: [{ to: BIG }] } });
    assert.equal(big.url, `/profiles/${BIG}`);
    for (const part of [`"id":${BIG}`, `"name":"${BIG}"`, `"to":${BIG}`]) {
      assert.ok(big.body.includes(part), big.body);
    }
    assert.equal(big.headers.authorization, "Bearer secret-token");

    for (const [body, type] of [
      [{ spec: null }, "application/merge-patch+json"],
      [[{ op: "replace", path: "/a", value: null }], "application/json-patch+json"],
    ]) {
      const request = await sent("patch", { id: 7, body });
      assert.deepEqual([JSON.parse(request.body), request.headers["content-type"]], [body, type]);
    }

    const { url, headers } = await sent("calls", { StartTime_gt: "1", StartTime_lt: "" });
    assert.equal(url, "/calls?StartTime%3E=1");
    assert.deepEqual(
      [headers["api-version"], headers["x-key"], headers.authorization],
      ["2030-01", "secret-token", undefined],
    );
    assert.equal((await sent("calls", { "Api-Version": "old" })).headers["api-version"], "old");
  });
}
