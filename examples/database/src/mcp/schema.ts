// The part of JSON Schema that the catalog uses: its types, and the check of arguments against it.

export interface Schema {
  type?: "string" | "integer" | "number" | "boolean" | "null" | "array" | "object";
  anyOf?: readonly Schema[];
  title?: string;
  description?: string;
  default?: unknown;
  /** The conformance test tries the first, where a made-up value would be refused. */
  examples?: readonly unknown[];
  enum?: readonly string[];
  format?: "date" | "date-time";
  minimum?: number;
  maximum?: number;
  /** A blank string counts as absent, because models send it that way, unless this is 0. */
  minLength?: number;
  maxLength?: number;
  items?: Schema;
  maxItems?: number;
  properties?: Record<string, Schema>;
  required?: readonly string[];
  additionalProperties?: boolean;
}

type Scalars = { string: string; integer: number; number: number; boolean: boolean; null: null };

/** The type of a value that has passed the schema `S`. */
export type Infer<S> = S extends { enum: readonly (infer Value)[] }
  ? Value
  : S extends { anyOf: readonly (infer Option)[] }
    ? Infer<Option>
    : S extends { items: infer Item }
      ? Infer<Item>[]
      : S extends { properties: infer P }
        ? { [K in keyof P]?: Infer<P[K]> } & { [K in keyof P & Present<S, P>]: Infer<P[K]> }
        : S extends { type: infer Name extends keyof Scalars }
          ? Scalars[Name]
          : unknown;

type Present<S, P> =
  | (S extends { required: readonly (infer Name)[] } ? Name : never)
  | { [K in keyof P]: P[K] extends { default: unknown } ? K : never }[keyof P];

export interface ObjectSchema<P, R> {
  type: "object";
  properties: P;
  required: readonly R[];
  additionalProperties: false;
}

/** The schema of an object with these properties and no others. */
export function object<const P extends Record<string, Schema>, R extends keyof P & string = never>(
  properties: P,
  required: readonly R[] = [],
): ObjectSchema<P, NoInfer<R>> {
  return { type: "object", properties, required, additionalProperties: false };
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** No database or file system takes a NUL or a lone surrogate as text. */
export function isText(value: unknown): value is string {
  return typeof value === "string" && !value.includes("\0") && value.isWellFormed();
}

const types = {
  string: (value: unknown) => typeof value === "string",
  integer: Number.isSafeInteger,
  number: Number.isFinite,
  boolean: (value: unknown) => typeof value === "boolean",
  null: (value: unknown) => value === null,
  array: Array.isArray,
  object: isObject,
};

const DATE =
  /^(\d{4}-\d\d-\d\d)(T([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$/;

function hasFormat(text: string, format: Schema["format"]): boolean {
  const [, day = "", time] = DATE.exec(text) ?? [];
  // Date turns 30 February into March, so a real day is one that comes back unchanged.
  const isRealDay = new Date(day).toJSON()?.slice(0, 10) === day;
  return isRealDay && (format === "date-time") === (time !== undefined);
}

function isAbsent(schema: Schema, value: unknown): boolean {
  return value == null || (typeof value === "string" && schema.minLength !== 0 && !value.trim());
}

/** The first rule that the value itself breaks, its items and properties aside. */
function brokenRule(schema: Schema, value: unknown): string | undefined {
  const { type, anyOf, format, minimum = -Infinity, maximum = Infinity } = schema;
  const { minLength = 0, maxLength = Infinity, maxItems = Infinity } = schema;
  if (anyOf) {
    const option = anyOf.find((each) => !each.type || types[each.type](value));
    return option
      ? brokenRule(option, value)
      : `must be of type ${anyOf.map((each) => each.type).join(" or ")}`;
  }
  if (type && !types[type](value)) return `must be of type ${type}`;
  if (typeof value === "number" && value < minimum) return `must be at least ${minimum}`;
  if (typeof value === "number" && value > maximum) return `must be at most ${maximum}`;
  if (Array.isArray(value) && value.length > maxItems) return `must have at most ${maxItems} items`;
  if (typeof value !== "string") return;
  if (isAbsent(schema, value)) return "must not be blank";
  if (schema.enum?.includes(value) === false) return `must be one of: ${schema.enum.join(", ")}`;
  if (!isText(value)) return "must be text, with no NUL or lone surrogate";
  const { length } = [...value];
  if (length < minLength) return `must have at least ${minLength} characters`;
  if (length > maxLength) return `must have at most ${maxLength} characters`;
  if (format && !hasFormat(value, format)) {
    return `must be a ${format} such as 2030-01-31${format === "date" ? "" : "T09:30:00Z"}`;
  }
}

/** Returns the value with defaults applied and absent fields dropped, and adds to `problems`. */
export function check(schema: Schema, value: unknown, problems: string[], path = ""): unknown {
  const { items, properties, required } = schema;
  const rule = brokenRule(schema, value);
  if (rule) problems.push(`${path || "arguments"} ${rule}`);
  else if (items && Array.isArray(value)) {
    return value.map((item, index) => check(items, item, problems, `${path}[${index}]`));
  } else if (properties && isObject(value)) {
    const prefix = path && `${path}.`;
    const checked: Record<string, unknown> = {};
    for (const [name, field] of Object.entries(properties)) {
      const given = Object.hasOwn(value, name) ? value[name] : undefined;
      if (!isAbsent(field, given)) checked[name] = check(field, given, problems, prefix + name);
      else if (field.default !== undefined) checked[name] = structuredClone(field.default);
      else if (required?.includes(name)) problems.push(`${prefix}${name} is required`);
    }
    for (const name of Object.keys(value)) {
      if (Object.hasOwn(properties, name) || schema.additionalProperties !== false) continue;
      problems.push(`${prefix}${name} is unknown (known: ${Object.keys(properties).join(", ")})`);
    }
    return checked;
  }
  return value;
}
