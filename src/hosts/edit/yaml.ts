// The yaml package finds the places. Its own output is not used: it refolds and reindents the file.

import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  type Pair,
  parseDocument,
  visit,
  type YAMLMap,
} from "yaml";
import { isObject } from "../../system/json.ts";
import { inline, yamlLines } from "../format.ts";
import type { Entry, Value } from "../table.ts";
import {
  appendLines,
  type Editor,
  type Keys,
  lineBreakOf,
  lineEnd,
  lineStart,
  nest,
  problemAt,
  removeLines,
  splice,
} from "./editor.ts";

function startOf(node: unknown): number {
  return isPair(node) ? startOf(node.key) : (isNode(node) && node.range?.[0]) || 0;
}

/** The end of a node's own text, before any comment or line break. */
function endOf(text: string, node: unknown): number {
  if (isPair(node)) return endOf(text, node.value ?? node.key);
  if (isCollection(node) && !node.flow) return endOf(text, node.items.at(-1));
  const end = (isNode(node) && node.range?.[1]) || 0;
  // The blank lines after a block scalar belong to it only with the "keep" indicator.
  const keepsBlankLines = /^[|>]\d?\+/.test(text.slice(startOf(node), end));
  const own = text.slice(0, end);
  return (keepsBlankLines ? own.replace(/\r?\n$/, "") : own.trimEnd()).length;
}

interface Place {
  map: YAMLMap;
  /** The deepest pair on the way, unless `map` lacks the next key. */
  pair: Pair | undefined;
  rest: Keys;
}

function descend(map: YAMLMap, keys: Keys): Place {
  const pair = map.items.find(({ key }) => isScalar(key) && String(key.value) === keys[0]);
  if (!pair) return { map, pair, rest: keys };
  const rest = keys.slice(1);
  const goesOn = rest.length > 0 && isMap(pair.value) && pair.value.items.length > 0;
  return goesOn ? descend(pair.value as YAMLMap, rest) : { map, pair, rest };
}

/** Adds a block mapping, in the given column, below the line that holds `offset`. */
function insertBelow(text: string, offset: number, entry: Entry, indent: string): string {
  const at = lineEnd(text, offset);
  const eol = lineBreakOf(at < text.length ? text.slice(at) : text);
  return splice(text, at, at, ["", ...yamlLines(entry, indent, indentUnit(text))].join(eol));
}

function indentUnit(text: string): string {
  return /^ +(?=[\w"'])/m.exec(text)?.[0] ?? "  ";
}

function indentOf(text: string, pair: unknown): string {
  return " ".repeat(startOf(pair) - lineStart(text, startOf(pair)));
}

function addPair(text: string, map: YAMLMap, entry: Entry): string {
  const last = map.items.at(-1);
  if (!last) return splice(text, startOf(map), endOf(text, map), inline(entry, "yaml"));
  const end = endOf(text, last);
  return map.flow
    ? splice(text, end, end, `, ${inline(entry, "yaml").slice(2, -2)}`)
    : insertBelow(text, end, entry, indentOf(text, map.items[0]));
}

function replaceValue(text: string, map: YAMLMap, pair: Pair, value: Value): string {
  const [start, end] = [endOf(text, pair.key), endOf(text, pair)];
  const asBlock = !map.flow && isObject(value) && Object.keys(value).length > 0;
  if (!asBlock) return splice(text, start, end, `: ${inline(value, "yaml")}`);
  return insertBelow(
    splice(text, start, end, ":"),
    start,
    value,
    indentOf(text, pair) + indentUnit(text),
  );
}

function rootOf(text: string): YAMLMap | undefined {
  const { contents } = parseDocument(text);
  return isMap(contents) ? contents : undefined;
}

export const yamlEditor: Editor = {
  parse(text) {
    const document = parseDocument(text, { prettyErrors: false });
    const [error] = document.errors;
    if (error) throw problemAt(text, error.pos[0], error.message);
    try {
      return document.toJS();
    } catch (problem) {
      // Aliases are resolved only now, and their errors carry no position.
      let offset = 0;
      visit(document, {
        Alias(_, alias) {
          offset = startOf(alias);
          return alias.resolve(document) ? undefined : visit.BREAK;
        },
      });
      throw problemAt(text, offset, (problem as Error).message);
    }
  },
  set(text, keys, value) {
    const root = rootOf(text);
    if (!root) return appendLines(text, yamlLines(nest(keys, value) as Entry, "", "  "));
    const { map, pair, rest } = descend(root, keys);
    return pair
      ? replaceValue(text, map, pair, nest(rest, value))
      : addPair(text, map, nest(rest, value) as Entry);
  },
  remove(text, keys) {
    const root = rootOf(text);
    if (!root) return text;
    const { map, pair } = descend(root, keys);
    if (!pair) return text;
    const [start, end] = [startOf(pair), endOf(text, pair)];
    if (map.flow) {
      const at = map.items.indexOf(pair);
      const [previous, next] = [map.items[at - 1], map.items[at + 1]];
      if (previous) return splice(text, endOf(text, previous), end);
      return splice(text, start, next ? startOf(next) : end + (text[end] === "," ? 1 : 0));
    }
    const rest = removeLines(text, start, end);
    // A key with nothing under it is null, which a host need not take for an empty mapping.
    return map.items.length > 1 ? rest : this.set(rest, keys.slice(0, -1), {});
  },
};
