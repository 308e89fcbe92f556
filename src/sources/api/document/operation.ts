// One operation of a document, as plain data.
import { sentenceCase } from "change-case";
import { convertBody } from "./bodies.ts";
import type { ApiOperation, Endpoint, Method, PlainSchema } from "./catalog.ts";
import { judge } from "./effects.ts";
import type { Found } from "./found.ts";
import { compact, type Fields, fieldsOf, listOf, textOf, unlessEmpty } from "./json.ts";
import { convertParameter, type DeclaredParameter, declaredParameters } from "./parameters.ts";
import { type Resolver, referencesIn } from "./references.ts";
import { replyOf } from "./replies.ts";
import { type Detail, SchemaConverter, SchemaTooLarge } from "./schemas.ts";
import type { Credentials } from "./security.ts";
import { firstServer, unsetVariableIn, wholeUrl } from "./servers.ts";
import type { ShapeConverter } from "./shapes.ts";
import { trimmedText } from "./text.ts";
import { Unservable } from "./unservable.ts";

const METHODS: Method[] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

/** For all the arguments of one operation, as JSON. */
const MAX_SCHEMA_LENGTH = 16_000;

/** Tried in turn until the arguments fit. Descriptions give way before structure does. */
const DETAILS: Detail[] = [
  { depth: 12, describedDepth: 12, descriptionLength: 300, enumLength: 200 },
  { depth: 12, describedDepth: 1, descriptionLength: 200, enumLength: 50 },
  ...[4, 3, 2, 1].map((depth) => {
    return { depth, describedDepth: 1, descriptionLength: 120, enumLength: 30 };
  }),
  { depth: 1, describedDepth: 0, descriptionLength: 80, enumLength: 10 },
  { depth: 0, describedDepth: -1, descriptionLength: 0, enumLength: 10 },
];

export interface Surroundings {
  resolver: Resolver;
  credentials: Credentials;
  shapes: ShapeConverter;
  /** The document's first server. */
  server: string | undefined;
  /** What a relative server starts from. */
  base: string | undefined;
}

type Inputs = Pick<ApiOperation, "arguments" | "required"> &
  Pick<Endpoint, "parameters" | "headers" | "body">;

/** A key may hold a `#suffix`, which only makes it unique, and a query that is always sent. */
function pathOf(key: string, nodes: unknown[], resolver: Resolver): string {
  const [path = "", query = ""] = key.replace(/#.*/s, "").split("?", 2);
  const variable = nodes
    .map((node) => resolver.resolve(node))
    .flatMap((parameter) => (parameter.in === "query" ? textOf(parameter.name) : []));
  const fixed = query
    .split("&")
    .filter((pair) => pair && !variable.includes(pair.split("=")[0] ?? ""));

  if (/[{}]/.test(path.replace(/\{[^{}]+\}/g, "")) || /(^|\/)(\.|%2e){1,2}(\/|$)/i.test(path)) {
    throw new Unservable("its path has a stray brace, or a segment of dots");
  }
  const whole = `${path.startsWith("/") ? "" : "/"}${path}${fixed.length > 0 ? "?" : ""}${fixed.join("&")}`;
  return whole.replace(/\{[^{}]+\}|[^!-~]+|["<>\\^`]/gu, (part) =>
    part.startsWith("{") ? part : encodeURIComponent(part.toWellFormed()),
  );
}

function inputsAt(
  detail: Detail,
  declared: DeclaredParameter[],
  requestBody: Fields,
  resolver: Resolver,
): Inputs {
  const converter = new SchemaConverter(resolver, detail);
  const parameters = declared.map((each) => ({
    name: each.argument,
    headerName: each.name,
    ...convertParameter(each, converter, resolver),
  }));
  const headers = parameters.flatMap(({ headerName, header }) =>
    header === undefined ? [] : [[headerName, header]],
  );
  const body = convertBody(requestBody, resolver, converter);
  const all = body ? [...parameters, { name: "body", ...body }] : parameters;

  // Said outright, as Python's type hint for an object says it too.
  const opened = (schema: PlainSchema): PlainSchema =>
    schema.type === "object"
      ? { ...schema, additionalProperties: schema.additionalProperties ?? true }
      : schema;
  return {
    arguments: Object.fromEntries(all.map(({ name, schema }) => [name, opened(schema)])),
    required: all.filter(({ required }) => required).map(({ name }) => name),
    parameters: unlessEmpty(
      Object.fromEntries(parameters.map((each) => [each.name, each.parameter])),
    ),
    headers: unlessEmpty(Object.fromEntries(headers)),
    body: body?.body,
  };
}

function fittedInputs(
  declared: DeclaredParameter[],
  requestBody: Fields,
  resolver: Resolver,
): Inputs {
  for (const detail of DETAILS) {
    try {
      const inputs = inputsAt(detail, declared, requestBody, resolver);
      if (JSON.stringify(inputs.arguments).length <= MAX_SCHEMA_LENGTH) {
        return inputs;
      }
    } catch (error) {
      if (!(error instanceof SchemaTooLarge)) {
        throw error;
      }
    }
  }
  throw new Unservable(`its ${declared.length} parameters are too many to show to a model`);
}

/** What OpenAPI 3.2 says of streams and cookies. */
function ignoredIn(owners: Fields[], declared: DeclaredParameter[], resolver: Resolver): string[] {
  const keys = owners
    .flatMap(({ content }) => Object.values(fieldsOf(content)))
    .flatMap((media) => Object.keys(resolver.resolve(media)))
    .filter((key) => /^(itemSchema|itemEncoding|prefixEncoding)$/.test(key));
  const hasCookieStyle = declared.some(({ fields }) => fields.style === "cookie");
  return [...new Set(keys), ...(hasCookieStyle ? ["style: cookie"] : [])];
}

function serverOf(own: string | undefined, { server, base }: Surroundings): string | undefined {
  const url = own === undefined ? undefined : wholeUrl(own, base ?? server);
  return url === server ? undefined : url;
}

function proseOf({
  method,
  key,
  item,
  operation,
}: Found): Pick<ApiOperation, "summary" | "description"> {
  const description = trimmedText(operation.description ?? item.description, 400);
  const summary =
    trimmedText(operation.summary, 120) ||
    trimmedText(/^.{10,}?[.!?](?= )/.exec(description)?.[0] ?? description, 120) ||
    trimmedText(sentenceCase(textOf(operation.operationId)) || `${method} ${key}`, 120);

  const withoutStop = summary.replace(/\.$/, "");
  const rest = description.startsWith(`${withoutStop}.`)
    ? description.slice(withoutStop.length + 1).trim()
    : description;
  return {
    summary: withoutStop || summary,
    description: rest === withoutStop ? undefined : rest || undefined,
  };
}

export function labelsOf({ operation }: Found): Pick<ApiOperation, "id" | "tags"> {
  const tags = listOf(operation.tags).map((tag) => trimmedText(textOf(tag), 100));
  return compact({ id: textOf(operation.operationId) || undefined, tags: tags.filter(Boolean) });
}

/** Throws `Unservable` if no tool can stand for it. */
export function convertOperation(found: Found, around: Surroundings): Omit<ApiOperation, "name"> {
  const { key, item, operation } = found;
  const { resolver, credentials } = around;
  resolver.resolve(operation);
  for (const { written } of referencesIn(operation)) {
    resolver.target(written);
  }
  const method = METHODS.find((each) => each === found.method);
  if (!method) {
    throw new Unservable(`no access level includes ${found.method}`);
  }

  const nodes = [...listOf(item.parameters), ...listOf(operation.parameters)];
  const path = pathOf(key, nodes, resolver);
  const requestBody = resolver.resolve(operation.requestBody);
  const reserved = ["reply_fields", ...(requestBody.content ? ["body"] : [])];
  const declared = declaredParameters(nodes, path, resolver, {
    credentials: credentials.places,
    reserved,
  });
  const { parameters, headers, body, ...inputs } = fittedInputs(declared, requestBody, resolver);
  const reply = replyOf(operation, resolver, around.shapes);
  const ownServer = firstServer(operation.servers) ?? firstServer(item.servers);

  const endpoint = compact<Endpoint>({
    method,
    path,
    server: serverOf(ownServer, around),
    parameters,
    headers,
    body,
    accept: reply.accept,
    replyHeaders: reply.headers,
    security: credentials.waysOf(operation),
    anonymous: (Array.isArray(operation.security) && operation.security.length === 0) || undefined,
  });
  const described = compact({
    ...labelsOf(found),
    ...proseOf(found),
    deprecated: operation.deprecated === true || undefined,
    endpoint,
    ...inputs,
    reply: reply.shape,
    answersCreated: reply.isCreated || undefined,
    unsetVariable: unsetVariableIn(ownServer),
    ignored: unlessEmpty(ignoredIn([requestBody, ...reply.responses], declared, resolver)),
  });
  return { ...described, ...judge(described) };
}
