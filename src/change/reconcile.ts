// The one rule of an update. A file whose rendering is the same as before is left alone; any other
// is replaced if the user has not touched it, and is a conflict otherwise.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Change } from "../disk/changes.ts";
import { hashOf, plainText, savedLike } from "../disk/files.ts";
import { isIndex } from "../project/added.ts";
import type { Lock } from "../project/lock.ts";
import type { FileSet } from "../render/render.ts";
import { mergeManifest } from "./manifest.ts";

type Rendering = Pick<Lock, "files" | "manifests">;

export const NOTHING_RENDERED: Rendering = { files: {}, manifests: {} };

export interface Reconciled {
  /** With those that settle the conflicts, which keep the user's version beside the file. */
  changes: Change[];
  /** For each, the reason and a diff. */
  conflicts: string[];
  notices: string[];
}

/** Samples are rendered there once. From then on all of it is the user's data. */
const isData = (file: string): boolean => file.startsWith("data/");

export function describeConflict(file: string, reason: string, mine: string, next = ""): string {
  const names = [`${file} (yours)`, `${file} (new)`] as const;
  const diff = createTwoFilesPatch(...names, plainText(mine), next, undefined, undefined, {
    headerOptions: FILE_HEADERS_ONLY,
    maxEditLength: 2000,
  });
  return `${file}: ${reason}\n${diff ?? "The two differ in too many lines to show.\n"}`;
}

export function reconcile(
  old: Rendering,
  next: Rendering,
  files: FileSet,
  read: (file: string) => string | undefined,
): Reconciled {
  const result: Reconciled = { changes: [], conflicts: [], notices: [] };
  for (const file of new Set([...files.keys(), ...Object.keys(old.files)])) {
    const [before, after, text] = [old.files[file], next.files[file], files.get(file)];
    if (before === after || (isData(file) && before)) continue;
    const mine = read(file);
    if (mine === undefined) {
      if (!before) result.changes.push({ file, text });
      else if (after) result.notices.push(`${file} would change, but you deleted it.`);
      continue;
    }
    const hash = hashOf(mine);
    if (hash === after || isData(file)) continue;

    const replace = (content: string | undefined, conflict?: string): void => {
      const replaces = conflict ? undefined : hash;
      result.changes.push({ file, text: content && savedLike(mine, content), replaces });
      if (conflict) result.conflicts.push(describeConflict(file, conflict, mine, content));
    };
    if (hash === before) {
      replace(text);
    } else if (text === undefined) {
      replace(text, "you edited it, and the project no longer has it");
    } else if (file === "README.md" || isIndex(file)) {
      result.notices.push(`${file} has your edits, so it was not brought up to date.`);
    } else if (file in next.manifests) {
      const merged = mergeManifest(
        file,
        plainText(mine),
        old.manifests[file],
        next.manifests[file],
      );
      const keys = merged.conflicts.join(", ");
      if (merged.text !== plainText(mine)) {
        replace(merged.text, keys && `you set ${keys}, and so does this update`);
      }
    } else {
      replace(
        text,
        before ? "you edited it, and this update changes it" : "a file of yours is in its place",
      );
    }
  }
  return result;
}
