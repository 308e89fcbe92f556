// What folders hold, in the order of the names' code points and in bounded memory.
import { fs } from "../mcp/project.ts";
import {
  childOf,
  type Entry,
  type ExistingEntry,
  refuseDiskErrors,
  unlessRefused,
} from "./root.ts";

/** A folder with more names is read several times over. */
const BATCH_SIZE = 10_000;

/** UTF-8 sorts by code point, which JavaScript's own strings do not. */
function toSortKey(name: string): string {
  return Buffer.from(name).toString("latin1");
}

function fromSortKey(key: string): string {
  return Buffer.from(key, "latin1").toString();
}

async function readBatch(folder: Entry, leastKey: string): Promise<string[]> {
  let keys: string[] = [];
  for await (const { name } of refuseDiskErrors(folder.path, () => fs.opendirSync(folder.target))) {
    const key = toSortKey(name);
    if (key >= leastKey) {
      keys.push(key);
    }
    if (keys.length === 2 * BATCH_SIZE) {
      keys = keys.sort().slice(0, BATCH_SIZE);
    }
  }
  return keys.sort().slice(0, BATCH_SIZE);
}

async function* namesIn(folder: Entry, firstName: string): AsyncGenerator<string> {
  let leastKey = toSortKey(firstName);
  while (true) {
    const keys = await readBatch(folder, leastKey);
    // Names that are not UTF-8 can come out alike.
    for (const key of new Set(keys)) {
      yield fromSortKey(key);
    }
    if (keys.length < BATCH_SIZE) {
      return;
    }
    leastKey = `${keys.at(-1)}\0`;
  }
}

export function readableChild(folder: Entry, name: string): ExistingEntry | undefined {
  return unlessRefused(() => {
    const { stats, ...child } = childOf(folder, name);
    refuseDiskErrors(child.path, () => fs.accessSync(child.target, fs.constants.R_OK));
    return stats && { ...child, stats };
  });
}

/** What is directly in a folder and can be opened, from `firstName` on. `leftOut` hears of the rest. */
export async function* entriesIn(
  folder: Entry,
  firstName = "",
  leftOut?: () => void,
): AsyncGenerator<ExistingEntry> {
  for await (const name of namesIn(folder, firstName)) {
    const child = readableChild(folder, name);
    if (child) {
      yield child;
    } else {
      leftOut?.();
    }
  }
}

/** An entry and all below it, from the path `from` on. Links to folders could loop, so it skips them. */
export async function* walk(
  entry: Entry,
  from: string[],
  shouldEnter: (folder: Entry) => boolean = () => true,
): AsyncGenerator<Entry> {
  const firstName = from[entry.names.length];
  if (firstName === undefined) {
    yield entry;
  }
  if (!entry.stats?.isDirectory() || !shouldEnter(entry)) {
    return;
  }

  for await (const child of entriesIn(entry, firstName)) {
    const isLinkToFolder = child.stats.isDirectory() && child.target !== child.location;
    if (!isLinkToFolder) {
      yield* walk(child, child.names.at(-1) === firstName ? from : [], shouldEnter);
    }
  }
}
