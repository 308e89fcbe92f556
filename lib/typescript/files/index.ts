// Works with the files in one folder, the root, and never with anything outside it.
import type { Waiter } from "./indexing.ts";
import type { Query, RankedPage } from "./ranked-search.ts";
import { completePath, listResources } from "./resources.ts";
import { type Entry, locate, locateExisting, locateFile, Root, type RootSettings } from "./root.ts";
import { watchFile } from "./watch.ts";

export { deleteEntry } from "./delete.ts";
export { withDocumentText } from "./document-text.ts";
export { replacePassage } from "./edit.ts";
export { filesBelow } from "./ignored.ts";
export { moveEntry } from "./move.ts";
export { collectPage, resumeAt, type Step, startOf } from "./paging.ts";
export { globMatcher } from "./patterns.ts";
export { readPart } from "./read.ts";
export { readResource, uriOf } from "./resources.ts";
export { type Entry, refuseDiskErrors } from "./root.ts";
export { type Match, matchingLines } from "./search.ts";
export { entriesIn } from "./tree.ts";
export { pathToConfirm, writeAtomically } from "./write.ts";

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
  completePath: InRoot<typeof completePath>;
  listResources: InRoot<typeof listResources>;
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
    completePath: (typed) => completePath(root, typed),
    listResources: (cursor) => listResources(root, cursor),
    watchFile: (path, changed) => watchFile(root, path, changed),
  };
}
