// toml-patch changes values in place. Whole tables are added and removed here, because it
// would write a new server as one long line and take a neighbour's comment away with an old one.

import { parseDocument, patch, parse as patchable } from "@decimalturn/toml-patch";
import { parse, TomlError } from "smol-toml";
import { isObject } from "../../system/json.ts";
import { formatEntry } from "../format.ts";
import type { Entry } from "../table.ts";
import {
  appendLines,
  type Editor,
  type Keys,
  lineBreakOf,
  ParseProblem,
  removeLines,
  valueAt,
} from "./editor.ts";

function patched(text: string, keys: Keys, value: unknown): string {
  const root: Record<string, unknown> = patchable(text);
  const parent = valueAt(root, keys.slice(0, -1));
  const key = keys.at(-1);
  if (!isObject(parent) || key === undefined) return text;
  if (value === undefined) delete parent[key];
  else parent[key] = value;
  return patch(text, root);
}

/** The first and last line of each [table] at or under `keys`, without the comments that follow it. */
function tableLines(text: string, keys: Keys): [number, number][] {
  return parseDocument(text).cst.flatMap((block) => {
    if (!("items" in block) || keys.some((key, at) => block.key.item.value[at] !== key)) return [];
    const last = block.items.findLast((item) => "key" in item) ?? block.key;
    return [[block.loc.start.line, last.loc.end.line] as [number, number]];
  });
}

function removeTable(text: string, [first, last]: [number, number]): string {
  const lines = text.split("\n");
  const offsetOf = (line: number): number =>
    lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  const followsBlankLine = lines[first - 2]?.trim() === "";
  return removeLines(text, offsetOf(followsBlankLine ? first - 1 : first), offsetOf(last));
}

/** An inline table cannot be extended by a [table] later in the file. */
function isInline(text: string, key: string): boolean {
  return parseDocument(text).cst.some(
    (block) => "value" in block && block.key.value.length === 1 && block.key.value[0] === key,
  );
}

export const tomlEditor: Editor = {
  parse(text) {
    try {
      return parse(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const [reason = ""] = error.message.replace("Invalid TOML document: ", "").split("\n");
      throw new ParseProblem(error.line, error.column, reason);
    }
  },
  set(text, keys, value) {
    const [key = "", name = ""] = keys;
    const isNewServer = keys.length === 2 && valueAt(this.parse(text), keys) === undefined;
    if (!isNewServer || isInline(text, key)) return patched(text, keys, value);
    const table = formatEntry("toml", key, name, value as Entry).replaceAll(
      "\n",
      lineBreakOf(text),
    );
    return appendLines(text, text === "" ? [table] : ["", table]);
  },
  remove(text, keys) {
    const rest = tableLines(text, keys).reduceRight(removeTable, text);
    return valueAt(this.parse(rest), keys) === undefined ? rest : patched(rest, keys, undefined);
  },
};
