// A Python package is named after its server, so a new name moves it, with the user's code in it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { indexOf } from "../add/custom-folder.ts";
import { type Reconciled, reconcile } from "../change/reconcile.ts";
import type { Change } from "../disk/changes.ts";
import { hashOf, textAt } from "../disk/files.ts";
import { UsageError } from "../errors.ts";
import type { Lock } from "../project/lock.ts";
import type { FileSet } from "../render/render.ts";

const packageOf = (lock: Lock): string => indexOf(lock).replace(/custom\/[^/]+$/, "");

/** As `reconcile`, with each file of the package compared to its namesake in the new place. */
export function reconcileMoving(dir: string, old: Lock, next: Lock, files: FileSet): Reconciled {
  const [from, to] = [packageOf(old), packageOf(next)];
  const swap = (file: string, a: string, b: string): string =>
    file.startsWith(a) ? b + file.slice(a.length) : file;
  const read = (file: string): string | undefined => textAt(path.join(dir, swap(file, to, from)));
  const hashes = Object.entries(old.files).map(([file, hash]) => [swap(file, from, to), hash]);
  const result = reconcile({ ...old, files: Object.fromEntries(hashes) }, next, files, read);
  if (from === to || !existsSync(path.join(dir, from))) return result;
  if (existsSync(path.join(dir, to)))
    throw new UsageError(`${from} would move to ${to}, which exists. Move that away first.`);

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
