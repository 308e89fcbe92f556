// Making up values that fit a schema, and values that break it.
import type { Fields } from "../client/json.ts";
import type { Schema } from "../client/protocol.ts";
import { alternativesOf, dereference, listedValues } from "../client/schema.ts";

export interface InvalidValue {
  why: string;
  value: unknown;
}

/** A bound above this is not probed: the request itself might be too large. */
const LARGEST_PROBE = 100_000;
/** A schema may refer to itself. */
const DEEPEST_NESTING = 8;

const formatSamples: Record<string, string> = {
  date: "2030-01-02",
  "date-time": "2030-01-02T03:04:05Z",
  email: "sample@example.invalid",
  uri: "https://example.invalid/",
  uuid: "00000000-0000-4000-8000-000000000000",
};

/** A value that fits: the first of the schema's `examples`, if it has any. */
export function sample(given: Schema = {}, root = given, depth = 0): unknown {
  const [schema = {}] = alternativesOf(given, root);
  const listed = schema.examples?.[0] ?? listedValues(schema)?.[0];
  if (listed !== undefined || depth > DEEPEST_NESTING) {
    return listed;
  }

  switch ([schema.type].flat()[0]) {
    case "null":
      return null;
    case "boolean":
      return true;
    case "integer":
    case "number":
      return sampleNumber(schema);
    case "array": {
      const length = Math.min(schema.minItems || 1, LARGEST_PROBE);
      return Array(length).fill(sample(schema.items, root, depth + 1));
    }
    case "object":
      return requiredArguments(schema, root, depth);
    default: {
      const text = formatSamples[schema.format ?? ""] ?? "sample";
      const length = Math.min(schema.minLength ?? 0, LARGEST_PROBE);
      return text.padEnd(length, "x").slice(0, schema.maxLength);
    }
  }
}

function sampleNumber(schema: Schema): number {
  const least = schema.minimum ?? (schema.exclusiveMinimum ?? 0) + 1;
  const most = schema.maximum ?? (schema.exclusiveMaximum ?? Number.POSITIVE_INFINITY) - 1;
  return Math.min(Math.max(1, least), most);
}

export function requiredArguments(schema: Schema, root = schema, depth = 0): Fields {
  const entries = (schema.required ?? []).map((name) => [
    name,
    sample(schema.properties?.[name], root, depth + 1),
  ]);
  return Object.fromEntries(entries);
}

/**
 * Values that each break one rule. None is null or blank, which a server may take as absent,
 * and none is a string that a server may read as the wanted type, such as "5".
 */
export function invalidValues(given: Schema, root = given, depth = 0): InvalidValue[] {
  const schema = dereference(given, root);
  const { type, minimum, maximum, minLength = 0, maxLength, minItems = 0, maxItems } = schema;
  const values: InvalidValue[] = [];
  const add = (why: string, value: unknown): void => {
    values.push({ why, value });
  };

  if (typeof type === "string") {
    add(`not of type ${type}`, type === "object" ? 7 : { wrong: 7 });
  }
  if (schema.enum) {
    add("outside its enum", "not-in-the-enum");
  }

  if (type === "integer") {
    add("a fraction", Number(sample(schema)) + 0.5);
  }
  if (isExact(minimum)) {
    add(`below its minimum of ${minimum}`, minimum - 1);
  }
  if (isExact(maximum)) {
    add(`above its maximum of ${maximum}`, maximum + 1);
  }
  if (isExact(schema.exclusiveMinimum)) {
    add("at its exclusiveMinimum", schema.exclusiveMinimum);
  }
  if (isExact(schema.exclusiveMaximum)) {
    add("at its exclusiveMaximum", schema.exclusiveMaximum);
  }

  if (minLength > 1) {
    add(`under its minLength of ${minLength}`, "x");
  }
  if (isSmall(maxLength)) {
    add(`over its maxLength of ${maxLength}`, "x".repeat(maxLength + 1));
  }

  if (minItems > 1) {
    add(`under its minItems of ${minItems}`, [sample(schema.items, root)]);
  }
  if (isSmall(maxItems)) {
    add(`over its maxItems of ${maxItems}`, Array(maxItems + 1).fill(sample(schema.items, root)));
  }
  if (schema.items && !schema.prefixItems && depth < DEEPEST_NESTING) {
    for (const { why, value } of invalidValues(schema.items, root, depth + 1)) {
      add(`holding an item ${why}`, [value]);
    }
  }
  return values;
}

/** Whether the numbers next to a bound differ from it. */
function isExact(bound: number | undefined): bound is number {
  return bound !== undefined && Math.abs(bound) < 2 ** 52;
}

function isSmall(bound: number | undefined): bound is number {
  return bound !== undefined && bound <= LARGEST_PROBE;
}
