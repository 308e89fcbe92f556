// The update rule for a JSON or TOML manifest: key by key, in the user's own formatting.

import { isDeepStrictEqual } from "node:util";
import { patch, parse as patchable } from "@decimalturn/toml-patch";
import { ParseProblem } from "../../hosts/edit/editor.ts";
import { jsonEditor } from "../../hosts/edit/json.ts";
import { tomlEditor } from "../../hosts/edit/toml.ts";
import { UsageError } from "../../system/errors.ts";
import { isObject } from "../../system/json.ts";

type Table = Record<string, unknown>;

/** What was rendered before, what is rendered now, and what the user's file holds. */
interface Versions<Value = unknown> {
  old: Value;
  next: Value;
  mine: Value;
}

/** Parsers differ in the prototypes of what they return. */
const same = (a: unknown, b: unknown): boolean =>
  isDeepStrictEqual(structuredClone(a), structuredClone(b));

const isTable = (value: unknown): value is Table | undefined =>
  value === undefined || isObject(value);

const isTextList = (value: unknown): value is string[] | undefined =>
  value === undefined || (Array.isArray(value) && value.every((item) => typeof item === "string"));

/** Python lists its requirements, where npm has a key for each. One package may have several. */
function byPackage(requirements: string[] = []): Record<string, string[]> {
  const table: Record<string, string[]> = Object.create(null);
  for (const requirement of requirements) {
    const name = (/[\w.-]+/.exec(requirement)?.[0] ?? "").toLowerCase().replace(/[-_.]+/g, "-");
    table[name] = [...(table[name] ?? []), requirement];
  }
  return table;
}

function mergeTables(
  { old = {}, next = {}, mine = {} }: Versions<Table | undefined>,
  merge: (versions: Versions, key: string) => unknown,
): Table {
  const keys = new Set([...Object.keys(mine), ...Object.keys(next)]);
  const merged = [...keys].map((key) => [
    key,
    merge({ old: old[key], next: next[key], mine: mine[key] }, key),
  ]);
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

/** In a conflict the new value wins, and its key is added to `conflicts`. */
function mergeWhole({ old, next, mine }: Versions, keys: string[], conflicts: string[]): unknown {
  if (same(old, next) || same(mine, next)) return mine;
  if (same(mine, old)) return next;
  // What the user deleted stays deleted, and what only the user still wants stays too.
  if (mine === undefined || next === undefined) return mine;
  conflicts.push(keys.join("."));
  return next;
}

function merge(versions: Versions, keys: string[], conflicts: string[]): unknown {
  const { old, next, mine } = versions;
  if (same(old, next) || same(mine, old)) return mergeWhole(versions, keys, conflicts);
  let merged: object;
  if (isTable(old) && isTable(next) && isTable(mine)) {
    merged = mergeTables({ old, next, mine }, (each, key) =>
      merge(each, [...keys, key], conflicts),
    );
  } else if (
    isDependencyKey(keys.join(".")) &&
    isTextList(old) &&
    isTextList(next) &&
    isTextList(mine)
  ) {
    const packages = { old: byPackage(old), next: byPackage(next), mine: byPackage(mine) };
    const table = mergeTables(packages, (each, key) => mergeWhole(each, [...keys, key], conflicts));
    merged = Object.values(table).flat();
  } else {
    return mergeWhole(versions, keys, conflicts);
  }
  const isUnwanted = mine === undefined || next === undefined;
  return isUnwanted && Object.keys(merged).length === 0 ? undefined : merged;
}

const isDependencyKey = (key: string): boolean => /dependenc|^build-system/i.test(key);

/** The keys at which `to` differs from `from`, each with its new value. */
function differences(from: unknown, to: unknown, keys: string[] = []): [string[], unknown][] {
  if (same(from, to)) return [];
  if (!isObject(from) || !isObject(to)) return [[keys, to]];
  return [...new Set([...Object.keys(to), ...Object.keys(from)])].flatMap((key) =>
    differences(from[key], to[key], [...keys, key]),
  );
}

export function dependenciesDiffer(old: unknown, next: unknown): boolean {
  return differences(old, next).some(([keys]) => isDependencyKey(keys.join(".")));
}

/** JSON text that holds `value`, changed only where it must be. Comments survive. */
export function editedJson(text: string, value: unknown): string {
  const editor = jsonEditor(true);
  return differences(editor.parse(text), value).reduce(
    (edited, [keys, each]) =>
      each === undefined ? editor.remove(edited, keys) : editor.set(edited, keys, each as string),
    text,
  );
}

function parsed(file: string, text: string): unknown {
  try {
    if (file.endsWith(".json")) return jsonEditor(false).parse(text);
    tomlEditor.parse(text);
    return patchable(text);
  } catch (error) {
    if (!(error instanceof ParseProblem)) throw error;
    throw new UsageError(`${file}: ${error.message}. Mend it and run this again.`);
  }
}

/** The user's manifest with the generator's changes, and the keys that both have changed. */
export function mergeManifest(
  file: string,
  text: string,
  old: unknown,
  next: unknown,
): { text: string; conflicts: string[] } {
  const conflicts: string[] = [];
  const merged = merge({ old, next, mine: parsed(file, text) }, [], conflicts) ?? {};
  return {
    text: file.endsWith(".json")
      ? editedJson(text, merged)
      : patch(text, merged, { inlineTableStart: 3 }),
    conflicts,
  };
}
