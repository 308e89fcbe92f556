// The rules on a single value that both languages' validators enforce alike. Others are the API's.
import type { JsonType, PlainSchema } from "./catalog.ts";
import type { Fields } from "./json.ts";

const FORMATS = ["date", "date-time", "email", "uri", "uuid"];
const MAX_PATTERN_LENGTH = 200;

/** Syntax that JavaScript and Python do not share, or do not read alike. */
const UNPORTABLE = /\\[pPkcb1-9]|\\u\{|\(\?[^:=!]|\[\^?\]|\[\[|--|&&|~~|\|\|/;
/** A repeated group that itself repeats or branches can take exponential time. */
const NESTED_REPEAT = /[*+}|][^(]*\)[*+{]/;

function isPortablePattern(pattern: unknown): boolean {
  if (typeof pattern !== "string" || pattern.length > MAX_PATTERN_LENGTH) {
    return false;
  }
  // Some documents wrap a pattern in slashes, which no value would match.
  if (UNPORTABLE.test(pattern) || NESTED_REPEAT.test(pattern) || /^\/\^|\$\/\w*$/.test(pattern)) {
    return false;
  }
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** The limits of an integer type tell a model nothing. */
function usefulBound(bound: unknown): number | undefined {
  return typeof bound === "number" && Math.abs(bound) < 2 ** 31 - 1 ? bound : undefined;
}

function usefulCount(count: unknown): number | undefined {
  return Number.isInteger(count) && Number(count) > 0 ? usefulBound(count) : undefined;
}

/** OpenAPI 3.0 marks a bound as exclusive, and 3.1 gives the exclusive bound itself. */
function numberConstraints(schema: Fields): PlainSchema {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = schema;
  return {
    minimum: exclusiveMinimum === true ? undefined : usefulBound(minimum),
    exclusiveMinimum: usefulBound(exclusiveMinimum === true ? minimum : exclusiveMinimum),
    maximum: exclusiveMaximum === true ? undefined : usefulBound(maximum),
    exclusiveMaximum: usefulBound(exclusiveMaximum === true ? maximum : exclusiveMaximum),
    // Whether 0.07 is a multiple of 0.01 depends on who rounds.
    multipleOf: usefulCount(schema.multipleOf),
  };
}

export function constraintsOf(schema: Fields, type: JsonType): PlainSchema {
  switch (type) {
    case "integer":
    case "number":
      return numberConstraints(schema);
    case "string":
      return {
        format: FORMATS.find((format) => format === schema.format),
        minLength: usefulCount(schema.minLength),
        maxLength: usefulCount(schema.maxLength),
        pattern: isPortablePattern(schema.pattern) ? schema.pattern : undefined,
      };
    case "array":
      return {
        minItems: usefulCount(schema.minItems),
        maxItems: usefulCount(schema.maxItems),
        uniqueItems: schema.uniqueItems === true || undefined,
      };
    default:
      return {};
  }
}
