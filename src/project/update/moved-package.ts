// A Python package is named after its server, so a new name moves it, with the owner's code in it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Settings } from "../../settings/schema.ts";
import type { Change } from "../../system/disk/changes.ts";
import type { FileSet } from "../../system/disk/files.ts";
import { hashOf, textAt } from "../../system/disk/files.ts";
import { UsageError } from "../../system/errors.ts";
import { type Dispute, type Reconciled, reconcile, type Verdict } from "../change/reconcile.ts";
import { languages } from "../languages/index.ts";
import type { Lock } from "../lock-schema.ts";

const packageOf = (settings: Settings): string =>
  `${languages[settings.language].sourceFolder(settings)}/`;

/** Where a file of the project `from` stands in the project `to`. */
export function movedPath(file: string, from: Settings, to: Settings): string {
  const folder = packageOf(from);
  return file.startsWith(folder) ? packageOf(to) + file.slice(folder.length) : file;
}

/** As `reconcile`, with each file of the package compared to its namesake in the new place. */
export function reconcileMoving(
  dir: string,
  old: Lock,
  next: Lock,
  files: FileSet,
  judge: (dispute: Dispute) => Verdict,
): Reconciled {
  const from = packageOf(old.settings);
  const to = packageOf(next.settings);
  const read = (file: string): string | undefined =>
    textAt(path.join(dir, movedPath(file, next.settings, old.settings)));
  const hashes = Object.fromEntries(
    Object.entries(old.files).map(([file, hash]) => [
      movedPath(file, old.settings, next.settings),
      hash,
    ]),
  );
  const result = reconcile({ ...old, files: hashes }, next, files, read, judge);
  if (from === to || !existsSync(path.join(dir, from))) return result;
  if (existsSync(path.join(dir, to))) {
    throw new UsageError(`${from} would move to ${to}, which exists. Move that away first.`);
  }

  const moves = readdirSync(path.join(dir, from), { recursive: true, encoding: "utf8" }).flatMap(
    (entry): Change[] => {
      const name = entry.replaceAll(path.sep, "/");
      const text = read(to + name);
      if (text === undefined) return [];
      const removal = { file: from + name, replaces: hashOf(text) };
      const change = result.changes.find(({ file }) => file === to + name);
      if (change?.replaces || name.includes("__pycache__/")) return [removal];
      // Where a conflict is forced, its change follows this one and puts the file aside.
      return [{ file: to + name, text: readFileSync(path.join(dir, from + name)) }, removal];
    },
  );
  result.notices.push(
    `${from} moves to ${to}. Change any import of your own that has the old name.`,
  );
  // An untouched file that is no longer rendered never arrives in the new place.
  const rest = result.changes.filter(
    ({ file, text, replaces }) => !(file.startsWith(to) && text === undefined && replaces),
  );
  return { ...result, changes: [...moves, ...rest] };
}
