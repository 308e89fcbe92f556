// The one way from a client's path to the disk. It never leads out of the root.
import { existsSync, lstatSync, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../mcp/index.ts";
import { isAllowed, namesBetween } from "./names.ts";
import { dataPath } from "./paths.ts";

/** A file, a folder, or a free place for one. */
export interface Entry {
  /** From the root, as the client knows it. */
  path: string;
  /** The parts of `path`. The root has none. */
  names: string[];
  /** Where it stands on disk. */
  location: string;
  /** The same, unless it is a link. */
  target: string;
  /** Absent if the place is free. */
  stats?: Stats;
}

export type ExistingEntry = Required<Entry>;

const MAX_DEPTH = 200;
const CAUSES: Record<string, string> = {
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  ENOENT: "it is gone",
  ENAMETOOLONG: "the name is too long",
  ENOTEMPTY: "the folder is not empty",
  ENOSPC: "the disk is full, so it was not changed",
  EDQUOT: "the disk quota is used up, so it was not changed",
  EFBIG: "the system allows no file of that size, so it was not changed",
  EROFS: "the disk is read-only",
};

if (!existsSync(dataPath) || !statSync(dataPath).isDirectory()) {
  throw new Refusal(`${dataPath} is not a folder. Set MCP_ROOT to the folder to serve.`);
}
export const rootPath = realpathSync.native(dataPath);

/** Turns a system error into a refusal that shows nothing of the disk beyond the root. */
export function refuseDiskErrors<Result>(path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    const { syscall, code = "" } = error as NodeJS.ErrnoException;
    if (!syscall) {
      throw error;
    }
    throw new Refusal(`Cannot use ${path}: ${CAUSES[code] ?? code}.`);
  }
}

export function unlessRefused<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof Refusal) {
      return undefined;
    }
    throw error;
  }
}

function isReachable(target: string): boolean {
  const names = namesBetween(rootPath, target);
  return names?.every((name) => isAllowed(name)) ?? false;
}

function followLink(path: string, location: string): string {
  // The native call also spells out a short name of Windows, such as GIT~1.
  const target = existsSync(location) && realpathSync.native(location);
  if (!target || (target !== location && !isReachable(target))) {
    throw new Refusal(`${path} is a link that is broken, off limits or leads outside the root.`);
  }
  return target;
}

export function childOf(folder: Entry, name: string): Entry {
  const names = [...folder.names, name];
  const path = names.join("/");
  if (!isAllowed(name)) {
    throw new Refusal(`${path} is off limits.`);
  }
  if (names.length > MAX_DEPTH) {
    throw new Refusal(`A path may have at most ${MAX_DEPTH} parts.`);
  }
  if (folder.stats?.isFile()) {
    throw new Refusal(`${folder.path} is a file, not a folder.`);
  }

  const location = join(folder.target, name);
  return refuseDiskErrors(path, () => {
    const ownStats = lstatSync(location, { throwIfNoEntry: false });
    if (!ownStats) {
      return { path, names, location, target: location };
    }

    const target = followLink(path, location);
    const stats = ownStats.isSymbolicLink() ? statSync(target) : ownStats;
    if (!stats.isFile() && !stats.isDirectory()) {
      throw new Refusal(`${path} is neither a file nor a folder.`);
    }
    return { path, names, location, target, stats };
  });
}

/** Finds a place in the root, which may be free. Every link on the way is checked. */
export function locate(path: string): Entry {
  if (/[\0\p{Cs}]/u.test(path)) {
    throw new Refusal("A path must be text, with no NUL.");
  }
  const names = namesBetween(dataPath, path);
  if (!names) {
    throw new Refusal(`${path} is outside the root. Give a path relative to the root.`);
  }

  const stats = refuseDiskErrors(".", () => statSync(rootPath));
  let entry: Entry = { path: ".", names: [], location: rootPath, target: rootPath, stats };
  for (const name of names) {
    entry = childOf(entry, name);
  }
  return entry;
}

/** Finds a file or a folder that exists. */
export function locateExisting(path: string): ExistingEntry {
  const { stats, ...entry } = locate(path);
  if (!stats) {
    throw new Refusal(
      `${entry.path} does not exist. Use files_list or files_search to find a path.`,
    );
  }
  return { ...entry, stats };
}

/** Finds a file that exists. */
export function locateFile(path: string): ExistingEntry {
  const entry = locateExisting(path);
  if (!entry.stats.isFile()) {
    throw new Refusal(`${entry.path} is a folder. Use files_list to see what it holds.`);
  }
  return entry;
}

/** Differs whenever a file has been changed, replaced or removed. */
export function versionOf(stats?: Stats): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}
