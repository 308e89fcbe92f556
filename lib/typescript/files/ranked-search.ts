// Finds files by words, the best match first. It is loaded at the first such search.
import { createHash } from "node:crypto";
import type { Connection } from "../data/sqlite/driver.ts";
import { parseSearch, type Search } from "../data/text.ts";
import { Refusal } from "../mcp/index.ts";
import { withCache } from "./cache.ts";
import { forgetMissing, indexFiles, readIndexed, type Waiter, wholeText } from "./indexing.ts";
import type { FilePage } from "./paging.ts";
import { globMatcher } from "./patterns.ts";
import { bestMatch, rank } from "./ranking.ts";
import { type Entry, locateFile, type Root, unlessRefused } from "./root.ts";
import type { Match } from "./search.ts";
import { survey } from "./survey.ts";

const PAGE_ITEMS = 20;
/** A first search of a large root answers before a host gives up on it. */
const INDEXING_MS = 30_000;

/** How many files came before, and a mark of them. */
const CURSOR = /^(?<ignored>ignored:)?best:(?<count>\d{1,9}):(?<mark>[\da-f]{8})$/;

export interface Query {
  query: string;
  glob?: string;
  cursor?: string;
}

export interface RankedPage extends FilePage<Match> {
  /** No file has every word. */
  partial?: true;
  note?: string;
}

interface Place {
  /** Whether the search has come to the folders that a .gitignore names. */
  isIgnoredPass: boolean;
  count: number;
  mark: string;
}

interface Candidates {
  /** By their ids in the index, in the order of their paths. */
  paths: Map<number, string>;
  unsearched: number;
  /** How many of those are yet to be indexed. */
  waiting: number;
  hasSkippedFolders: boolean;
}

/** The last search of each root. The next waits for it, so that no file is indexed twice. */
const lastSearches = new WeakMap<Root, Promise<unknown>>();

function placeAfter(paths: string[], isIgnoredPass: boolean): Place {
  const mark = createHash("sha256").update(paths.toSorted().join("\0")).digest("hex").slice(0, 8);
  return { isIgnoredPass, count: paths.length, mark };
}

function cursorAt({ isIgnoredPass, count, mark }: Place): string {
  return `${isIgnoredPass ? "ignored:" : ""}best:${count}:${mark}`;
}

function readCursor(cursor: string): Place {
  const { ignored, count, mark } = CURSOR.exec(cursor)?.groups ?? {};
  if (!mark) {
    throw new Refusal("Unknown cursor. Pass nextCursor as it came, with the same other arguments.");
  }
  return { isIgnoredPass: Boolean(ignored), count: Number(count), mark };
}

class RankedSearch {
  readonly #top: Entry;
  readonly #search: Search;
  readonly #matchesGlob: ((names: string[]) => boolean) | undefined;
  readonly #waiter: Waiter;
  readonly #deadline = performance.now() + INDEXING_MS;

  constructor(top: Entry, { query, glob = "*" }: Query, waiter: Waiter) {
    this.#top = top;
    this.#search = parseSearch(query);
    this.#matchesGlob = glob === "*" ? undefined : globMatcher(glob);
    this.#waiter = waiter;
    if (this.#search.words.length === 0) {
      throw new Refusal("query must have a word.");
    }
  }

  async pageAt(cache: Connection, place: Place): Promise<RankedPage> {
    const { isIgnoredPass, count } = place;
    const { paths, unsearched, waiting, hasSkippedFolders } = await this.#prepare(
      cache,
      isIgnoredPass,
    );
    const { ids, isPartial } = rank(cache, this.#search, [...paths.keys()]);

    const after = (end: number) =>
      placeAfter(
        ids.slice(0, end).map((id) => paths.get(id) ?? ""),
        isIgnoredPass,
      );
    if (after(count).mark !== place.mark) {
      throw new Refusal("The files have changed since that cursor. Search again without one.");
    }

    const page: RankedPage = { items: [] };
    for (const id of ids.slice(count, count + PAGE_ITEMS)) {
      page.items.push(...(await this.#matchIn(cache, id, paths.get(id) ?? "")));
    }
    if (isPartial && page.items.length > 0) {
      page.partial = true;
    }
    if (unsearched > 0) {
      page.unsearched = unsearched;
    }

    if (ids.length > count + PAGE_ITEMS) {
      page.nextCursor = cursorAt(after(count + PAGE_ITEMS));
    } else if (hasSkippedFolders) {
      page.nextCursor = cursorAt(placeAfter([], true));
      page.note = "Only folders that a .gitignore names are left. nextCursor searches them.";
    }
    if (waiting > 0) {
      page.note = `${waiting} files are not indexed yet. Search again to include them.`;
    }
    return page;
  }

  /** Brings the index up to date with the files that this search covers. */
  async #prepare(cache: Connection, isIgnoredPass: boolean): Promise<Candidates> {
    const indexed = readIndexed(cache);
    const found = await survey(this.#top, indexed, isIgnoredPass, this.#waiter.signal);
    forgetMissing(cache, this.#top, indexed, found);

    const files = found.files
      .filter(({ path, isIgnored }) => isIgnored === isIgnoredPass && this.#isWanted(path))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    const changed = files.flatMap((file) => file.changed ?? []);
    const waiting = new Set(
      await indexFiles(cache, changed, indexed, this.#deadline, this.#waiter),
    );

    const paths = new Map<number, string>();
    for (const file of files) {
      const known = indexed.get(file.path);
      if (known?.isText && !(file.changed && waiting.has(file.changed))) {
        paths.set(known.id, file.path);
      }
    }
    const unsearched = files.length - paths.size;
    return { paths, unsearched, waiting: waiting.size, hasSkippedFolders: found.skipped.size > 0 };
  }

  /** A glob starts at the folder that is searched. */
  #isWanted(path: string): boolean {
    const { names, stats } = this.#top;
    return this.#matchesGlob?.(path.split("/").slice(stats?.isFile() ? -1 : names.length)) ?? true;
  }

  /** What is shown comes from the file itself, through the checks that every path passes. */
  async #matchIn(cache: Connection, id: number, path: string): Promise<Match[]> {
    const file = unlessRefused(() => locateFile(this.#top.root, path));
    const text = file && (await wholeText(file, this.#waiter.signal));
    return text ? [{ path, ...bestMatch(cache, id, text, this.#search) }] : [];
  }
}

export function searchRanked(top: Entry, query: Query, waiter: Waiter): Promise<RankedPage> {
  const search = new RankedSearch(top, query, waiter);
  const place = query.cursor ? readCursor(query.cursor) : placeAfter([], false);
  const run = () => withCache(top.root, (cache) => search.pageAt(cache, place));

  const page = (lastSearches.get(top.root) ?? Promise.resolve()).then(run, run);
  lastSearches.set(top.root, page);
  return page;
}
