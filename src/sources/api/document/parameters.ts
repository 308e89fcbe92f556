// An operation's parameters: which are arguments, under what names, and how each is sent.
import type { Encoding, Parameter, PlainSchema, Style, TokenPlace } from "./catalog.ts";
import { flatten } from "./flatten.ts";
import { compact, type Fields, fieldsOf, listOf, textOf } from "./json.ts";
import { argumentName, MAX_NAME_LENGTH } from "./names.ts";
import type { Resolver } from "./references.ts";
import { isUntyped, type SchemaConverter, withoutDigits } from "./schemas.ts";
import { HEADER_NAME } from "./security.ts";
import { joinSentences, trimmedText } from "./text.ts";
import { Unservable } from "./unservable.ts";

type Location = Parameter["in"];

/** In the order in which they may keep a name that they share. The first style is the default. */
const STYLES: Record<Location, Style[]> = {
  path: ["simple", "label", "matrix"],
  query: ["form", "spaceDelimited", "pipeDelimited", "tabDelimited", "deepObject"],
  header: ["simple"],
  cookie: ["form"],
};

/** The specification says to ignore the first three. The others belong to the connection. */
const OWN_HEADER =
  /^(accept|content-type|authorization|accept-encoding|content-length|connection|host|proxy-authorization|transfer-encoding|upgrade|cookie)$/i;

export interface DeclaredParameter {
  argument: string;
  in: Location;
  name: string;
  required: boolean;
  fields: Fields;
}

type Unnamed = Omit<DeclaredParameter, "argument">;

function keyOf(location: string, name: string): string {
  return `${location} ${location === "header" ? name.toLowerCase() : name}`;
}

/** The path itself says which path parameters there are, since documents forget and invent some. */
function pathParameters(path: string, declared: Map<string, Fields>): Unnamed[] {
  const names = new Set([...path.matchAll(/\{([^{}]*)\}/g)].map(([, name = ""]) => name));
  return [...names].map((name) => {
    const fields = declared.get(keyOf("path", name)) ?? {};
    return { in: "path", name, required: true, fields };
  });
}

function withArgumentNames(parameters: Unnamed[], reserved: string[]): DeclaredParameter[] {
  const taken = new Set(reserved);
  const ownNames = new Set(parameters.map(({ name }) => name));
  return parameters.map((parameter) => {
    const wanted = argumentName(parameter.name);
    let argument = wanted;
    const isFree = (): boolean =>
      !taken.has(argument) && (argument === parameter.name || !ownNames.has(argument));
    for (let count = 1; !isFree(); count++) {
      const suffix = `_${parameter.in}${count > 1 ? count : ""}`;
      argument = wanted.slice(0, MAX_NAME_LENGTH - suffix.length) + suffix;
    }
    taken.add(argument);
    return { argument, ...parameter };
  });
}

/** A later node replaces an earlier one of the same name and location. */
export function declaredParameters(
  nodes: unknown[],
  path: string,
  resolver: Resolver,
  { credentials, reserved }: { credentials: TokenPlace[]; reserved: string[] },
): DeclaredParameter[] {
  const declared = new Map<string, Fields>();
  for (const fields of nodes.map((node) => resolver.resolve(node))) {
    const name = textOf(fields.name);
    const location = textOf(fields.in);
    if (name && !Object.hasOwn(STYLES, location)) {
      throw new Unservable(
        `its parameter "${name}" is in "${location}", and not in path, query, header or cookie`,
      );
    }
    declared.set(keyOf(location, name), fields);
  }
  for (const place of credentials) {
    declared.delete(keyOf(place.in, place.name));
  }

  const others = (["query", "header", "cookie"] as const).flatMap((location) =>
    [...declared.values()]
      .filter((fields) => fields.in === location)
      .map((fields) => {
        return {
          in: location,
          name: textOf(fields.name),
          required: fields.required === true,
          fields,
        };
      }),
  );
  const sendable = others.filter(({ in: location, name, required }) => {
    const isValid = location === "query" ? name !== "" : HEADER_NAME.test(name);
    if (!isValid && required) {
      throw new Unservable(`HTTP does not allow the name of its ${location} parameter "${name}"`);
    }
    return isValid && !(location === "header" && OWN_HEADER.test(name));
  });
  return withArgumentNames([...pathParameters(path, declared), ...sendable], reserved);
}

/** Only what differs from the defaults, and matters for a value of this schema. */
export function encodingOf(fields: Fields, location: Location, schema: PlainSchema): Encoding {
  const [usual] = STYLES[location];
  const style = STYLES[location].find((each) => each === fields.style) ?? usual;
  const hasParts = (schema.anyOf ?? [schema]).some(
    ({ type }) => type === "array" || type === "object" || type === undefined,
  );
  const isUnusual = typeof fields.explode === "boolean" && fields.explode !== (style === "form");
  return compact({
    style: style !== usual && (hasParts || location === "path") ? style : undefined,
    explode: hasParts && isUnusual && style !== "deepObject" ? Boolean(fields.explode) : undefined,
    allowReserved: (location === "query" && fields.allowReserved === true) || undefined,
  });
}

function linkTypeOf({ type }: PlainSchema): Parameter["type"] {
  if (type === "integer" || type === "number") {
    return "number";
  }
  return type === "boolean" || type === "array" ? type : undefined;
}

export interface ConvertedParameter {
  parameter: Parameter;
  schema: PlainSchema;
  required: boolean;
  /** What a header holds when the argument is absent. */
  header?: string;
}

function headerText(value: unknown): string | undefined {
  const items = [value].flat();
  const isPlain = items.every((item) => ["string", "number", "boolean"].includes(typeof item));
  return isPlain && /^[ -~]+$/.test(items.join()) ? items.join() : undefined;
}

/** Paging has to know if the first page is not page 1. */
function countsFromZero(name: string, { type }: PlainSchema, declared: Fields): boolean {
  return type === "integer" && /page/i.test(name) && (declared.default ?? declared.minimum) === 0;
}

export function convertParameter(
  { argument, in: location, name, required, fields }: DeclaredParameter,
  converter: SchemaConverter,
  resolver: Resolver,
): ConvertedParameter {
  const [mediaType, media] = Object.entries(fieldsOf(fields.content))[0] ?? [];
  // Some documents of version 3 still describe a value beside its name, as version 2 did.
  const node = resolver.resolve(media).schema ??
    fields.schema ?? { ...fields, required: undefined };
  const converted = converter.argument(node, fields.description);
  const schema: PlainSchema = isUntyped(converted) ? { type: "string", ...converted } : converted;
  // An empty string means something in a body, and nothing in a parameter's list.
  if (schema.items?.minLength === 0) {
    delete schema.items.minLength;
  }

  // Such as `id_query` for `id[]`, beside `id`.
  if (argument !== argumentName(name) && name !== argumentName(name)) {
    schema.description = joinSentences(schema.description, `Sent as ${trimmedText(name, 100)}`);
  }

  const declared = flatten(node, resolver);
  const plain = withoutDigits(schema);
  const parameter = compact<Parameter>({
    in: location,
    name: name === argument ? undefined : name,
    type: location === "query" && !mediaType ? linkTypeOf(plain) : undefined,
    first: location === "query" && countsFromZero(name, plain, declared) ? 0 : undefined,
    ...(mediaType ? { mediaType } : encodingOf(fields, location, schema)),
  });

  // Many APIs name a header's default, and then refuse a request without it.
  const header = location === "header" && !mediaType ? headerText(declared.default) : undefined;
  if (header !== undefined) {
    return { parameter, schema, required: false, header };
  }
  // A value that the API insists on, and that the document knows, need not be asked for.
  const isKnown = required && location !== "path" && listOf(schema.enum).includes(declared.default);
  return isKnown
    ? { parameter, schema: { ...schema, default: declared.default }, required: false }
    : { parameter, schema, required };
}
