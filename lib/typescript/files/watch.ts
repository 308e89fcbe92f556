// Reports changes to files. It polls, because that works on every disk and outlives an editor that
// saves by renaming. One timer serves all files, and looks at only so many in a round.

import { join } from "node:path";
import { Refusal, type Stop } from "../mcp/index.ts";
import { fs } from "../mcp/project.ts";
import { locate, type Root, unlessRefused, versionOf } from "./root.ts";

const POLL_MS = 250;
const FILES_PER_POLL = 250;
const MAX_WATCHES = 10_000;

interface Watch {
  root: Root;
  path: string;
  /** The version that one system call gives, wherever links lead. */
  uncheckedVersion: string;
  /** The version that a client may know of. */
  version: string;
  changed(): void;
}

/** In the order of their next turns. */
const watches = new Set<Watch>();
let timer: NodeJS.Timeout | undefined;

function uncheckedVersionOf({ root, path }: Watch): string {
  try {
    return versionOf(fs.statSync(join(root.paths.real, path), { throwIfNoEntry: false }));
  } catch {
    return versionOf(undefined);
  }
}

function lookForChange(watch: Watch): void {
  const uncheckedVersion = uncheckedVersionOf(watch);
  if (uncheckedVersion === watch.uncheckedVersion) {
    return;
  }
  watch.uncheckedVersion = uncheckedVersion;

  const version = versionOf(unlessRefused(() => locate(watch.root, watch.path))?.stats);
  if (version !== watch.version) {
    watch.version = version;
    watch.changed();
  }
}

function poll(): void {
  for (const watch of [...watches].slice(0, FILES_PER_POLL)) {
    watches.delete(watch);
    watches.add(watch);
    try {
      lookForChange(watch);
    } catch (error) {
      console.error(`Cannot watch ${watch.path}:`, error);
    }
  }
}

/** Calls `changed` whenever the file is changed, replaced, removed or made. */
export function watchFile(root: Root, path: string, changed: () => void): Stop {
  if (watches.size >= MAX_WATCHES) {
    throw new Refusal(`At most ${MAX_WATCHES} files can be watched. Unsubscribe from some.`);
  }

  const entry = locate(root, path);
  const version = versionOf(entry.stats);
  const watch = { root, path: entry.path, uncheckedVersion: version, version, changed };
  watches.add(watch);
  timer ??= setInterval(poll, POLL_MS).unref();

  return () => {
    watches.delete(watch);
    if (watches.size === 0) {
      clearInterval(timer);
      timer = undefined;
    }
  };
}
