import { isObject } from "../../system/json.ts";
export type Fields = Record<string, unknown>;

export function hasType(value: unknown, type: string): boolean {
  switch (type) {
    case "integer":
      return Number.isInteger(value);
    case "array":
      return Array.isArray(value);
    case "object":
      return isObject(value);
    case "null":
      return value === null;
    default:
      return typeof value === type;
  }
}

/** The objects in what should be an array of them. A server may send anything. */
export function objectsIn(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** A value as JSON, short enough for a message. */
export function show(value: unknown, length = 120): string {
  const text = JSON.stringify(value) ?? "missing";
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** A server's text without the characters that would steer a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}
