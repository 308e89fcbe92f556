// What a document says of an operation's successful replies.
import type { Shape } from "./catalog.ts";
import { type Fields, fieldsOf, unlessEmpty } from "./json.ts";
import type { Resolver } from "./references.ts";
import { HEADER_NAME } from "./security.ts";
import { type ShapeConverter, unionOf } from "./shapes.ts";

export interface DeclaredReply {
  /** Absent if the document gives no schema for a JSON reply. */
  shape: Shape | undefined;
  responses: Fields[];
  /** The media types to ask for, if not JSON. */
  accept: string | undefined;
  /** In lower case. */
  headers: string[] | undefined;
  /** 201 is the only status. */
  isCreated: boolean;
}

function acceptOf(responses: Fields[]): string | undefined {
  const types = responses
    .flatMap(({ content }) => Object.keys(fieldsOf(content)))
    .filter((type) => /^[ -~]+$/.test(type));
  if (types.some((type) => /^(application\/json\s*(;|$)|\*\/\*)/i.test(type))) {
    return undefined;
  }
  const json = types.filter((type) => /json/i.test(type));
  return [...new Set(json.length > 0 ? json : types)].join(", ") || undefined;
}

/** A reply without a schema, such as a 204 beside a 200, does not blur the others. */
function shapeOf(responses: Fields[], shapes: ShapeConverter): Shape | undefined {
  const schemas = responses.flatMap(({ content }) => {
    const media = Object.entries(fieldsOf(content)).filter(([type]) => /json|^\*\/\*/i.test(type));
    const [, chosen] = media.find(([type]) => /^application\/json/i.test(type)) ?? media[0] ?? [];
    return fieldsOf(chosen).schema ?? [];
  });
  const known = schemas.map((schema) => shapes.convert(schema)).filter(unlessEmpty);
  // An object of which nothing is said is mostly the empty body of a 202.
  const telling = known.filter((shape) => JSON.stringify(shape) !== '{"type":"object"}');
  return unlessEmpty(unionOf(telling.length > 0 ? telling : known));
}

export function replyOf(
  operation: Fields,
  resolver: Resolver,
  shapes: ShapeConverter,
): DeclaredReply {
  const successes = Object.entries(fieldsOf(operation.responses)).filter(([status]) =>
    status.startsWith("2"),
  );
  const responses = successes.map(([, response]) => resolver.resolve(response));
  const headers = responses
    .flatMap((response) => Object.keys(fieldsOf(response.headers)))
    .filter((name) => HEADER_NAME.test(name))
    .map((name) => name.toLowerCase());
  return {
    shape: shapeOf(responses, shapes),
    responses,
    accept: acceptOf(responses),
    headers: unlessEmpty([...new Set(headers)]),
    isCreated: successes.map(([status]) => status).join() === "201",
  };
}
