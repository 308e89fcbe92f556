// The one way from a client's path to the disk. It never leads out of the root.
import { existsSync, lstatSync, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "./mcp/types.ts";
import { isAllowed, namesBetween } from "./names.ts";
import { dataPath } from "./paths.ts";

/** A file, a folder, or a free place for one. */
export interface Entry {
  /** From the root, as the client knows it. */
  path: string;
  names: string[];
  /** Where it stands on disk. */
  location: string;
  /** The same, unless it is a link. */
  target: string;
  /** Absent if the place is free. */
  stats?: Stats;
}

const MAX_DEPTH = 200;
const CAUSES: Record<string, string> = {
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  ENOENT: "it is gone",
  ENAMETOOLONG: "the name is too long",
  ENOTEMPTY: "the folder is not empty",
  ENOSPC: "the disk is full",
  EROFS: "the disk is read-only",
};

if (!existsSync(dataPath) || !statSync(dataPath).isDirectory()) {
  throw new Refusal(`${dataPath} is not a folder. Set MCP_ROOT to the folder to serve.`);
}
const rootPath = realpathSync.native(dataPath);

/** Turns a system error into a refusal that shows nothing of the disk beyond the root. */
export function attempt<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const { syscall, code = "" } = error as NodeJS.ErrnoException;
    throw syscall ? new Refusal(`Cannot use ${path}: ${CAUSES[code] ?? code}.`) : error;
  }
}

export function unlessRefused<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

function isReachable(target: string): boolean {
  return namesBetween(rootPath, target)?.every((name) => isAllowed(name)) ?? false;
}

export function childOf(folder: Entry, name: string): Entry {
  const names = [...folder.names, name];
  const path = names.join("/");
  if (!isAllowed(name)) throw new Refusal(`${path} is off limits.`);
  if (names.length > MAX_DEPTH) throw new Refusal(`A path may have at most ${MAX_DEPTH} parts.`);
  if (folder.stats?.isFile()) throw new Refusal(`${folder.path} is a file, not a folder.`);
  const location = join(folder.target, name);
  return attempt(path, () => {
    const own = lstatSync(location, { throwIfNoEntry: false });
    if (!own) return { path, names, location, target: location };
    // The native call also spells out a short name of Windows, such as GIT~1.
    const target = existsSync(location) && realpathSync.native(location);
    if (!target || (target !== location && !isReachable(target))) {
      throw new Refusal(`${path} is a link that is broken, off limits or leads outside the root.`);
    }
    const stats = own.isSymbolicLink() ? statSync(target) : own;
    if (stats.isFile() || stats.isDirectory()) return { path, names, location, target, stats };
    throw new Refusal(`${path} is neither a file nor a folder.`);
  });
}

/** Goes one name at a time, so that every link on the way is checked. */
export function locate(path: string): Entry {
  if (/[\0\p{Cs}]/u.test(path)) throw new Refusal("A path must be text, with no NUL.");
  const names = namesBetween(dataPath, path);
  if (!names) throw new Refusal(`${path} is outside the root. Give a path relative to the root.`);
  const stats = attempt(".", () => statSync(rootPath));
  const root: Entry = { path: ".", names: [], location: rootPath, target: rootPath, stats };
  return names.reduce(childOf, root);
}

export function existing(path: string): Required<Entry> {
  const { stats, ...entry } = locate(path);
  if (stats) return { ...entry, stats };
  throw new Refusal(`${entry.path} does not exist. Use files_list or files_search to find a path.`);
}

export function existingFile(path: string): Required<Entry> {
  const entry = existing(path);
  if (entry.stats.isFile()) return entry;
  throw new Refusal(`${entry.path} is a folder. Use files_list to see what it holds.`);
}

/** Differs whenever a file has been changed, replaced or removed. */
export function versionOf(stats?: Stats): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}
