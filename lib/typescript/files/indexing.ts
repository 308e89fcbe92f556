// Brings the index up to date with the files, whichever program changed them.
import { setImmediate } from "node:timers/promises";
import type { Connection } from "../data/sqlite/driver.ts";
import { fold, indexTerms } from "../data/text.ts";
import type { Context } from "../mcp/index.ts";
import { inTransaction } from "./cache.ts";
import { withDocumentText } from "./document-text.ts";
import { openFile } from "./open.ts";
import { type Entry, unlessRefused } from "./root.ts";
import { type Indexed, type Survey, settledVersionOf } from "./survey.ts";

/** A longer text counts as unsearched. It would be held in memory several times over. */
const MAX_TEXT_BYTES = 4 * 1024 * 1024;
const BATCH_MS = 200;

const SAVE_FILE = `
  INSERT INTO files (path, version, is_text) VALUES (?, ?, ?)
  ON CONFLICT (path) DO UPDATE SET version = excluded.version, is_text = excluded.is_text
  RETURNING id`;

/** The call that waits for the index. */
export type Waiter = Partial<Pick<Context, "signal" | "progress">>;

interface Read {
  path: string;
  version: string;
  folded?: string;
  terms?: string;
}

/** Nothing for a file that cannot be searched. */
export async function wholeText(entry: Entry, signal?: AbortSignal): Promise<string | undefined> {
  const readable = await withDocumentText(entry, signal);
  return unlessRefused(() => {
    const file = openFile(readable);
    try {
      const fits = file.isSearchable && file.size <= MAX_TEXT_BYTES;
      return fits ? file.encoding.decode(file.read(file.encoding.textStart, file.size)) : undefined;
    } finally {
      file.close();
    }
  });
}

export function readIndexed(cache: Connection): Map<string, Indexed> {
  // One value crosses from SQLite several times as fast as a row for each file.
  const query =
    "SELECT json_group_array(json_array(path, id, version, is_text)) AS list FROM files";
  const rows: [string, number, string, number][] = JSON.parse(
    String(cache.prepare(query).get()?.list),
  );
  return new Map(
    rows.map(([path, id, version, isText]) => [path, { id, version, isText: isText === 1 }]),
  );
}

function forget(cache: Connection, tables: string[], paths: string[]): void {
  const ids = "SELECT id FROM files WHERE path IN (SELECT value FROM json_each(?))";
  for (const table of tables) {
    cache.prepare(`DELETE FROM ${table} WHERE rowid IN (${ids})`).run(JSON.stringify(paths));
  }
}

/** Those that were at or below `top`, and are now gone or off limits. */
export function forgetMissing(
  cache: Connection,
  top: Entry,
  indexed: Map<string, Indexed>,
  { files, skipped }: Survey,
): void {
  if (files.filter(({ changed }) => !changed).length === indexed.size) {
    return;
  }
  const found = new Set(files.map(({ path }) => path));
  const missing = [...indexed.keys()].filter((path) => {
    if (found.has(path)) {
      return false;
    }
    const names = path.split("/");
    const wasSkipped = names.some((_, depth) => skipped.has(names.slice(0, depth).join("/")));
    return !wasSkipped && top.names.every((name, depth) => name === names[depth]);
  });

  if (missing.length > 0) {
    inTransaction(cache, () => {
      forget(cache, ["texts", "words", "files"], missing);
      cache.exec("DELETE FROM documents WHERE path NOT IN (SELECT path FROM files)");
    });
  }
}

async function read(entry: Entry, signal?: AbortSignal): Promise<Read> {
  const version = settledVersionOf(entry.stats);
  const text = await wholeText(entry, signal);
  if (text === undefined) {
    return { path: entry.path, version };
  }
  // The lines stay in their places, so that a match can be found again in the file.
  const folded = fold(text.replace(/\f\[Page \d+\]\n/g, "\n").replaceAll("\0", " "));
  return { path: entry.path, version, folded, terms: indexTerms(folded) };
}

/** A file keeps its id, by which another server may be searching for it. */
function save(cache: Connection, batch: Read[], indexed: Map<string, Indexed>): void {
  inTransaction(cache, () => {
    forget(
      cache,
      ["texts", "words"],
      batch.map(({ path }) => path),
    );
    const saveFile = cache.prepare(SAVE_FILE);
    const ids = batch.map(({ path, version, folded }) => {
      const isText = folded !== undefined;
      const id = Number(saveFile.all(path, version, BigInt(isText))[0]?.id);
      indexed.set(path, { id, version, isText });
      return BigInt(id);
    });

    // Each other statement between these would make the index write out what it has gathered.
    const addText = cache.prepare("INSERT INTO texts (rowid, text) VALUES (?, ?)");
    const addWords = cache.prepare("INSERT INTO words (rowid, text) VALUES (?, ?)");
    for (const [at, id] of ids.entries()) {
      const { folded, terms = "" } = batch[at] ?? {};
      if (folded) {
        addText.run(id, folded);
        addWords.run(id, terms);
      }
    }
  });
}

/** Gives the files that were not reached before the deadline. */
export async function indexFiles(
  cache: Connection,
  entries: Entry[],
  indexed: Map<string, Indexed>,
  deadline: number,
  waiter: Waiter,
): Promise<Entry[]> {
  let batch: Read[] = [];
  let saveAt = performance.now() + BATCH_MS;

  for (const [at, entry] of entries.entries()) {
    batch.push(await read(entry, waiter.signal));
    const done = at + 1;
    if (done === entries.length || performance.now() > saveAt) {
      save(cache, batch, indexed);
      waiter.progress?.(done, entries.length, "Indexing files");
      if (performance.now() > deadline) {
        return entries.slice(done);
      }
      await setImmediate();
      waiter.signal?.throwIfAborted();
      batch = [];
      saveAt = performance.now() + BATCH_MS;
    }
  }
  return [];
}
