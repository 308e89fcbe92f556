// An operation's request body: which media type to send, and what the argument `body` holds.
import type { BodyField, PlainSchema, RequestBody } from "./catalog.ts";
import { flatten } from "./flatten.ts";
import { compact, type Fields, fieldsOf, listOf, textOf, unlessEmpty } from "./json.ts";
import { encodingOf } from "./parameters.ts";
import type { Resolver } from "./references.ts";
import { ANY_VALUE, isFileSchema, isUntyped, type SchemaConverter } from "./schemas.ts";
import { joinSentences } from "./text.ts";
import { Unservable } from "./unservable.ts";

/** How a body is written, from the most convenient for a model to the least. */
const FORMS = {
  json: /^application\/json\b(?!-)/,
  otherJson: /^[^;]*[/+]json\s*(;|$)|^(\*|application)\/\*/,
  form: /^application\/x-www-form-urlencoded/,
  multipart: /^multipart\/form-data/,
  text: /^text\/|[/+](xml|yaml|x-yaml|x-ndjson|jsonl|graphql|sql)\b/,
  file: /^(?!multipart\/)[\w.+*-]+\/[\w.+*-]+/,
};

type Form = keyof typeof FORMS;

export interface ConvertedBody {
  body: RequestBody;
  schema: PlainSchema;
  required: boolean;
}

function chooseMedia(content: Fields): { form: Form; mediaType: string } {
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

function holdsFiles(node: unknown, resolver: Resolver): boolean {
  return variantsOf(node, resolver).some(
    (schema) => isFileSchema(schema) || isFileSchema(flatten(schema.items, resolver)),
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
    const mediaType = /^[\w.+-]+\/[\w.+-]+/.exec(textOf(encoding.contentType))?.[0];
    // Without a style, an object is sent as JSON.
    const hasStyle = encoding.style !== undefined || encoding.explode !== undefined;
    const isObject = converted.properties?.[name]?.type === "object";
    const field = compact<BodyField>({
      style: hasStyle && isObject ? "form" : undefined,
      ...encodingOf(encoding, "query", converted.properties?.[name] ?? {}),
      mediaType,
      file: (form === "multipart" && holdsFiles(node, resolver)) || undefined,
    });
    return [name, field];
  });
  return unlessEmpty(Object.fromEntries(fields.filter(([, field]) => unlessEmpty(field))));
}

function isEmptyObject({ type, properties, additionalProperties }: PlainSchema): boolean {
  return type === "object" && !properties && additionalProperties === false;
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
  const media = fieldsOf(content[mediaType]);
  const required = requestBody.required === true;
  const isWildcard = mediaType.includes("*");

  if (form === "file" || (isWildcard && isFileSchema(flatten(media.schema, resolver)))) {
    const schema = converter.argument({ format: "binary" }, requestBody.description);
    const body = { mediaType: isWildcard ? "application/octet-stream" : mediaType, file: true };
    return { body, schema, required };
  }

  if (form === "text") {
    const { description } = converter.argument({}, requestBody.description);
    const sentType = isWildcard ? "text/plain" : mediaType;
    const text = joinSentences(description, `Text that is sent as ${sentType}`);
    return {
      body: { mediaType: sentType },
      schema: { type: "string", description: text },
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
    const body = compact({ mediaType: mediaType.toLowerCase().replace(/\s*;.*/, ""), fields });
    return { body, schema, required };
  }

  const anyOf = ANY_VALUE.filter(({ type }) => type !== "null");
  const schema = isUntyped(converted) ? { ...converted, anyOf } : converted;
  return { body: { mediaType: isWildcard ? "application/json" : mediaType }, schema, required };
}
