// Reports saves of the files that decide what a project's server does.
// An event only prompts a look at the files. Watchers that interpret events, as chokidar does,
// can lose a file that is replaced twice in quick succession.
import { type FSWatcher, lstatSync, readdirSync, type Stats, statSync, watch } from "node:fs";
import path from "node:path";
import { ENV_FILE } from "../../project/env-file.ts";
import { LOCK_FILE } from "../../project/lock.ts";
import { LOCAL_FILE } from "../../settings/files.ts";

const WATCHED = [
  ...["src", "vendor", "bin", "server.py", "package.json", "package-lock.json", "tsconfig.json"],
  ...["pyproject.toml", ENV_FILE, LOCAL_FILE, LOCK_FILE],
];

/** What editors, Python and a running server leave among the source. Vim tests a folder with 4913. */
const BY_PRODUCT =
  /^[.#]|~$|^4913$|___jb_\w+___$|^(__pycache__|node_modules)$|\.(sw.|tmp|bak|orig\d*|log|pyc|egg-info)$|\.tmp\.|\.(db|sqlite3?)(-\w+)?$/;

/** Lets an editor finish writing. A later event only starts the server again. */
const QUIET_MS = 10;

function isIgnored(relative: string): boolean {
  const [top = "", ...below] = relative.split(path.sep);
  return !WATCHED.includes(top) || below.some((name) => BY_PRODUCT.test(name));
}

export interface WatchListeners {
  /** Gets paths relative to the project's folder. */
  onSave(files: string[]): void;
  onError(error: Error): void;
}

/** What one look found: a stamp for each file, and a watcher for each folder and link. */
interface Survey {
  stamps: Map<string, string>;
  watchers: Map<string, FSWatcher>;
}

export class ProjectWatcher {
  readonly #dir: string;
  readonly #listeners: WatchListeners;
  #known: Survey = { stamps: new Map(), watchers: new Map() };
  #timer: NodeJS.Timeout | undefined;

  constructor(dir: string, listeners: WatchListeners) {
    this.#dir = dir;
    this.#listeners = listeners;
    this.#look();
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const watcher of this.#known.watchers.values()) watcher.close();
  }

  /** Returns the files that have changed since the last look. */
  #look(): string[] {
    const before = this.#known;
    const now: Survey = { stamps: new Map(), watchers: new Map() };
    this.#visit("", now);
    this.#known = now;
    for (const [key, watcher] of before.watchers) {
      if (!now.watchers.has(key)) watcher.close();
    }

    const files = new Set([...now.stamps.keys(), ...before.stamps.keys()]);
    return [...files].filter((file) => before.stamps.get(file) !== now.stamps.get(file));
  }

  #visit(relative: string, survey: Survey): void {
    const file = path.join(this.#dir, relative);
    try {
      const stats = statSync(file);
      if (stats.isDirectory()) {
        // Watched before it is read, so that nothing can arrive unseen in between.
        this.#keepWatching(relative, stats, survey);
        const entries = readdirSync(file).map((name) => path.join(relative, name));
        for (const entry of entries.filter((each) => !isIgnored(each))) this.#visit(entry, survey);
      } else {
        if (lstatSync(file).isSymbolicLink()) this.#keepWatching(relative, stats, survey);
        survey.stamps.set(relative, `${stats.ino} ${stats.size} ${stats.mtimeMs}`);
      }
    } catch (error) {
      const hasJustGone = (error as NodeJS.ErrnoException).code === "ENOENT";
      if (!hasJustGone) this.#listeners.onError(error as Error);
    }
  }

  #keepWatching(relative: string, stats: Stats, survey: Survey): void {
    // A folder that is deleted and made again needs a new watcher, and may get the same inode.
    const key = `${relative} ${stats.ino} ${stats.birthtimeMs}`;
    const onEvent = (_event: string, name: string | null): void => {
      const isNoise = name && stats.isDirectory() && isIgnored(path.join(relative, name));
      if (!isNoise) this.#lookSoon();
    };
    const watcher =
      this.#known.watchers.get(key) ??
      watch(path.join(this.#dir, relative), onEvent).on("error", () => this.#lookSoon());
    survey.watchers.set(key, watcher);
  }

  #lookSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const saved = this.#look();
      if (saved.length > 0) this.#listeners.onSave(saved);
    }, QUIET_MS);
  }
}
