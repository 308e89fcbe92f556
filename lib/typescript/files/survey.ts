// Finds the files below a folder, with one system call for each that the index already has.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { IgnoredFolders } from "./ignored.ts";
import { type Entry, refuseDiskErrors, unlessRefused, versionOf } from "./root.ts";
import { readableChild } from "./tree.ts";

const FILES_BETWEEN_PAUSES = 1000;

export interface Indexed {
  id: number;
  version: string;
  isText: boolean;
}

export interface Surveyed {
  path: string;
  isIgnored: boolean;
  /** Present if the file is new, or has changed since it was indexed. */
  changed?: Entry;
}

export interface Survey {
  files: Surveyed[];
  /** The paths of the ignored folders that were passed by. */
  skipped: Set<string>;
}

/** A file that changes again within one tick of its disk's clock would keep its version. */
export function settledVersionOf(stats?: Stats): string {
  const tickMs = stats && stats.mtimeMs % 1000 === 0 ? 2000 : 20;
  const isFresh = stats && Math.abs(Date.now() - stats.ctimeMs) < tickMs;
  return isFresh ? "" : versionOf(stats);
}

export async function survey(
  top: Entry,
  indexed: Map<string, Indexed>,
  withIgnored: boolean,
  signal?: AbortSignal,
): Promise<Survey> {
  const ignored = new IgnoredFolders(top);
  const found: Survey = { files: [], skipped: new Set() };
  const folders: Entry[] = [];

  function add(entry: Entry, isIgnored: boolean): void {
    if (entry.stats?.isFile()) {
      const isSame = indexed.get(entry.path)?.version === versionOf(entry.stats);
      found.files.push({ path: entry.path, isIgnored, changed: isSame ? undefined : entry });
    } else if (!withIgnored && ignored.has(entry.names)) {
      found.skipped.add(entry.path);
    } else if (entry === top || entry.target === entry.location) {
      folders.push(entry);
    }
  }

  /** Such a file was checked when it was indexed, and is checked again before it is shown. */
  function isUnchanged(path: string, location: string): boolean {
    const version = indexed.get(path)?.version;
    return Boolean(version) && version === versionOf(unlessDiskError(() => lstatSync(location)));
  }

  add(top, false);
  for (const folder of folders) {
    const isIgnored = ignored.has(folder.names);
    const start = folder.names.length > 0 ? `${folder.path}/` : "";
    const names = unlessDiskError(() => readdirSync(folder.target)) ?? [];

    for (const [count, name] of names.entries()) {
      if (count % FILES_BETWEEN_PAUSES === 0) {
        await setImmediate();
        signal?.throwIfAborted();
      }
      if (isUnchanged(start + name, folder.target + sep + name)) {
        found.files.push({ path: start + name, isIgnored });
        continue;
      }
      const child = readableChild(folder, name);
      if (child) {
        add(child, isIgnored);
      }
    }
  }
  return found;
}

function unlessDiskError<Result>(action: () => Result): Result | undefined {
  return unlessRefused(() => refuseDiskErrors(".", action));
}
