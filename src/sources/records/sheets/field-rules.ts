// The rules that one value must keep, whatever else is in the store.
import { isText } from "../../../../lib/typescript/mcp/schema.ts";
import { findProblems } from "../../../../lib/typescript/mcp/validate.ts";
import type { Field, Schema } from "../../../settings/spec/domain.ts";
import { shown } from "./mistakes.ts";

const MAX_DIGITS = 15;

/** A record may be older than its field's bounds, which apply to new writes only. */
export function withoutBounds(field: Field): Field {
  const unbounded = (schema: Schema): Schema => {
    const { minimum, maximum, minLength, maxLength, maxItems, items, ...rest } = schema;
    return items ? { ...rest, items: unbounded(items) } : rest;
  };
  return { ...field, required: false, schema: unbounded(field.schema) };
}

function decimalProblem({ name, schema, scale = 0 }: Field, value: unknown): string | undefined {
  if (findProblems(schema, value).length > 0) {
    const digits = `${MAX_DIGITS - scale} digits before the point and ${scale} after it`;
    return `${name} must be a decimal with at most ${digits}`;
  }
  const { minimum, maximum } = schema;
  return findProblems({ minimum, maximum }, Number(value), name)[0];
}

const isBrokenText = (value: unknown): boolean => typeof value === "string" && !isText(value);

function valueProblem(field: Field, value: unknown): string | undefined {
  if (Array.isArray(value) ? value.some(isBrokenText) : isBrokenText(value)) {
    return `${field.name} must be text, with no NUL or lone surrogate`;
  }
  if (field.type === "decimal") return decimalProblem(field, value);
  return findProblems(field.schema, value, field.name)[0];
}

/** A sentence on the first rule that the value breaks. An absent one is undefined. */
export function brokenRule(field: Field, value: unknown): string | undefined {
  const isBlank = value === undefined || (typeof value === "string" && value.trim() === "");
  if (isBlank && field.required) return `${field.name} is required, and is empty.`;
  const problem = value === undefined ? undefined : valueProblem(field, value);
  return problem && `${problem}, and is ${shown(value)}.`;
}
