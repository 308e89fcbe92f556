// Lists an addition in the index of custom/, which a project of 0.1.0 has.
import path from "node:path";
import { rewrite } from "../change/apply.ts";
import { describeConflict, type Reconciled } from "../change/reconcile.ts";
import { hashOf, plainText, savedLike, textAt } from "../disk/files.ts";
import type { Added, FeatureType } from "../project/added.ts";
import { customIndexOf, customNamesOf, renderCustomIndex } from "../project/custom-folder.ts";
import type { Lock } from "../project/lock-schema.ts";

/** A one-line import of a file in the same folder, in either language. */
const SIBLING_IMPORT = /^import .* from "\.\/(.+)\.ts";$|^from \.(\w+) import [\w, ]+$/;

const siblingIn = (line: string): string => SIBLING_IMPORT.exec(line)?.slice(1).join("") ?? "";

/** `mine` with `entry` in its table, which is spread over lines if it was on one. */
function withRow(mine: string, kind: FeatureType, entry: string): string | undefined {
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
function withEntry(
  mine: string,
  rendered: string,
  kind: FeatureType,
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

/** Adds the index's change to `result`, and returns the lock's new hashes. */
export function listInCustomIndex(
  dir: string,
  lock: Lock,
  added: Added,
  result: Reconciled,
): Lock["files"] {
  const file = customIndexOf(lock.settings);
  const rendered = renderCustomIndex([...lock.added, added], lock.settings);
  const mine = textAt(path.join(dir, file)) ?? "";
  const isEdited = mine !== "" && hashOf(mine) !== lock.files[file];
  const { identifier } = customNamesOf(added, lock.settings);
  const text = isEdited ? withEntry(plainText(mine), rendered, added.kind, identifier) : rendered;

  if (text) {
    result.changes.push(...rewrite(dir, file, text));
  } else {
    result.changes.push({ file, text: savedLike(mine, rendered) });
    result.conflicts.push(
      describeConflict(file, `it has no table of ${added.kind}s`, mine, rendered),
    );
  }
  return { ...lock.files, [file]: hashOf(rendered) };
}
