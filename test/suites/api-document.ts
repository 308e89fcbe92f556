// A document with every style, location and media type, and the request that each must make.
import { bodyOf, documentOf, parameter } from "../support/openapi.ts";

const text = { type: "string" };
const list = { type: "array", items: text };
const colour = { type: "object", properties: { R: { type: "integer" }, G: { type: "integer" } } };
const file = { type: "string", format: "binary" };
const values = { text: "b/ü", list: ["x", "y,z"], colour: { R: 1, G: 2 } };

/** The specification's table: location, style, explode, and how a text, a list and an object go. */
const table = [
  ["path", "simple", false, "b%2F%C3%BC", "x,y%2Cz", "R,1,G,2"],
  ["path", "simple", true, "b%2F%C3%BC", "x,y%2Cz", "R=1,G=2"],
  ["path", "label", false, ".b%2F%C3%BC", ".x,y%2Cz", ".R,1,G,2"],
  ["path", "label", true, ".b%2F%C3%BC", ".x.y%2Cz", ".R=1.G=2"],
  ["path", "matrix", false, ";text=b%2F%C3%BC", ";list=x,y%2Cz", ";colour=R,1,G,2"],
  ["path", "matrix", true, ";text=b%2F%C3%BC", ";list=x;list=y%2Cz", ";R=1;G=2"],
  ["query", "form", false, "text=b%2F%C3%BC", "list=x,y%2Cz", "colour=R,1,G,2"],
  ["query", "form", true, "text=b%2F%C3%BC", "list=x&list=y%2Cz", "R=1&G=2"],
  ["query", undefined, undefined, "text=b%2F%C3%BC", "list=x&list=y%2Cz", "R=1&G=2"],
  ["query", "spaceDelimited", false, "text=b%2F%C3%BC", "list=x%20y%2Cz", "colour=R%201%20G%202"],
  ["query", "pipeDelimited", false, "text=b%2F%C3%BC", "list=x%7Cy%2Cz", "colour=R%7C1%7CG%7C2"],
  [
    ...["query", "deepObject", true, "text=b%2F%C3%BC"],
    ...["list%5B0%5D=x&list%5B1%5D=y%2Cz", "colour%5BR%5D=1&colour%5BG%5D=2"],
  ],
];

export const styleCases = table.map(([location, style, explode, ...written], index) => {
  const name = `style_${index}`;
  const parameters = Object.entries({ text, list, colour }).map(([key, schema]) =>
    parameter(key, location, schema, { style, explode }),
  );
  const inPath = location === "path";
  return {
    name,
    about: `${location} ${style} ${explode}`,
    values,
    path: inPath ? `/${name}/{text}/{list}/{colour}` : `/${name}`,
    item: { get: { operationId: name, parameters } },
    url: inPath ? `/${name}/${written.join("/")}` : `/${name}?${written.join("&")}`,
  };
});

export const LONG_ID = `list${"EveryOneOfTheThings".repeat(4)}`;

const post = (operationId, requestBody) => ({ post: { operationId, requestBody } });
const node = { $ref: "#/components/schemas/Node" };

const paths = {
  ...Object.fromEntries(styleCases.map(({ path, item }) => [path, item])),
  "/things": {
    get: {
      operationId: "listThings",
      parameters: [
        parameter("page", "query", { type: "integer", default: 1 }),
        parameter("cursor", "query", text),
        parameter("tag", "query", list),
      ],
    },
    head: { operationId: "countThings" },
    post: { operationId: "addThing", requestBody: bodyOf({ type: "object" }) },
  },
  "/things/{name}": {
    parameters: [parameter("name", "path", text)],
    get: { operationId: "getThing" },
    put: {
      operationId: "putThing",
      parameters: ["query", "header", "cookie"].map((place) => parameter("name", place, text)),
      requestBody: bodyOf({ type: "object", properties: { name: text } }),
    },
    patch: {
      operationId: "patchThing",
      requestBody: bodyOf({
        type: "object",
        properties: {
          id: { type: "integer", readOnly: true },
          note: { type: "string", nullable: true },
          state: { type: ["string", "null"], enum: ["on", "off"] },
          label: text,
          size: { type: "integer", default: 5 },
          extra: {},
        },
        required: ["id"],
      }),
    },
    delete: { operationId: "deleteThing", requestBody: { ...bodyOf(list), required: false } },
  },
  "/places": {
    get: {
      operationId: "places",
      parameters: [
        parameter("X-Trace", "header", text),
        parameter("X-List", "header", list),
        parameter("X-Colour", "header", colour, { explode: true }),
        parameter("Authorization", "header", text),
        parameter("session", "cookie", text),
        parameter("seen", "cookie", list, { explode: false }),
        parameter("$filter[a]", "query", { type: "boolean" }),
        parameter("link", "query", text, { allowReserved: true }),
        { name: "where", in: "query", content: { "application/json": { schema: colour } } },
      ],
    },
  },
  "/keywords?mode=fixed#second": {
    get: {
      operationId: "import",
      parameters: ["from", "context", "l", "end_"].map((name) => parameter(name, "query", text)),
    },
  },
  "/open": { get: { operationId: "getOpen", security: [] } },
  "/array": post("sendArray", bodyOf({ type: "array", items: { type: "integer" } })),
  "/both": post(
    "sendBoth",
    bodyOf({
      allOf: [
        { type: "object", properties: { a: text }, required: ["a"], additionalProperties: false },
        { properties: { b: { type: "integer" } }, required: ["b"] },
      ],
    }),
  ),
  "/tree": post("sendTree", bodyOf(node)),
  "/form": post(
    "sendForm",
    bodyOf(
      { type: "object", properties: { text, list, short: list, deep: colour, json: colour } },
      "application/x-www-form-urlencoded",
      { encoding: { short: { explode: false }, deep: { style: "deepObject", explode: true } } },
    ),
  ),
  "/upload": post(
    "sendFiles",
    bodyOf(
      { properties: { file, more: { type: "array", items: file }, list, colour } },
      "multipart/form-data",
      { encoding: { file: { contentType: "image/png" } } },
    ),
  ),
  "/bytes": post("sendBytes", bodyOf(file, "application/octet-stream")),
  "/xml": post("sendXml", bodyOf(colour, "application/xml")),
  "/long/a": { get: { operationId: `${LONG_ID}A` } },
  "/long/b": { get: { operationId: `${LONG_ID}B` } },
};

/** `url` is the document's server, and `otherUrl` that of one operation. */
export function wireDocument(url, otherUrl) {
  const elsewhere = { get: { operationId: "getElsewhere", servers: [{ url: `${otherUrl}/own` }] } };
  const Node = { type: "object", properties: { name: text, child: node } };
  return documentOf(
    { ...paths, "/elsewhere": elsewhere },
    {
      servers: [{ url: `${url}/{v}/`, variables: { v: { default: "v2" } } }],
      components: { schemas: { Node } },
    },
  );
}
