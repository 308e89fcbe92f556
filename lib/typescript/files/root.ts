// The one way from a client's path to the disk. It never leads out of the root.
import type { Stats } from "node:fs";
import { join } from "node:path";
import { type DataLocation, resolveDataPath } from "../data/path.ts";
import { Refusal } from "../mcp/index.ts";
import { fs } from "../mcp/project.ts";
import type { DocumentText, ReadDocument } from "./document-text.ts";
import { HiddenFiles } from "./hidden.ts";
import { isUnsafe, namesBetween } from "./names.ts";

export interface RootSettings extends DataLocation {
  /** Globs that are off limits, beside the names that look private. */
  hide?: readonly string[];
  /** Globs that are served although their names look private. */
  show?: readonly string[];
  /** With `readDocument` from documents/, PDF and office files are read and searched as text. */
  documents?: ReadDocument;
  /** What the names of its tools start with. Default: `files`. */
  toolPrefix?: string;
  /** What the URIs of its files start with. Default: `file:///`. */
  uriPrefix?: string;
  /** The server starts without the folder, and only the calls that need it are refused. */
  optional?: boolean;
}

/** A file, a folder, or a free place for one. */
export interface Entry {
  root: Root;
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
  /** Set by `withDocumentText`. */
  document?: DocumentText;
}

export type ExistingEntry = Entry & { stats: Stats };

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

export class Root {
  readonly hidden: HiddenFiles;
  readonly toolPrefix: string;
  readonly uriPrefix: string;
  readonly settings: RootSettings;
  #paths: { given: string; real: string } | undefined;

  constructor(settings: RootSettings) {
    this.hidden = new HiddenFiles(settings.hide, settings.show);
    this.toolPrefix = settings.toolPrefix ?? "files";
    this.uriPrefix = settings.uriPrefix ?? "file:///";
    this.settings = settings;
  }

  /** The folder as the owner named it, and where that leads. */
  get paths(): { given: string; real: string } {
    if (!this.#paths) {
      const given = resolveDataPath(this.settings);
      if (!fs.existsSync(given) || !fs.statSync(given).isDirectory()) {
        throw this.#notAFolder(given);
      }
      this.#paths = { given, real: fs.realpathSync.native(given) };
    }
    return this.#paths;
  }

  top(): ExistingEntry {
    const { given, real } = this.paths;
    const stats = refuseDiskErrors(".", () => fs.statSync(real, { throwIfNoEntry: false }));
    if (!stats?.isDirectory()) {
      throw this.#notAFolder(given);
    }
    return { root: this, path: ".", names: [], location: real, target: real, stats };
  }

  allows(names: string[]): boolean {
    return !names.some((name) => isUnsafe(name)) && !this.hidden.has(names);
  }

  #notAFolder(given: string): Refusal {
    const { variable } = this.settings;
    return new Refusal(`${given} is not a folder. Set ${variable} to the folder to serve.`);
  }
}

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

export function isReachable(root: Root, target: string): boolean {
  const names = namesBetween(root.paths.real, target);
  return names !== undefined && root.allows(names);
}

function followLink(root: Root, path: string, location: string): string {
  // The native call also spells out a short name of Windows, such as GIT~1.
  const target = fs.existsSync(location) && fs.realpathSync.native(location);
  if (!target || (target !== location && !isReachable(root, target))) {
    throw new Refusal(`${path} is a link that is broken, off limits or leads outside the root.`);
  }
  return target;
}

export function childOf(folder: Entry, name: string): Entry {
  const { root } = folder;
  const names = [...folder.names, name];
  const path = names.join("/");
  const location = join(folder.target, name);
  // Through a link to a folder, a file has a second path, which the owner's globs may not know.
  const isBehindLink = location !== join(root.paths.real, ...names);
  if (!root.allows(names) || (isBehindLink && !isReachable(root, location))) {
    throw new Refusal(`${path} is off limits.`);
  }
  if (names.length > MAX_DEPTH) {
    throw new Refusal(`A path may have at most ${MAX_DEPTH} parts.`);
  }
  if (folder.stats?.isFile()) {
    throw new Refusal(`${folder.path} is a file, not a folder.`);
  }

  return refuseDiskErrors(path, () => {
    const ownStats = fs.lstatSync(location, { throwIfNoEntry: false });
    if (!ownStats) {
      return { root, path, names, location, target: location };
    }

    const target = followLink(root, path, location);
    const stats = ownStats.isSymbolicLink() ? fs.statSync(target) : ownStats;
    if (!stats.isFile() && !stats.isDirectory()) {
      throw new Refusal(`${path} is neither a file nor a folder.`);
    }
    return { root, path, names, location, target, stats };
  });
}

/** Finds a place in the root, which may be free. Every link on the way is checked. */
export function locate(root: Root, path: string): Entry {
  if (/[\0\p{Cs}]/u.test(path)) {
    throw new Refusal("A path must be text, with no NUL.");
  }
  const names = namesBetween(root.paths.given, path);
  if (!names) {
    throw new Refusal(`${path} is outside the root. Give a path relative to the root.`);
  }

  let entry: Entry = root.top();
  for (const name of names) {
    entry = childOf(entry, name);
  }
  return entry;
}

/** Finds a file or a folder that exists. */
export function locateExisting(root: Root, path: string): ExistingEntry {
  const { stats, ...entry } = locate(root, path);
  if (!stats) {
    throw new Refusal(
      `${entry.path} does not exist. Use ${root.toolPrefix}_list or ${root.toolPrefix}_search to find a path.`,
    );
  }
  return { ...entry, stats };
}

/** Finds a file that exists. */
export function locateFile(root: Root, path: string): ExistingEntry {
  const entry = locateExisting(root, path);
  if (!entry.stats.isFile()) {
    throw new Refusal(
      `${entry.path} is a folder. Use ${root.toolPrefix}_list to see what it holds.`,
    );
  }
  return entry;
}

export function uriOf({ root, names }: Entry): string {
  return root.uriPrefix + names.map(encodeURIComponent).join("/");
}

/** Writing out a fraction takes longer, which shows in a search of many files. */
const microseconds = (ms: number): bigint => BigInt(Math.round(ms * 1000));

/** Differs whenever a file has been changed, replaced or removed. */
export function versionOf(stats?: Stats): string {
  return stats
    ? `${stats.ino} ${stats.size} ${microseconds(stats.mtimeMs)} ${microseconds(stats.ctimeMs)}`
    : "";
}
