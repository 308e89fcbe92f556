// A document's values are unchecked, so each is read through one of these.
import { isObject } from "../../../system/json.ts";

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** YAML reads an unquoted `404` or `1.0` as a number, even where text is meant. */
export function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** Without the members that are undefined. Its keys must be our own, and not a document's. */
export function compact<Value extends object>(value: Value): Value {
  const kept: Partial<Value> = {};
  for (const key in value) {
    if (value[key] !== undefined) {
      kept[key] = value[key];
    }
  }
  return kept as Value;
}

/** The object, unless it has no members. */
export function unlessEmpty<Value extends object>(value: Value): Value | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}
