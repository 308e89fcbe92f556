import { isObject } from "../../system/json.ts";
import type { Value } from "../table.ts";

/** The keys that lead from the top of a file to a value. */
export type Keys = string[];

/** Changes one value in a file's text, and no other byte. */
export interface Editor {
  /** Throws a `ParseProblem`. A file without content gives undefined or an empty object. */
  parse(text: string): unknown;
  /** Replaces a value, or adds it along with any missing parents. */
  set(text: string, keys: Keys, value: Value): string;
  remove(text: string, keys: Keys): string;
}

export class ParseProblem extends Error {
  constructor(line: number, column: number, reason: string) {
    super(`line ${line}, column ${column}: ${reason}`);
  }
}

export function problemAt(text: string, offset: number, reason: string): ParseProblem {
  const line = text.slice(0, offset).split(/\r\n?|\n/).length;
  return new ParseProblem(line, offset - lineStart(text, offset) + 1, reason);
}

export function valueAt(root: unknown, keys: Keys): unknown {
  return keys.reduce(
    (value, key) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    root,
  );
}

export function nest(keys: Keys, value: Value): Value {
  return keys.reduceRight((inner, key) => ({ [key]: inner }), value);
}

export function splice(text: string, start: number, end: number, inserted = ""): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

export function lineBreakOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

export function lineStart(text: string, offset: number): number {
  const before = text.slice(0, offset);
  return Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")) + 1;
}

/** Where the line's break begins. */
export function lineEnd(text: string, offset: number): number {
  return offset + text.slice(offset).search(/[\r\n]|$/);
}

/** Removes the whole lines from `start` to `end`, with one line break. */
export function removeLines(text: string, start: number, end: number): string {
  const [from, to] = [lineStart(text, start), lineEnd(text, end)];
  if (to === text.length) return text.slice(0, from).replace(/(\r\n?|\n)$/, "");
  return splice(text, from, to + lineBreakOf(text.slice(to)).length);
}

/** Adds lines at the end. A file without a final line break stays without one. */
export function appendLines(text: string, lines: string[]): string {
  const eol = lineBreakOf(text);
  const block = lines.join(eol);
  return text === "" || /[\r\n]$/.test(text) ? text + block + eol : text + eol + block;
}
