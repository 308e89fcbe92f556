// Change notices. SQLite cannot tell us of another process's write, so one timer looks for them.
import type { Stop } from "../mcp/index.ts";
import { quote, readNow } from "./database.ts";
import type { Entity } from "./types.ts";

interface Watcher {
  /** Gives a value that differs after each change. */
  readVersion(): unknown;
  seenVersion: unknown;
  changed(): void;
}

const POLL_MS = 200;

const watchers = new Set<Watcher>();
let timer: NodeJS.Timeout | undefined;
let seenStoreVersion: unknown;
let isFailing = false;

/** While nobody writes, this is one tiny query, however many watchers there are. */
function notifyWatchers(): void {
  const storeVersion = readNow("PRAGMA data_version")[0]?.data_version;
  if (storeVersion === seenStoreVersion) {
    return;
  }
  for (const watcher of watchers) {
    const version = watcher.readVersion();
    if (version !== watcher.seenVersion) {
      watcher.seenVersion = version;
      watcher.changed();
    }
  }
  seenStoreVersion = storeVersion;
}

function poll(): void {
  try {
    notifyWatchers();
    isFailing = false;
  } catch (error) {
    if (!isFailing) {
      console.error(`Change notices are delayed. ${(error as Error).message}`);
    }
    isFailing = true;
  }
}

function watch(readVersion: () => unknown, changed: () => void): Stop {
  const watcher = { readVersion, seenVersion: readVersion(), changed };
  watchers.add(watcher);
  timer ??= setInterval(poll, POLL_MS);

  return () => {
    watchers.delete(watcher);
    if (watchers.size === 0) {
      clearInterval(timer);
      timer = undefined;
    }
  };
}

export function watchRecord(entity: Entity, id: number, changed: () => void): Stop {
  const query = `SELECT updated_at FROM ${quote(entity.name)} WHERE id = ?`;
  return watch(() => readNow(query, id)[0]?.updated_at, changed);
}

export function watchList(entity: Entity, changed: () => void): Stop {
  const query = "SELECT list_version FROM _entities WHERE name = ?";
  return watch(() => readNow(query, entity.name)[0]?.list_version, changed);
}
