// Works with the files in one folder, the root, and never with anything outside it.
// What a tool has to await loads at its first use, for a quick start.
import type { Body, Page } from "../mcp/index.ts";
import type { Waiter } from "./indexing.ts";
import type { Step } from "./paging.ts";
import type { Query, RankedPage } from "./ranked-search.ts";
import type { BinaryPart, Range, TextPart } from "./read.ts";
import type { ListedFile } from "./resources.ts";
import {
  type Entry,
  type ExistingEntry,
  locate,
  locateExisting,
  locateFile,
  Root,
  type RootSettings,
} from "./root.ts";
import { watchFile } from "./watch.ts";

export { withDocumentText } from "./document-text.ts";
export { collectPage, resumeAt, type Step, startOf } from "./paging.ts";
export { globMatcher } from "./patterns.ts";
export { type Entry, refuseDiskErrors, uriOf } from "./root.ts";
export { type Match, matchingLines } from "./search.ts";

/** What is directly in a folder and can be opened, from `firstName` on. `leftOut` hears of the rest. */
export async function* entriesIn(
  folder: Entry,
  firstName?: string,
  leftOut?: () => void,
): AsyncGenerator<ExistingEntry> {
  yield* (await import("./tree.ts")).entriesIn(folder, firstName, leftOut);
}

/** Every file at or below `top`, from the cursor on. */
export async function* filesBelow(top: Entry, cursor?: string): AsyncGenerator<Step<Entry>> {
  yield* (await import("./ignored.ts")).filesBelow(top, cursor);
}

/** As much of the range as fits in one reply. */
export async function readPart(
  file: Entry,
  range?: Range,
  signal?: AbortSignal,
): Promise<TextPart | BinaryPart> {
  return (await import("./read.ts")).readPart(file, range, signal);
}

/** A file as the content of a resource. */
export async function readResource(file: Entry, signal?: AbortSignal): Promise<Body> {
  return (await import("./resources.ts")).readResource(file, signal);
}

/** The files at or below `top` that match the words best, each with a passage. */
export async function searchRanked(
  top: Entry,
  query: Query,
  context: Waiter = {},
): Promise<RankedPage> {
  return (await import("./ranked-search.ts")).searchRanked(top, query, context);
}

type InRoot<Action> = Action extends (root: Root, ...rest: infer Rest) => infer Result
  ? (...rest: Rest) => Result
  : never;

/** The functions that start from a path. All others take an entry that one of these found. */
export interface Files {
  locate: InRoot<typeof locate>;
  locateExisting: InRoot<typeof locateExisting>;
  locateFile: InRoot<typeof locateFile>;
  completePath(typed: string): Promise<string[]>;
  listResources(cursor?: string): Promise<Page<ListedFile>>;
  watchFile: InRoot<typeof watchFile>;
}

export function openFiles(settings: RootSettings): Files {
  const root = new Root(settings);
  if (!settings.optional) {
    root.top();
  }
  return {
    locate: (path) => locate(root, path),
    locateExisting: (path) => locateExisting(root, path),
    locateFile: (path) => locateFile(root, path),
    completePath: async (typed) => (await import("./resources.ts")).completePath(root, typed),
    listResources: async (cursor) => (await import("./resources.ts")).listResources(root, cursor),
    watchFile: (path, changed) => watchFile(root, path, changed),
  };
}
