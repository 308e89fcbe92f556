// Reads an entry in any host's shape.
import { isObject } from "../system/json.ts";
import { valueAt } from "./edit/editor.ts";

export const VARIABLE_KEYS = ["env", "envs", "environment"];
/** These list variables by name alone, for the host to pass on. */
export const VARIABLE_NAME_KEYS = ["env_vars", "env_keys"];

/** Cline's own add command puts the transport's keys one level down. */
export function flattened(entry: unknown): unknown {
  if (!isObject(entry) || !isObject(entry.transport)) return entry;
  const { transport, ...settings } = entry;
  return { ...transport, ...settings };
}

export function stringsUnder(entry: unknown, keys: string[]): string[] {
  return keys
    .flatMap((key) => valueAt(flattened(entry), [key]))
    .filter((each) => typeof each === "string");
}

function pairsUnder(entry: unknown, keys: string[]): Record<string, string> {
  const pairs = keys
    .map((key) => valueAt(flattened(entry), [key]))
    .filter(isObject)
    .flatMap(Object.entries);
  return Object.fromEntries(pairs.filter(([, value]) => typeof value === "string"));
}

export function urlOf(entry: unknown): string | undefined {
  return stringsUnder(entry, ["url", "serverUrl", "httpUrl", "uri"])[0];
}

export function variablesOf(entry: unknown): Record<string, string> {
  return pairsUnder(entry, VARIABLE_KEYS);
}

export function headersOf(entry: unknown): Record<string, string> {
  return pairsUnder(entry, ["headers", "http_headers"]);
}
