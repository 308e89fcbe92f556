// What folders hold, in the order of the names' code points and in bounded memory.
import { accessSync, constants, opendirSync } from "node:fs";
import { attempt, childOf, type Entry, unlessRefused } from "./root.ts";

/** A folder with more names is read several times over. */
const BATCH = 10_000;

/** UTF-8 sorts by code point, which JavaScript's own strings do not. */
const sortKey = (name: string): string => Buffer.from(name).toString("latin1");

async function* namesIn(folder: Entry, first: string): AsyncGenerator<string> {
  for (let least = sortKey(first); ; ) {
    let keys: string[] = [];
    for await (const { name } of attempt(folder.path, () => opendirSync(folder.target))) {
      const key = sortKey(name);
      if (key >= least && keys.push(key) === 2 * BATCH) keys = keys.sort().slice(0, BATCH);
    }
    keys = keys.sort().slice(0, BATCH);
    for (const key of new Set(keys)) yield Buffer.from(key, "latin1").toString();
    if (keys.length < BATCH) return;
    least = `${keys.at(-1)}\0`;
  }
}

/** From the name `first` on, and only what can be opened: a name that is not UTF-8 cannot. */
export async function* entriesIn(folder: Entry, first = ""): AsyncGenerator<Required<Entry>> {
  for await (const name of namesIn(folder, first)) {
    const entry = unlessRefused(() => {
      const { stats, ...child } = childOf(folder, name);
      attempt(child.path, () => accessSync(child.target, constants.R_OK));
      return stats && { ...child, stats };
    });
    if (entry) yield entry;
  }
}

/** An entry and all below it, from the path `from` on. Links to folders could loop, so it stops there. */
export async function* walk(entry: Entry, from: string[]): AsyncGenerator<Entry> {
  const first = from[entry.names.length];
  if (first === undefined) yield entry;
  if (!entry.stats?.isDirectory()) return;
  for await (const child of entriesIn(entry, first)) {
    if (child.stats.isDirectory() && child.target !== child.location) continue;
    yield* walk(child, child.names.at(-1) === first ? from : []);
  }
}
