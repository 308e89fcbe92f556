// One field of a spec: its JSON Schema, and what can be wrong with it.
import { checkArguments } from "../../../lib/typescript/mcp/arguments.ts";
import { decimalPattern, resolveDecimalDefault } from "./decimal.ts";
import type { Field, Schema } from "./domain.ts";
import { wireName } from "./names.ts";
import { patternProblem } from "./pattern.ts";
import type { Path } from "./problems.ts";
import type { FieldSpec } from "./schema.ts";

export type Report = (path: Path, message: string) => void;

const SAFE = Number.MAX_SAFE_INTEGER;
const ID: Schema = { type: "integer", minimum: 1, maximum: SAFE };
const DEFAULT_SCALE = 2;

const appliesTo: Partial<Record<keyof FieldSpec, FieldSpec["type"][]>> = {
  search: ["string", "text", "list", "enum", "date", "datetime", "email", "url"],
  minLength: ["string", "text"],
  maxLength: ["string", "text", "list", "url"],
  maxItems: ["list", "refs"],
  minimum: ["integer", "number", "decimal"],
  maximum: ["integer", "number", "decimal"],
  values: ["enum"],
  transitions: ["enum"],
  renamedValues: ["enum"],
  to: ["ref", "refs"],
  onDelete: ["ref", "refs"],
  by: ["ref"],
  unit: ["integer", "number", "decimal"],
  scale: ["decimal"],
  pattern: ["string", "text", "email", "url"],
  fill: ["string"],
};

function constraints(spec: FieldSpec): Schema {
  const { minimum, maximum, maxLength, scale = DEFAULT_SCALE } = spec;
  // One that does not compile is reported, and must not stop the check of the default.
  const pattern = spec.pattern && !patternProblem(spec.pattern) ? spec.pattern : undefined;
  // In a catalog, minLength 0 would let a blank string through as a value.
  const minLength = spec.minLength || undefined;
  switch (spec.type) {
    case "string":
      return { type: "string", minLength, maxLength: maxLength ?? 200, pattern };
    case "text":
      return { type: "string", minLength, maxLength: maxLength ?? 16_000, pattern };
    case "integer":
      return { type: "integer", minimum: minimum ?? -SAFE, maximum: maximum ?? SAFE };
    case "number":
      return { type: "number", minimum, maximum };
    case "decimal":
      return { type: "string", pattern: decimalPattern(scale), maxLength: 30, minimum, maximum };
    case "boolean":
      return { type: "boolean" };
    case "date":
      return { type: "string", format: "date", maxLength: 10 };
    case "datetime":
      return { type: "string", format: "date-time", maxLength: 40 };
    case "email":
      return { type: "string", format: "email", maxLength: 254, pattern };
    case "url":
      return {
        type: "string",
        format: "uri",
        maxLength: maxLength ?? 2000,
        pattern: pattern ?? "^https?://",
      };
    case "enum":
      return { type: "string", enum: spec.values ?? [] };
    case "list":
      return {
        type: "array",
        items: { type: "string", maxLength: maxLength ?? 100 },
        maxItems: spec.maxItems ?? 50,
      };
    case "ref":
      return ID;
    case "refs":
      return { type: "array", items: ID, maxItems: spec.maxItems ?? 50, uniqueItems: true };
  }
}

function checkBounds(spec: FieldSpec, schema: Schema, report: Report): void {
  const { minimum = -Infinity, maximum = Infinity, minLength = 0, maxLength = Infinity } = schema;
  if (minimum > maximum) report(["minimum"], `is above the maximum, ${maximum}; swap them`);
  if (minLength > maxLength) report(["minLength"], `is above maxLength, ${maxLength}; raise that`);
  for (const bound of ["minimum", "maximum"] as const) {
    if (spec.type === "integer" && !Number.isSafeInteger(schema[bound])) {
      report([bound], `must be a whole number between -${SAFE} and ${SAFE}`);
    }
  }
}

function checkValues(spec: FieldSpec, report: Report): void {
  const { values = [], transitions = {}, renamedValues = {} } = spec;
  if (values.length === 0) report(["values"], "is missing; list them, such as values: [a, b]");
  for (const [index, value] of values.entries()) {
    if (values.indexOf(value) < index) report(["values", index], `repeats "${value}"; remove it`);
  }
  for (const [old, value] of Object.entries(renamedValues)) {
    const path = ["renamedValues", old];
    if (values.includes(old)) report(path, "is still one of the values; remove it from there");
    if (!values.includes(value)) report(path, `names "${value}"; use one of: ${values.join(", ")}`);
  }
  for (const [from, targets] of Object.entries(transitions)) {
    const unknown = [from, ...targets].find((state) => !values.includes(state));
    if (unknown === undefined || values.length === 0) continue;
    report(
      ["transitions", from],
      `names "${unknown}"; use one of the values: ${values.join(", ")}`,
    );
  }
}

function checkReference({ type, to, onDelete, required }: FieldSpec, report: Report): void {
  if (!to) report(["to"], "is missing; name the entity that it points to");
  if (onDelete === "clear" && required) {
    report(["onDelete"], "would empty a required field; make it optional, or use another action");
  }
  if (onDelete === "cascade" && type === "refs") {
    report(
      ["onDelete"],
      "would delete a record for the loss of one of its refs; use clear or refuse",
    );
  }
}

function checkFill(spec: FieldSpec, report: Report): void {
  for (const key of ["required", "default", "pattern", "minLength"] as const) {
    if (spec[key]) report([key], "does not go with fill, as the server sets the value; remove it");
  }
}

function describeReference(name: string, { type, to, by }: FieldSpec): string | undefined {
  const noun = to && wireName(to).replaceAll("_", " ");
  if (noun && by) {
    const key = wireName(by);
    return `The id of its ${noun}, not that record's ${key}, which a query reaches as ${wireName(name)}.${key}`;
  }
  return noun && (type === "refs" ? `The id of each ${noun}` : `The id of its ${noun}`);
}

export function resolveField(name: string, spec: FieldSpec, report: Report): Field {
  for (const [key, types] of Object.entries(appliesTo)) {
    const value = spec[key as keyof FieldSpec];
    if (value === undefined || value === false || types.includes(spec.type)) continue;
    report([key], `does not apply to type ${spec.type}, only to ${types.join(", ")}; remove it`);
  }
  const { type, ...rules } = constraints(spec);
  const { values = [], transitions } = spec;
  const to = spec.to && wireName(spec.to);
  const description = spec.description ?? describeReference(name, spec);
  const isReference = spec.type === "ref" || spec.type === "refs";
  const scale = spec.type === "decimal" ? (spec.scale ?? DEFAULT_SCALE) : undefined;
  const initial =
    scale === undefined
      ? (spec.default ?? (transitions && values[0]))
      : resolveDecimalDefault(spec, scale, report);
  const schema: Schema = JSON.parse(
    JSON.stringify({ type, title: spec.title, description, ...rules, default: initial }),
  );

  checkBounds(spec, schema, report);
  if (spec.type === "enum") checkValues(spec, report);
  if (isReference) checkReference(spec, report);
  if (spec.fill) checkFill(spec, report);
  const badPattern = spec.pattern && patternProblem(spec.pattern);
  if (badPattern) report(["pattern"], badPattern);
  if (initial !== undefined) {
    const problems = isReference ? ["value cannot be given for a ref; remove it"] : [];
    problems.push(...checkArguments(schema, initial, "value").problems);
    for (const problem of problems) report(["default"], problem);
  }

  const following = new Map(Object.entries(transitions ?? {}));
  return {
    name: wireName(name),
    type: spec.type,
    schema,
    required: spec.required ?? false,
    search: spec.search ?? false,
    // Deleting a record looks for those that refer to it, so a ref is always indexed.
    filter: isReference || (spec.filter ?? false),
    ...(to && { to }),
    ...(spec.onDelete && spec.onDelete !== "refuse" && { onDelete: spec.onDelete }),
    ...(scale !== undefined && { scale }),
    ...(spec.unit && { unit: spec.unit }),
    ...(spec.fill && { fill: spec.fill }),
    ...(spec.renamedFrom !== undefined && { renamedFrom: wireName(spec.renamedFrom) }),
    ...(spec.renamedValues && { renamedValues: spec.renamedValues }),
    ...(transitions && {
      transitions: Object.fromEntries(
        values.map((from) => [from, [...new Set(following.get(from))]]),
      ),
    }),
  };
}
