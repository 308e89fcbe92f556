// One field of a spec: its JSON Schema, and what can be wrong with it.
import { checkArguments } from "../../templates/typescript/base/src/mcp/arguments.ts";
import type { Field, Schema } from "./domain.ts";
import { wireName } from "./names.ts";
import type { Path } from "./problems.ts";
import type { FieldSpec } from "./schema.ts";

export type Report = (path: Path, message: string) => void;

const SAFE = Number.MAX_SAFE_INTEGER;

const appliesTo: Partial<Record<keyof FieldSpec, FieldSpec["type"][]>> = {
  search: ["string", "text", "list", "enum", "date", "datetime"],
  minLength: ["string", "text"],
  maxLength: ["string", "text", "list"],
  maxItems: ["list"],
  minimum: ["integer", "number"],
  maximum: ["integer", "number"],
  values: ["enum"],
  transitions: ["enum"],
  to: ["ref"],
};

function constraints(spec: FieldSpec): Schema {
  const { minimum, maximum, maxLength } = spec;
  // In a catalog, minLength 0 would let a blank string through as a value.
  const minLength = spec.minLength || undefined;
  switch (spec.type) {
    case "string":
      return { type: "string", minLength, maxLength: maxLength ?? 200 };
    case "text":
      return { type: "string", minLength, maxLength: maxLength ?? 16_000 };
    case "integer":
      return { type: "integer", minimum: minimum ?? -SAFE, maximum: maximum ?? SAFE };
    case "number":
      return { type: "number", minimum, maximum };
    case "boolean":
      return { type: "boolean" };
    case "date":
      return { type: "string", format: "date", maxLength: 10 };
    case "datetime":
      return { type: "string", format: "date-time", maxLength: 40 };
    case "enum":
      return { type: "string", enum: spec.values ?? [] };
    case "list":
      return {
        type: "array",
        items: { type: "string", maxLength: maxLength ?? 100 },
        maxItems: spec.maxItems ?? 50,
      };
    case "ref":
      return { type: "integer", minimum: 1, maximum: SAFE };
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

function checkValues({ values = [], transitions = {} }: FieldSpec, report: Report): void {
  if (values.length === 0) report(["values"], "is missing; list them, such as values: [a, b]");
  for (const [index, value] of values.entries()) {
    if (values.indexOf(value) < index) report(["values", index], `repeats "${value}"; remove it`);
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

export function resolveField(name: string, spec: FieldSpec, report: Report): Field {
  for (const [key, types] of Object.entries(appliesTo)) {
    const value = spec[key as keyof FieldSpec];
    if (value === undefined || value === false || types.includes(spec.type)) continue;
    report([key], `does not apply to type ${spec.type}, only to ${types.join(", ")}; remove it`);
  }
  const { type, ...rules } = constraints(spec);
  const { values = [], transitions } = spec;
  const to = spec.to && wireName(spec.to);
  const description = spec.description ?? (to && `The id of its ${to.replaceAll("_", " ")}`);
  const initial = spec.default ?? (transitions && values[0]);
  const schema: Schema = JSON.parse(
    JSON.stringify({ type, title: spec.title, description, ...rules, default: initial }),
  );

  checkBounds(spec, schema, report);
  if (spec.type === "enum") checkValues(spec, report);
  if (spec.type === "ref" && !spec.to)
    report(["to"], "is missing; name the entity that it points to");
  if (initial !== undefined) {
    const problems = spec.type === "ref" ? ["value cannot be given for a ref; remove it"] : [];
    problems.push(...checkArguments(schema, initial, "value").problems);
    for (const problem of problems) report(["default"], problem);
  }

  const following = new Map(Object.entries(transitions ?? {}));
  return {
    name: wireName(name),
    schema,
    required: spec.required ?? false,
    search: spec.search ?? false,
    // Deleting a record looks for those that refer to it, so a ref is always indexed.
    filter: spec.type === "ref" || (spec.filter ?? false),
    ...(to && { to }),
    ...(transitions && {
      transitions: Object.fromEntries(
        values.map((from) => [from, [...new Set(following.get(from))]]),
      ),
    }),
  };
}
