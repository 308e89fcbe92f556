// Values that a field accepts, for a project's own tests.
import RandExp from "randexp";
import { findProblems } from "../../../lib/typescript/mcp/validate.ts";
import type { Field, Schema } from "../../settings/spec/domain.ts";

const DAY_MS = 86_400_000;
const ATTEMPTS_PER_VALUE = 10;

/** The text either side of a number, for a field that takes any number there. */
export interface Numbered {
  before: string;
  after: string;
}

/** Matches of a pattern, the same on every run. */
function matcherOf(pattern: string): () => string {
  let seed = 1;
  try {
    const maker = new RandExp(pattern);
    maker.max = 3;
    maker.randInt = (least, most) => {
      seed = (seed * 48_271) % 2_147_483_647;
      return least + (seed % (most - least + 1));
    };
    return () => maker.gen();
  } catch {
    return () => "";
  }
}

function nthNumber({ minimum = -Infinity, maximum = Infinity }: Schema, index: number): number {
  const first = Math.min(Math.max(1, minimum), maximum);
  return first + index <= maximum ? first + index : first - index;
}

/** A guess at the value of that index, which the schema may still refuse. */
function guess(field: Field, schema: Schema, text: string, index: number): unknown {
  const { type, format, items, minLength = 0, maxLength } = schema;
  const day = new Date(Date.UTC(2030, 0, 31) + index * DAY_MS).toISOString().slice(0, 10);
  const count = index || "";
  if (schema.enum) return schema.enum[index];
  if (items) return [guess(field, items, text, index)];
  if (field.scale !== undefined) return nthNumber(schema, index).toFixed(field.scale);
  if (format === "date") return day;
  if (format === "date-time") return `${day}T09:30:00Z`;
  if (format === "email") return `ada${count}@example.com`;
  if (format === "uri") return `https://example.com/${count}`;
  if (type === "boolean") return index === 0;
  if (type === "string") return `${count}${text}`.padEnd(minLength, ".").slice(0, maxLength);
  return nthNumber(schema, index);
}

function accepts({ schema, scale }: Field, value: unknown): boolean {
  const isBlank = value === undefined || (typeof value === "string" && value.trim() === "");
  const { minimum, maximum } = schema;
  const isInBounds =
    scale === undefined || findProblems({ minimum, maximum }, Number(value)).length === 0;
  return !isBlank && isInBounds && findProblems(schema, value).length === 0;
}

/** Different values: `count` of them, or as many as could be found. */
export function samplesOf(field: Field, text: string, count: number): unknown[] {
  const { schema, scale } = field;
  const match = schema.pattern && scale === undefined ? matcherOf(schema.pattern) : undefined;
  const found = new Set<unknown>();
  for (let index = 0; found.size < count && index < (count + 10) * ATTEMPTS_PER_VALUE; index++) {
    const candidates = [guess(field, schema, text, index), match?.()];
    const value = candidates.find((candidate) => accepts(field, candidate));
    if (value !== undefined) found.add(value);
  }
  return [...found];
}

/** Whether the field takes 1, 2, 3 and so on. */
export function takesCount(field: Field): boolean {
  const isNumber = field.type === "integer" || field.type === "number";
  return isNumber && [1, 999].every((number) => accepts(field, number));
}

export function numberedOf(field: Field, text: string): Numbered | undefined {
  const forms: Partial<Record<Field["type"], Numbered>> = {
    string: { before: `${text} `, after: "" },
    text: { before: `${text} `, after: "" },
    email: { before: "ada", after: "@example.com" },
    url: { before: "https://example.com/", after: "" },
  };
  const form = forms[field.type];
  const fits = (number: number) => accepts(field, `${form?.before}${number}${form?.after}`);
  return form && [1, 10, 999].every(fits) ? form : undefined;
}
