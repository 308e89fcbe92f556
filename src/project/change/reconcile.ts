// Compares, file by file, what was rendered before, what is rendered now, and what is on disk.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Change } from "../../system/disk/changes.ts";
import type { FileSet } from "../../system/disk/files.ts";
import { hashOf, plainText, savedLike } from "../../system/disk/files.ts";
import type { Lock } from "../lock-schema.ts";
import { mergeManifest } from "./manifest.ts";

type Hashes = Pick<Lock, "files" | "manifests">;

export const NOTHING_RENDERED: Hashes = { files: {}, manifests: {} };

export interface Reconciled {
  /** With those that settle the conflicts, which keep the owner's version beside the file. */
  changes: Change[];
  /** For each, the reason and a diff. */
  conflicts: string[];
  notices: string[];
}

/** A file that holds the owner's text, where the generator wants other text or none. */
export interface Dispute {
  file: string;
  mine: string;
  /** Absent if the project no longer has the file. */
  next: string | undefined;
  /** False if the owner wrote the file. */
  wasRendered: boolean;
}

/** The owner's file stays and they are told, or nothing is written without --force. */
export type Verdict = { notice: string } | { conflict: string };

export function diffOf(file: string, mine: string, next = ""): string {
  const names = [`${file} (yours)`, `${file} (new)`] as const;
  const diff = createTwoFilesPatch(...names, plainText(mine), next, undefined, undefined, {
    headerOptions: FILE_HEADERS_ONLY,
    maxEditLength: 2000,
  });
  return diff ?? "The two differ in too many lines to show.\n";
}

export function describeConflict(file: string, reason: string, mine: string, next = ""): string {
  return `${file}: ${reason}\n${diffOf(file, mine, next)}`;
}

export function asConflict({ file, mine, next, wasRendered }: Dispute): Verdict {
  let reason = "you edited it, and this update changes it";
  if (next === undefined) reason = "you edited it, and the project no longer has it";
  if (!wasRendered) reason = "a file of yours is in its place";
  return { conflict: describeConflict(file, reason, mine, next) };
}

/** Samples are rendered there once. From then on all of it is the owner's data. */
const isData = (file: string): boolean => /^(\w+-)?data\//.test(file);

/**
 * A file whose rendering is the same as before is left alone. Any other is replaced if the owner has
 * not touched it. An edited manifest is merged, and `judge` decides about the rest.
 */
export function reconcile(
  old: Hashes,
  next: Hashes,
  files: FileSet,
  read: (file: string) => string | undefined,
  judge: (dispute: Dispute) => Verdict = asConflict,
): Reconciled {
  const result: Reconciled = { changes: [], conflicts: [], notices: [] };

  function replace(file: string, mine: string, text: string | undefined, conflict?: string): void {
    const replaces = conflict ? undefined : hashOf(mine);
    result.changes.push({ file, text: text && savedLike(mine, text), replaces });
    if (conflict) result.conflicts.push(conflict);
  }

  function merge(file: string, mine: string): void {
    const merged = mergeManifest(file, plainText(mine), old.manifests[file], next.manifests[file]);
    if (merged.text === plainText(mine)) return;
    const keys = merged.conflicts.join(", ");
    const reason = `you set ${keys}, and so does this update`;
    replace(file, mine, merged.text, keys && describeConflict(file, reason, mine, merged.text));
  }

  for (const file of new Set([...files.keys(), ...Object.keys(old.files)])) {
    const before = old.files[file];
    const after = next.files[file];
    if (before === after || (isData(file) && before)) continue;

    const text = files.get(file);
    const mine = read(file);
    if (mine === undefined) {
      if (!before) result.changes.push({ file, text });
      else if (after) result.notices.push(`${file} would change, but you deleted it.`);
      continue;
    }

    const hash = hashOf(mine);
    if (hash === after || isData(file)) continue;
    if (hash === before) {
      replace(file, mine, text);
    } else if (file in next.manifests) {
      merge(file, mine);
    } else {
      const verdict = judge({ file, mine, next: text, wasRendered: before !== undefined });
      if ("notice" in verdict) result.notices.push(verdict.notice);
      else replace(file, mine, text, verdict.conflict);
    }
  }
  return result;
}
