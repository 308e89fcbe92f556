// As much JSON Schema as it takes to judge a tool's result and to invent its arguments.
import { isDeepStrictEqual } from "node:util";
import { type Fields, isObject, show } from "../client/json.ts";

export interface Schema {
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  examples?: unknown[];
  format?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  items?: Schema;
  prefixItems?: Schema[];
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean | Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
}

/** A bound above this is not probed: the request itself might be too large. */
const LARGEST_PROBE = 100_000;

const formatSamples: Record<string, string> = {
  date: "2030-01-02",
  "date-time": "2030-01-02T03:04:05Z",
  email: "sample@example.invalid",
  uri: "https://example.invalid/",
  uuid: "00000000-0000-4000-8000-000000000000",
};

export function hasType(value: unknown, type: string): boolean {
  if (type === "integer") return Number.isInteger(value);
  if (type === "array") return Array.isArray(value);
  if (type === "object") return isObject(value);
  return type === "null" ? value === null : typeof value === type;
}

/** The first way in which a value breaks a schema. Keywords not named above are let pass. */
export function violation(schema: Schema, value: unknown, at = "result"): string | undefined {
  const wrong = (wanted: string) => `${at} is ${show(value)}, but the schema wants ${wanted}`;
  const types = [schema.type ?? []].flat();
  if (types.length > 0 && !types.some((type) => hasType(value, type))) {
    return wrong(types.join(" or "));
  }
  const allowed = schema.const === undefined ? schema.enum : [schema.const];
  if (allowed?.every((each) => !isDeepStrictEqual(each, value))) return wrong(show(allowed));
  if ((schema.anyOf ?? schema.oneOf)?.every((each) => violation(each, value))) {
    return wrong("one of its alternatives");
  }
  const outside = (size: number, least = -Infinity, most = Infinity, unit = "") =>
    size < least || size > most ? wrong(`${least} to ${most}${unit}`) : undefined;

  if (typeof value === "number") return outside(value, schema.minimum, schema.maximum);
  if (typeof value === "string") {
    return outside([...value].length, schema.minLength ?? 0, schema.maxLength, " characters");
  }
  if (Array.isArray(value)) {
    const inItems = value.map((item, index) =>
      violation(schema.prefixItems?.[index] ?? schema.items ?? {}, item, `${at}[${index}]`),
    );
    const inLength = outside(value.length, schema.minItems ?? 0, schema.maxItems, " items");
    return inLength ?? inItems.find(Boolean);
  }
  if (!isObject(value)) return undefined;
  const missing = schema.required?.find((name) => !Object.hasOwn(value, name));
  if (missing) return `${at}.${missing} is missing`;
  const declared = new Map(Object.entries(schema.properties ?? {}));
  const others = schema.patternProperties ? true : (schema.additionalProperties ?? true);
  for (const [name, item] of Object.entries(value)) {
    const inner = declared.get(name) ?? others;
    if (inner === false) return `${at}.${name} is not in the schema`;
    const found = inner !== true && violation(inner, item, `${at}.${name}`);
    if (found) return found;
  }
  return undefined;
}

/** A value that fits. Give a field `examples` where a made-up value would be refused. */
export function sample(schema: Schema = {}): unknown {
  const given = schema.examples?.[0] ?? schema.const ?? schema.enum?.[0];
  if (given !== undefined) return given;
  const alternative = (schema.anyOf ?? schema.oneOf)?.[0];
  if (alternative && !schema.type) return sample(alternative);
  switch ([schema.type].flat()[0]) {
    case "boolean":
      return true;
    case "integer":
    case "number": {
      const least = schema.minimum ?? (schema.exclusiveMinimum ?? 0) + 1;
      const most = schema.maximum ?? (schema.exclusiveMaximum ?? Infinity) - 1;
      return Math.min(Math.max(1, least), most);
    }
    case "array":
      return Array(Math.min(schema.minItems || 1, LARGEST_PROBE)).fill(sample(schema.items));
    case "object":
      return requiredArguments(schema);
    default: {
      const text = formatSamples[schema.format ?? ""] ?? "sample";
      const length = Math.min(schema.minLength ?? 0, LARGEST_PROBE);
      return text.padEnd(length, "x").slice(0, schema.maxLength);
    }
  }
}

export function requiredArguments(schema: Schema): Fields {
  const names = schema.required ?? [];
  return Object.fromEntries(names.map((name) => [name, sample(schema.properties?.[name])]));
}

/** Values that each break one rule. None is null or blank, which a server may take as absent. */
export function invalidValues(schema: Schema): [why: string, value: unknown][] {
  const { type, minimum, maximum, minLength = 0, maxLength, minItems = 0, maxItems } = schema;
  const values: [string, unknown][] = [];
  const add = (why: string, value: unknown) => values.push([why, value]);
  const safe = (bound?: number): bound is number => Math.abs(bound ?? Infinity) < 2 ** 52;
  const small = (bound?: number): bound is number => (bound ?? Infinity) <= LARGEST_PROBE;

  if (typeof type === "string") add(`not of type ${type}`, type === "object" ? 7 : { wrong: 7 });
  if (type === "integer") add("a fraction", Number(sample(schema)) + 0.5);
  if (schema.enum) add("outside its enum", "not-in-the-enum");
  if (safe(minimum)) add(`below its minimum of ${minimum}`, minimum - 1);
  if (safe(maximum)) add(`above its maximum of ${maximum}`, maximum + 1);
  if (safe(schema.exclusiveMinimum)) add("at its exclusiveMinimum", schema.exclusiveMinimum);
  if (safe(schema.exclusiveMaximum)) add("at its exclusiveMaximum", schema.exclusiveMaximum);
  if (minLength > 1) add(`under its minLength of ${minLength}`, "x");
  if (small(maxLength)) add(`over its maxLength of ${maxLength}`, "x".repeat(maxLength + 1));
  if (minItems > 1) add(`under its minItems of ${minItems}`, [sample(schema.items)]);
  if (small(maxItems)) {
    add(`over its maxItems of ${maxItems}`, Array(maxItems + 1).fill(sample(schema.items)));
  }
  if (schema.items && !schema.prefixItems) {
    for (const [why, item] of invalidValues(schema.items)) add(`holding an item ${why}`, [item]);
  }
  return values;
}
