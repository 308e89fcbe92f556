// An operation's request body: which media type to send, and what the argument `body` holds.
import { isDeepStrictEqual } from "node:util";
import type { BodyField, PlainSchema, RequestBody } from "./catalog.ts";
import { flatten } from "./flatten.ts";
import { int64Paths } from "./int64.ts";
import { compact, type Fields, fieldsOf, listOf, textOf, unlessEmpty } from "./json.ts";
import { encodingOf } from "./parameters.ts";
import type { Resolver } from "./references.ts";
import { ANY_VALUE, isUntyped, type SchemaConverter } from "./schemas.ts";
import { joinSentences } from "./text.ts";
import { Unservable } from "./unservable.ts";
import { isBase64, isFileSchema } from "./value-types.ts";

/** How a body is written, from the most convenient for a model to the least. */
const FORMS = {
  json: /^application\/json\b(?!-)/,
  mergePatch: /^application\/merge-patch\+json/,
  otherJson: /^(?![^;]*json-patch)[^;]*[/+]json\s*(;|$)|^(\*|application)\/\*/,
  jsonPatch: /^application\/json-patch\+json/,
  form: /^application\/x-www-form-urlencoded/,
  multipart: /^multipart\/form-data/,
  text: /^text\/|[/+](xml|yaml|x-yaml|x-ndjson|jsonl|graphql|sql)\b/,
  file: /^(?!multipart\/)[\w.+*-]+\/[\w.+*-]+/,
};

type Form = keyof typeof FORMS;

/** RFC 6902, for documents that say of such a body only that it is an object. */
const JSON_PATCH: PlainSchema = {
  type: "array",
  items: {
    type: "object",
    properties: {
      op: { type: "string", enum: ["add", "remove", "replace", "move", "copy", "test"] },
      path: { type: "string", minLength: 0 },
      from: { type: "string", minLength: 0 },
      value: { anyOf: ANY_VALUE },
    },
    required: ["op", "path"],
  },
};

export interface ConvertedBody {
  body: RequestBody;
  schema: PlainSchema;
  required: boolean;
}

interface Media {
  form: Form;
  mediaType: string;
}

function chooseMedia(content: Fields): Media {
  const offered = Object.keys(content).filter((type) => /^[ -~]+$/.test(type));
  for (const [form, pattern] of Object.entries(FORMS)) {
    const mediaType = offered.find((type) => pattern.test(type.toLowerCase()));
    if (mediaType) {
      return { form: form as Form, mediaType };
    }
  }
  throw new Unservable(`its body can only be ${Object.keys(content).join(" or ")}`);
}

/** The schema and its alternatives, such as a file's in a union with null. */
function variantsOf(node: unknown, resolver: Resolver): Fields[] {
  const schema = flatten(node, resolver);
  const branches = listOf(schema.anyOf ?? schema.oneOf);
  return [schema, ...branches.map((branch) => flatten(branch, resolver))];
}

function holds(isWanted: (schema: Fields) => boolean, node: unknown, resolver: Resolver): boolean {
  return variantsOf(node, resolver).some(
    (schema) => isWanted(schema) || isWanted(flatten(schema.items, resolver)),
  );
}

function formFields(
  media: Fields,
  form: Form,
  converted: PlainSchema,
  resolver: Resolver,
): Record<string, BodyField> | undefined {
  const properties = variantsOf(media.schema, resolver).flatMap((schema) =>
    Object.entries(fieldsOf(schema.properties)),
  );
  const fields = properties.map(([name, node]): [string, BodyField] => {
    const encoding = fieldsOf(fieldsOf(media.encoding)[name]);
    const isBytes = form === "multipart" && holds(isBase64, node, resolver);
    const mediaType =
      /^[\w.+-]+\/[\w.+-]+/.exec(textOf(encoding.contentType))?.[0] ??
      (isBytes ? "application/octet-stream" : undefined);
    // Without a style, an object is sent as JSON.
    const hasStyle = encoding.style !== undefined || encoding.explode !== undefined;
    const isObject = converted.properties?.[name]?.type === "object";
    const field = compact<BodyField>({
      style: hasStyle && isObject ? "form" : undefined,
      ...encodingOf(encoding, "query", converted.properties?.[name] ?? {}),
      mediaType,
      file: (form === "multipart" && holds(isFileSchema, node, resolver)) || undefined,
    });
    return [name, field];
  });
  return unlessEmpty(Object.fromEntries(fields.filter(([, field]) => unlessEmpty(field))));
}

function isEmptyObject({ type, properties, additionalProperties }: PlainSchema): boolean {
  return type === "object" && !properties && additionalProperties === false;
}

/** A merge patch names only what changes, at any depth. */
function withNothingRequired({ required: _, ...schema }: PlainSchema): PlainSchema {
  const { properties, anyOf } = schema;
  const members = Object.entries(properties ?? {}).map(([name, each]) => [
    name,
    withNothingRequired(each),
  ]);
  return compact({
    ...schema,
    properties: properties && Object.fromEntries(members),
    anyOf: anyOf?.map(withNothingRequired),
  });
}

/** Where an API takes a JSON Patch beside an object, the shape of the body chooses between them. */
function jsonBody(
  content: Fields,
  { form, mediaType }: Media,
  converted: PlainSchema,
): Omit<ConvertedBody, "required"> {
  const body = { mediaType: mediaType.includes("*") ? "application/json" : mediaType };
  const { description, ...shape } = converted;
  const isList = (converted.anyOf ?? [converted]).some(({ type }) => type === "array");
  if (form === "jsonPatch") {
    return { body, schema: isList ? converted : compact({ description, ...JSON_PATCH }) };
  }

  const isMerge = mediaType.includes("merge-patch");
  const own = isMerge ? withNothingRequired(shape) : shape;
  const said = joinSentences(description, isMerge && "A merge patch: null removes a field");
  const listMediaType = Object.keys(content).find((type) => FORMS.jsonPatch.test(type));
  // ASP.NET offers every JSON body under that type too, whatever the body is.
  if (listMediaType && !isList && (isMerge || hasOwnSchema(content, listMediaType, mediaType))) {
    const objects = isUntyped(own) ? [{ type: "object" as const }] : (own.anyOf ?? [own]);
    return {
      body: { ...body, listMediaType },
      schema: {
        description: joinSentences(said, "A list is sent as a JSON Patch"),
        anyOf: [...objects, JSON_PATCH],
      },
    };
  }

  const anyOf = isUntyped(own) ? ANY_VALUE.filter(({ type }) => type !== "null") : own.anyOf;
  return {
    body,
    schema: compact({ type: own.type, description: said || undefined, ...own, anyOf }),
  };
}

function hasOwnSchema(content: Fields, mediaType: string, other: string): boolean {
  return !isDeepStrictEqual(fieldsOf(content[mediaType]).schema, fieldsOf(content[other]).schema);
}

export function convertBody(
  requestBody: Fields,
  resolver: Resolver,
  converter: SchemaConverter,
): ConvertedBody | undefined {
  const content = fieldsOf(requestBody.content);
  if (Object.keys(content).length === 0) {
    return undefined;
  }
  const { form, mediaType } = chooseMedia(content);
  const media = resolver.resolve(content[mediaType]);
  const required = requestBody.required === true;
  const isWildcard = mediaType.includes("*");
  const declared = flatten(media.schema, resolver);
  // The API wants the base64 itself, and not the bytes that it stands for.
  const isEncoded = isBase64(declared) && (form === "file" || form === "text");

  if (!isEncoded && (form === "file" || (isWildcard && isFileSchema(declared)))) {
    const schema = converter.argument({ format: "binary" }, requestBody.description);
    const body = { mediaType: isWildcard ? "application/octet-stream" : mediaType, file: true };
    return { body, schema, required };
  }

  if (form === "text" || isEncoded) {
    const { description } = converter.argument({}, requestBody.description);
    const sentType = isWildcard ? "text/plain" : mediaType;
    const text = joinSentences(
      description,
      `${isEncoded ? "Base64" : "Text"} that is sent as ${sentType}`,
    );
    return {
      body: { mediaType: sentType },
      schema: { type: "string", description: text, minLength: 0 },
      required,
    };
  }

  const converted = converter.argument(media.schema, requestBody.description);
  if (isEmptyObject(converted) && !required) {
    return undefined;
  }
  if (form === "form" || form === "multipart") {
    const hasFields = converted.type === "object" || converted.anyOf;
    const schema = hasFields ? converted : converter.argument({ type: "object" }, undefined);
    const fields = formFields(media, form, schema, resolver);
    // A field that is an object is sent as JSON.
    const int64 = unlessEmpty(
      int64Paths(media.schema, resolver).filter((path) => path.includes(".")),
    );
    const body = compact({
      mediaType: mediaType.toLowerCase().replace(/\s*;.*/, ""),
      fields,
      int64,
    });
    return { body, schema, required };
  }

  const { body, schema } = jsonBody(content, { form, mediaType }, converted);
  const int64 = unlessEmpty(int64Paths(media.schema, resolver));
  return { body: compact({ ...body, int64 }), schema, required };
}
