import type { Kind } from "./added.ts";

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
  const entry = lines.findLast((line) => mentions(line) && line.endsWith(`${identifier},`));
  const table = new RegExp(`^((?:export const )?${kind}s\\b.*= \\{)(\\n?)`, "im");
  if (!table.test(mine)) return;
  const listed = mine.replace(table, `$1\n${entry}\n`).split("\n");

  // After the import that precedes it in the rendering, which keeps them sorted.
  const earlier = lines.slice(0, importAt).findLast((line) => line && listed.includes(line));
  listed.splice(earlier ? listed.indexOf(earlier) + 1 : 0, 0, lines[importAt] ?? "");
  return listed.join("\n");
}
