import type { Kind } from "../project/added.ts";

/** A one-line import of a file in the same folder, in either language. */
const SIBLING_IMPORT = /^import .* from "\.\/(.+)\.ts";$|^from \.(\w+) import [\w, ]+$/;

const siblingIn = (line: string): string => SIBLING_IMPORT.exec(line)?.slice(1).join("") ?? "";

/** `mine` with `entry` in its table, which is spread over lines if it was on one. */
function withRow(mine: string, kind: Kind, entry: string): string | undefined {
  const head = `^((?:export const )?${kind}s\\b.*?= \\{)`;
  // A line with a comment is left as it is: its last brace may be the comment's.
  const oneLine = new RegExp(`(?!.*(?://|#))${head} *(\\S.*?),? *(\\};?)$`, "im");
  const opening = new RegExp(`${head}\\n?`, "im");
  const indent = /^ */.exec(entry)?.[0];
  if (oneLine.test(mine)) return mine.replace(oneLine, `$1\n${entry}\n${indent}$2,\n$3`);
  if (opening.test(mine)) return mine.replace(opening, `$1\n${entry}\n`);
}

/**
 * An index that the user has edited, with the two lines that `rendered` has for a new entry.
 * Nothing, if its table cannot be found.
 */
export function withEntry(
  mine: string,
  rendered: string,
  kind: Kind,
  identifier: string,
): string | undefined {
  const lines = rendered.split("\n");
  const mentions = (line: string): boolean => line.split(/\W+/).includes(identifier);
  const importAt = lines.findIndex(mentions);
  const importLine = lines[importAt] ?? "";
  const entry = lines.findLast((line) => mentions(line) && line.endsWith(`${identifier},`));
  const listed = withRow(mine, kind, entry ?? "")?.split("\n");
  if (!listed) return;

  // Linters want the imports sorted, the user's own among them.
  const earlier = lines.slice(0, importAt).filter(Boolean);
  const comesFirst = (line: string): boolean =>
    siblingIn(line) ? siblingIn(line) < siblingIn(importLine) : earlier.includes(line);
  listed.splice(listed.findLastIndex(comesFirst) + 1, 0, importLine);
  return listed.join("\n");
}
