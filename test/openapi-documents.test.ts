// Reading a document into a catalog: its forms, its faults, and what becomes of its parts.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, truncateSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import fc from "fast-check";
import { findUnsupported } from "../lib/typescript/mcp/keywords.ts";
import { matchesFilter } from "../src/sources/api/document/filters.ts";
import { shortName } from "../src/sources/api/document/names.ts";
import { readCatalog } from "../src/sources/api/document/read.ts";
import {
  bodyOf,
  documentFile,
  documentOf,
  manyFiles,
  parameter,
  recorderFor,
  writeFiles,
} from "./support/openapi.ts";

const read = (location, earlier = []) => readCatalog(location, earlier, () => {});
const catalogOf = (paths, more) => read(documentFile(documentOf(paths, more)));
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const text = { type: "string" };
const anyText = { type: "string", minLength: 0 };

async function refusal(location) {
  const error = await read(location).then(
    () => assert.fail("The document was accepted"),
    (error) => error,
  );
  assert.equal(error.exitCode, 2, error.stack);
  return error.message.replaceAll(`${path.dirname(location)}${path.sep}`, "");
}

async function bodySchema(schema, schemas = {}) {
  const { operations } = await catalogOf(
    { "/a": { post: { requestBody: bodyOf(schema) } } },
    { components: { schemas } },
  );
  return operations[0].arguments.body;
}

const fieldSchema = async (field, schemas) =>
  (await bodySchema({ properties: { field } }, schemas)).properties.field;

test("a document in many files reads the same from the disk and from a URL", async (t) => {
  const { operations, server, basePath } = await read(writeFiles(manyFiles));
  assert.deepEqual([server, basePath], [undefined, "/v1"]);
  assert.deepEqual(operations[0].arguments, { id: { type: "integer" } });
  assert.deepEqual(operations[1].arguments.body.properties, {
    name: { ...anyText, maxLength: 9 },
    example: { type: "integer" },
    parent: { type: "object" },
  });

  const host = await recorderFor(t);
  host.answer((response, { url }) => {
    const file = manyFiles[decodeURIComponent(url.slice(1).replace(/\?.*/, ""))];
    response
      .writeHead(file ? 200 : 404)
      .end(typeof file === "object" ? JSON.stringify(file) : file);
  });
  const fetched = await read(`${host.url}/api/main.yaml`);
  assert.deepEqual([fetched.operations, fetched.server], [operations, `${host.url}/v1`]);
  assert.match(await refusal(`${host.url}/none?key=secret`), /^[^?]*answered 404/);
  assert.doesNotMatch(await refusal(host.url.replace("//", "//me:secret@")), /secret/);
});

test("a reference stays in the document's repository, or at its origin", async (t) => {
  const using = (target) =>
    documentOf({ "/a": { post: { requestBody: bodyOf({ $ref: target }) } } });
  const file = writeFiles({
    "repo/docs/api.json": using("../shared.json"),
    "repo/shared.json": text,
    "private.json": text,
  });
  const repo = path.join(file, "..", "..");
  assert.match(await refusal(file), /^api.json:\d+:\d+: the reference "..\/shared.json" .*outside/);
  mkdirSync(path.join(repo, ".git"));
  assert.deepEqual((await read(file)).operations[0].arguments.body, text);

  const linked = documentFile(using("link/private.json"));
  symlinkSync(path.join(repo, ".."), path.join(linked, "..", "link"), "junction");
  assert.match(await refusal(linked), /outside/);

  const [host, other] = [await recorderFor(t), await recorderFor(t)];
  host.answer({ body: using(`${other.url}/a.json`) });
  assert.match(await refusal(`${host.url}/api.json`), /outside http/);
  assert.match(await refusal(documentFile(using(`${other.url}/a.json`))), /cannot refer to a URL/);
  assert.deepEqual(other.requests, []);
});

test("a broken document is refused with the place and the cause", async () => {
  const start = "openapi: 3.1.0\npaths:\n  /a:\n";
  const cases = [
    [`${start}    get: [a: b: c\n`, /^a.yaml:\d+:\d+: this is not valid YAML/],
    ["", /^a.yaml:1:1: this is not an OpenAPI document/],
    ["name: notes\nentities: {}", /use --spec/],
    ["<!DOCTYPE html><html>", /this is a web page/],
    ["info: {}\nopenapi: 4.0.0", /^a.yaml:2:1: this version is not supported/],
    ["openapi: 3.1.0\nwebhooks: { a: { post: {} } }", /no operations/],
    [`${start}    options: {}`, /no operations.*\n {2}OPTIONS \/a: no access level/],
    [`${start}    get: text`, /^a.yaml:3:3: get of "\/a" must be an operation/],
    [
      `${start}    get: { responses: { default: { $ref: "#/no" } } }`,
      /no operations.*\n {2}GET \/a: a.yaml:4:36: the reference "#\/no" points at nothing/,
    ],
    [`${start}    $ref: no.yaml`, /\* \/a: a.yaml:4:5: the reference "no.yaml" points at nothing/],
    [`${start}    $ref: "b.yaml#/no"`, /: a.yaml:4:5: .*points at nothing/],
    [
      `${start}    $ref: "b.yaml#/item"`,
      /: b.yaml:2:10: the reference "#\/gone" points at nothing/,
    ],
    [`${start}    $ref: "#/paths/~1a"`, /\* \/a: .*leads back to itself/],
    [
      'swagger: "2.0"\npaths: { /a: { get: { parameters: [{ name: a }] } } }',
      /not valid Swagger 2.0/,
    ],
  ];
  for (const [content, message] of cases) {
    const file = writeFiles({ "a.yaml": content, "b.yaml": 'item:\n  get: { $ref: "#/gone" }' });
    assert.match(await refusal(file), message);
  }
  assert.match(
    await refusal(writeFiles({ "a.json": '{\n  "openapi": "3.1.0",,' })),
    /^a.json:2:\d+: this is not JSON/,
  );
  const deep = `{"openapi":"3.1.0","paths":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
  assert.match(await refusal(writeFiles({ "a.json": deep })), /nested too deeply/);

  const large = writeFiles({ "a.json": "{}" });
  truncateSync(large, 65 * 1024 * 1024);
  assert.match(await refusal(large), /over the limit/);
});

test("a reference that leads nowhere costs only the operations that follow it", async () => {
  const gone = ref("Gone");
  const paths = {
    "/sound": { get: { responses: { 200: bodyOf(ref("Outer")) } } },
    "/body": { post: { requestBody: bodyOf(ref("Outer")) } },
    "/file": { post: { requestBody: bodyOf({ $ref: "gone.json#/A" }) } },
    "/shared": { parameters: [gone], get: {}, put: {} },
    "/operation": { get: gone },
  };
  const components = { schemas: { Outer: { properties: { gone } } }, securitySchemes: { gone } };
  const { operations, skipped } = await catalogOf(paths, { components });
  assert.deepEqual(
    operations.map(({ name }) => name),
    ["get_sound"],
  );
  assert.equal(skipped.length, 5);
  for (const { reason } of skipped) assert.match(reason, /^api.json:\d+:\d+: .*points at nothing$/);

  const old = { "/a": { get: {}, put: { parameters: [{ $ref: "#/parameters/gone" }] } } };
  const swagger = await read(documentFile({ swagger: "2.0", paths: old }));
  assert.deepEqual([swagger.operations.length, swagger.skipped[0].method], [1, "PUT"]);
});

test("YAML's text stays as it is written", async () => {
  const yaml = `
openapi: 3.0.3
info: { version: 1.10 }
servers: [{ url: "https://a.example/{v}", variables: { v: { default: 2.0 } } }]
x-codes: &codes [07, 08, 1.50, 1e3, 0x1F, True, NULL, 9007199254740993]
paths:
  /a:
    post:
      parameters:
        - { name: code, in: query, schema: { type: string, enum: *codes } }
        - { name: count, in: query, schema: { type: integer, enum: [07] } }
        - { name: V, in: header, schema: { type: string, default: 1.0 } }
      requestBody:
        content: { application/json: { schema: { properties: { 01: {} }, required: [01] } } }
`;
  const { version, server, operations } = await read(writeFiles({ "a.yaml": yaml }));
  const [{ arguments: args, endpoint }] = operations;
  assert.deepEqual([version, server], ["1.10", "https://a.example/2.0"]);
  assert.equal(args.code.enum.join(" "), "07 08 1.50 1e3 0x1F True NULL 9007199254740993");
  assert.deepEqual([args.count.enum, args.body.required], [[7], ["01"]]);
  assert.deepEqual(endpoint.headers, { V: "1.0" });
});

test("each branch of a discriminator has its tag", async () => {
  const schemas = {
    Cat: { properties: { purr: text } },
    Dog: { properties: { kind: { type: "string", readOnly: true } } },
    Fish: { properties: { kind: { const: "fish" } } },
    Bird: { properties: { kind: { enum: ["Bird", "Cat"] } } },
  };
  const mapping = { cat: ref("Cat").$ref, kitten: "Cat" };
  const discriminator = { propertyName: "kind", mapping };
  const tagsOf = ({ anyOf }) =>
    anyOf.map(({ properties, required }) => `${required}: ${properties.kind.enum}`);
  assert.deepEqual(
    tagsOf(await bodySchema({ oneOf: Object.keys(schemas).map(ref), discriminator }, schemas)),
    ["kind: cat,kitten", "kind: Dog", "kind: fish", "kind: Bird"],
  );

  const oneOf = [{ $ref: "cat.json" }, { $ref: "Dog.json" }];
  const body = bodyOf({ oneOf, discriminator: { ...discriminator, mapping: { c: "./cat.json" } } });
  const main = documentOf({ "/a": { post: { requestBody: body } } });
  const { operations } = await read(
    writeFiles({ "a.json": main, "cat.json": schemas.Cat, "Dog.json": schemas.Dog }),
  );
  assert.deepEqual(tagsOf(operations[0].arguments.body), ["kind: c", "kind: Dog"]);
});

test("a body's media type and schema follow the specification", async () => {
  const operationFor = async (content) =>
    (await catalogOf({ "/a": { patch: { requestBody: { content } } } })).operations[0];
  const schema = { properties: { a: text }, required: ["a"] };
  const bytes = { schema: { type: "string", format: "byte" } };

  const merge = await operationFor({ "application/merge-patch+json": { schema } });
  assert.equal(merge.arguments.body.required, undefined);
  const list = await operationFor({
    "application/json-patch+json": { schema: { type: "object" } },
  });
  assert.equal(list.arguments.body.type, "array");
  const alike = { "application/json-patch+json": { schema }, "application/json": { schema } };
  assert.deepEqual((await operationFor(alike)).endpoint.body, { mediaType: "application/json" });

  const encoded = await operationFor({ "application/octet-stream": bytes });
  assert.deepEqual(encoded.endpoint.body, { mediaType: "application/octet-stream" });
  const part = await operationFor({
    "multipart/form-data": { schema: { properties: { a: bytes.schema } } },
  });
  assert.deepEqual(part.endpoint.body.fields, { a: { mediaType: "application/octet-stream" } });

  for (const either of [
    { ...text, format: "int-or-string" },
    { "x-kubernetes-int-or-string": true },
  ]) {
    assert.deepEqual(await fieldSchema(either), { anyOf: [{ type: "integer" }, anyText] });
  }
});

test("a 64-bit integer is also taken as digits, unless it is small or could be text", async () => {
  const id = { type: "integer", format: "int64" };
  const properties = {
    id,
    small: { ...id, maximum: 100 },
    either: { oneOf: [id, text] },
    byName: { additionalProperties: { type: "array", items: id } },
  };
  const { operations } = await catalogOf({
    "/a": { post: { requestBody: bodyOf({ properties }) } },
  });
  const [{ arguments: args, endpoint }] = operations;
  assert.deepEqual(endpoint.body.int64, ["id", "byName.*"]);
  assert.deepEqual(args.body.properties.small, { type: "integer", maximum: 100 });
  assert.deepEqual(args.body.properties.id.anyOf, [
    { type: "integer" },
    { ...text, pattern: "^-?[0-9]+$" },
  ]);
});

test("arguments whose names differ only in signs say which is which", async () => {
  const names = ["At", "At<", "At>=", "state!", "id", "id[]"];
  const parameters = names.map((name) => parameter(name, "query", text));
  const [{ arguments: args }] = (await catalogOf({ "/a": { get: { parameters } } })).operations;
  assert.deepEqual(Object.keys(args), ["At", "At_lt", "At_gte", "state_not", "id", "id_query"]);
  assert.equal(args.id_query.description, "Sent as id[].");
});

test("an operation that has schemes of its own gets those", async () => {
  const key = (name) => ({ type: "apiKey", in: "header", name });
  const securitySchemes = {
    oauth: { type: "oauth2" },
    basic: { type: "http", scheme: "basic" },
    key: key("X-Key"),
    app: key("X-App"),
  };
  const lists = [
    undefined,
    [{ key: [] }, { oauth: [] }],
    [{ basic: [] }],
    [{}, { key: [], app: [] }],
  ];
  const paths = lists.map((security, index) => [`/${index}`, { get: { security } }]);
  const { security, operations } = await catalogOf(Object.fromEntries(paths), {
    security: [{ oauth: [] }],
    components: { securitySchemes },
  });
  assert.deepEqual(
    operations.map(({ endpoint }) => endpoint.security),
    [undefined, undefined, ["basic"], [{ in: "header", name: "X-Key" }]],
  );
  assert.deepEqual(security.otherHeaders, ["X-App"]);
});

test("Swagger 2.0 keeps its host, list formats, files and shared parameters", async () => {
  const list = (name, collectionFormat, location = "query") => ({
    name,
    in: location,
    type: "array",
    items: text,
    collectionFormat,
  });
  const document = {
    swagger: 2.0,
    host: "api.example.com",
    basePath: "/v1",
    schemes: ["http", "https"],
    paths: {
      "/a": {
        get: {
          parameters: [
            list("csv"),
            list("multi", "multi"),
            list("tsv", "tsv"),
            { $ref: "more.json#/limit" },
          ],
        },
        post: {
          parameters: [
            { name: "file", in: "formData", type: "file" },
            list("tags", undefined, "formData"),
          ],
        },
      },
    },
  };
  const more = {
    limit: { name: "limit", in: "query", type: "integer", maximum: 5, exclusiveMaximum: true },
  };
  const { server, operations } = await read(writeFiles({ "a.json": document, "more.json": more }));
  assert.equal(server, "https://api.example.com/v1");
  assert.deepEqual(operations[0].endpoint.parameters, {
    csv: { in: "query", type: "array", explode: false },
    multi: { in: "query", type: "array" },
    tsv: { in: "query", type: "array", style: "tabDelimited" },
    limit: { in: "query", type: "number" },
  });
  assert.deepEqual(operations[0].arguments.limit, { type: "integer", exclusiveMaximum: 5 });
  assert.deepEqual(operations[1].endpoint.body, {
    mediaType: "multipart/form-data",
    fields: { file: { file: true }, tags: { explode: false } },
  });
});

test("a schema keeps the rules that we can enforce, and leaves the rest to the API", async () => {
  const nothing = { type: "null" };
  const cases = [
    [
      { type: "string", enum: ["a", 1], nullable: true },
      { anyOf: [{ type: "string", enum: ["a", "1"] }, nothing] },
    ],
    [
      { allOf: [ref("Count")], nullable: true, maximum: 5 },
      { anyOf: [{ type: "integer", minimum: 0, maximum: 5 }, nothing] },
    ],
    [
      {
        oneOf: [
          { const: 1, title: "LOW" },
          { const: 2, title: "HIGH" },
        ],
      },
      { type: "integer", description: "Values: 1 is LOW, 2 is HIGH.", enum: [1, 2] },
    ],
    [
      { type: "array", items: [text, text] },
      { type: "array", items: {} },
    ],
    [{ type: "integer", enum: [1, 2 ** 63] }, { type: "integer" }],
    [
      { type: "boolean", description: "می\u200cشود\u202e." },
      { type: "boolean", description: "می\u200cشود." },
    ],
    [{ type: "string", format: "hostname", not: { const: "a" } }, anyText],
    [
      { type: "string", pattern: "^[a-z]+$" },
      { ...anyText, pattern: "^[a-z]+$" },
    ],
    ...["^\\p{L}+$", "(?i)a", "^(a+)+$", "[\\w-.]", "/^a$/"].map((pattern) => [
      { type: "string", pattern },
      anyText,
    ]),
    [
      { patternProperties: { "^a": text }, type: "object", additionalProperties: false },
      { type: "object" },
    ],
    [
      { properties: { a: text }, oneOf: [{ required: ["a"] }, { required: ["b"] }] },
      { type: "object", properties: { a: anyText } },
    ],
    [
      {
        type: "boolean",
        default: false,
        description: "See [this](https://a.example) <b>first</b>\n\n**now**",
      },
      { type: "boolean", description: "See this first now. Default: false." },
    ],
  ];
  for (const [given, wanted] of cases) {
    const schemas = { Count: { type: "integer", minimum: 0, maximum: 2 ** 31 - 1 } };
    assert.deepEqual(await fieldSchema(given, schemas), wanted, JSON.stringify(given));
  }

  const Pet = { properties: { kind: text }, oneOf: [ref("Cat"), ref("Dog")] };
  const subtype = (name) => ({ allOf: [ref("Pet"), { properties: { [name]: text } }] });
  const pets = { Pet, Cat: subtype("purr"), Dog: subtype("bark") };
  const fieldsOf = ({ properties }) => Object.keys(properties);
  assert.deepEqual((await bodySchema(ref("Pet"), pets)).anyOf.map(fieldsOf), [
    ["kind", "purr"],
    ["kind", "bark"],
  ]);
  assert.deepEqual(fieldsOf(await bodySchema(ref("Cat"), pets)), ["kind", "purr"]);
});

test("references that multiply out still give a small schema", async () => {
  const levels = Array.from({ length: 30 }, (_, level) => level);
  const schemasOf = (build) =>
    Object.fromEntries([
      ...levels.map((level) => [`S${level}`, build(ref(`S${level + 1}`))]),
      ["S30", text],
    ]);
  const wide = await bodySchema(
    ref("S0"),
    schemasOf((next) => ({
      properties: Object.fromEntries([..."abcdefgh"].map((key) => [key, next])),
    })),
  );
  assert.deepEqual(wide.properties.a.properties.b.properties.c, { type: "object" });
  const forked = await bodySchema(
    ref("S0"),
    schemasOf((next) => ({ anyOf: [next, { ...next }] })),
  );
  assert.ok(JSON.stringify(forked).length < 500);
});

test("any schema becomes one that the validator takes, and that allows all that it allowed", async () => {
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(
        text,
        { type: "integer", minimum: 1 },
        { type: ["number", "null"] },
        { enum: ["a", 1, null] },
        { const: true },
        {},
        { maxLength: 1 },
        { required: ["a"] },
      ),
      fc.record({ type: fc.constant("array"), items: tie("schema") }),
      fc.record({
        type: fc.constant("object"),
        properties: fc.dictionary(fc.constantFrom("a", "b"), tie("schema")),
        required: fc.subarray(["a", "b"]),
        additionalProperties: fc.oneof(fc.boolean(), tie("schema")),
      }),
      fc.dictionary(
        fc.constantFrom("allOf", "anyOf", "oneOf"),
        fc.array(tie("schema"), { minLength: 1, maxLength: 2 }),
      ),
    ),
  }));
  const scalars = ["", "a", "bc", 0, 1, 1.5, true, null, [], {}];
  const values = [...scalars, ...scalars.flatMap((a) => [[a], { a }, { b: a }, { a, b: a }])];
  const samples = fc.sample(schema, { seed: 14, numRuns: 150 });
  const paths = samples.map((field, index) => [
    `/${index}`,
    { post: { requestBody: bodyOf({ properties: { field } }) } },
  ]);
  const { operations } = await catalogOf(Object.fromEntries(paths));

  const ajv = new Ajv({ strict: false, code: { optimize: false } });
  for (const [index, original] of samples.entries()) {
    const converted = operations[index].arguments.body.properties.field;
    assert.equal(findUnsupported(converted, "field"), undefined);
    const [before, after] = [ajv.compile(original), ajv.compile(converted)];
    const lost = values.filter((value) => before(value) && !after(value));
    assert.deepEqual(lost, [], `${JSON.stringify(original)} became ${JSON.stringify(converted)}`);
  }
});

test("names are unique, fit for files, and stay when other operations come and go", async () => {
  const get = (operationId) => ({ get: { operationId } });
  const paths = {
    "/a": get("repos/getHTMLPage"),
    "/b/{user-id}": get(),
    "/c": get("2fa"),
    "/d": get("aux"),
    "/": get("列表"),
    "/e": get("getUser"),
  };
  const namesOf = ({ operations }) => operations.map(({ name }) => name);
  const first = await catalogOf(paths);
  const names = [
    "repos_get_html_page",
    "get_b_by_user_id",
    "get_2fa",
    "get_aux",
    "get_root",
    "get_user",
  ];
  assert.deepEqual(namesOf(first), names);

  const more = documentFile(documentOf({ "/f": get("get_user"), ...paths }));
  const [newcomer, ...kept] = namesOf(await read(more, first.operations));
  assert.deepEqual(kept, names);
  assert.match(newcomer, /^get_user_[\da-f]{5}$/);
  assert.equal(namesOf(await read(more))[0], "get_user", "with no history, the exact id wins");
  assert.match(
    shortName("list_all_of_the_very_many_things_by_owner", 30),
    /^list_all_of_the_owner_[\da-f]{5}$/,
  );
});

test("the token goes to the best of the schemes, and no scheme's parameter is an argument", async () => {
  const key = (location, name) => ({ type: "apiKey", in: location, name });
  const schemes = {
    q: key("query", "key"),
    c: key("cookie", "sid"),
    h: key("header", "X-Key"),
    o: { type: "oauth2" },
  };
  const parameters = [parameter("key", "query", text), parameter("x-key", "header", text)];
  const places = [];
  for (let count = 0; count <= 4; count++) {
    const securitySchemes = Object.fromEntries(Object.entries(schemes).slice(0, count));
    const { security, operations } = await catalogOf(
      { "/a": { get: { parameters } } },
      { components: { securitySchemes } },
    );
    places.push([security.token.name, ...Object.keys(operations[0].arguments)].join(" "));
  }
  assert.deepEqual(places, [
    "Authorization key x-key",
    "key x-key",
    "sid x-key",
    "X-Key",
    "Authorization",
  ]);

  const both = await catalogOf(
    { "/a": { get: {} } },
    { security: [{ o: [], h: [] }], components: { securitySchemes: schemes } },
  );
  assert.deepEqual(both.security.otherHeaders, ["X-Key"]);
});

test("a second key is asked for only where it is needed with the token", async () => {
  const securitySchemes = {
    key: { type: "apiKey", in: "query", name: "key" },
    app: { type: "apiKey", in: "query", name: "appId" },
    oauth: { type: "oauth2" },
  };
  const othersFor = async (security) =>
    (await catalogOf({ "/a": { get: {} } }, { security, components: { securitySchemes } })).security
      .otherHeaders;
  assert.deepEqual(await othersFor([{ key: [], app: [] }]), ["?appId"]);
  assert.deepEqual(await othersFor([{ key: [], app: [] }, { oauth: [] }]), []);
});

test("a key that most operations declare as a parameter is a credential", async () => {
  const key = parameter("X-Api-Key", "header", text, { required: true });
  const paging = parameter("page_token", "query", text);
  const paths = {
    "/a": { get: { parameters: [key, paging] } },
    "/b": { parameters: [key, paging], get: {} },
    "/c": { get: { parameters: [parameter("token", "query", text)] } },
  };
  const { security, operations } = await catalogOf(paths);
  assert.deepEqual(security, { token: { in: "header", name: "X-Api-Key" }, otherHeaders: [] });
  assert.deepEqual(
    operations.map((operation) => Object.keys(operation.arguments)),
    [["page_token"], ["page_token"], ["token"]],
  );

  const securitySchemes = { oauth: { type: "oauth2" } };
  assert.deepEqual((await catalogOf(paths, { components: { securitySchemes } })).security, {
    token: { in: "header", name: "Authorization" },
    otherHeaders: ["X-Api-Key"],
  });

  const pair = {
    get: { parameters: [key, parameter("token", "query", text, { required: true })] },
  };
  assert.deepEqual((await catalogOf({ "/a": pair, "/b": pair })).security.otherHeaders, ["?token"]);
});

test("a server with no scheme is reached over TLS", async () => {
  const servers = [{ url: "//api.example.com/v1" }];
  const { server } = await catalogOf({ "/a": { get: {} } }, { servers });
  assert.equal(server, "https://api.example.com/v1");
});

test("a filter is a tag, an id, a name or a glob", () => {
  const operation = {
    name: "get_pet",
    id: "getPet",
    tags: ["Pet Store"],
    method: "GET",
    path: "/pets/{id}/photo",
  };
  for (const filter of [
    "pet store",
    "getPet",
    "get_pet",
    "*",
    "get /pets/*",
    "/pets/*/photo",
    "* /pets/{id}/photo",
  ]) {
    assert.ok(matchesFilter(filter, operation), filter);
  }
  for (const filter of ["", "pet", "GET /pets", "POST *", "/photo", "GET /pets/*/photo*o"]) {
    assert.ok(!matchesFilter(filter, operation), filter);
  }
});
