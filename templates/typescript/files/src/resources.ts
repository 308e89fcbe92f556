// Files as resources: read, listed, watched and completed.
import type { Body, Context, Page, Stop, Values } from "./mcp/types.ts";
import { pageOf, resume, type Step, startOf } from "./paging.ts";
import { readPart } from "./read.ts";
import { type Entry, existingFile, locate, unlessRefused, versionOf } from "./root.ts";
import { entriesIn, walk } from "./tree.ts";

const POLL_MS = 250;
/** One more than a client is sent, so that it learns that there are more. */
const COMPLETIONS = 101;

type Listed = { uri: string; name: string };

export function uriOf({ names }: Entry): string {
  return `file:///${names.map(encodeURIComponent).join("/")}`;
}

/** A resource has no pages, so a long one points to the tool that has. */
export async function readFile({ path = "" }: Values, { signal }: Context): Promise<Body> {
  const part = await readPart(existingFile(path), {}, signal);
  const { size, mimeType, nextCursor } = part;
  if ("text" in part) {
    const advice = `\n[Cut short. For the rest, call files_read with cursor ${nextCursor}]`;
    return { mimeType, text: nextCursor ? part.text + advice : part.text };
  }
  if (!nextCursor) return { mimeType, blob: part.bytes.toString("base64") };
  const text = `[${size} bytes of binary data are too many for a resource. Call files_read.]`;
  return { mimeType: "text/plain", text };
}

export function listFiles(cursor?: string): Promise<Page<Listed>> {
  const root = locate(".");
  async function* steps(): AsyncGenerator<Step<Listed>> {
    for await (const entry of walk(root, resume(root, cursor).names)) {
      if (entry.stats?.isFile()) yield [startOf(entry), { uri: uriOf(entry), name: entry.path }];
    }
  }
  return pageOf(steps());
}

/** Completes one name at a time, as a shell does. */
export async function completePath(typed: string): Promise<string[]> {
  const folderPath = typed.slice(0, typed.lastIndexOf("/") + 1);
  const folder = unlessRefused(() => locate(folderPath));
  const values: string[] = [];
  if (!folder?.stats?.isDirectory()) return values;
  for await (const { names, stats } of entriesIn(folder, typed.slice(folderPath.length))) {
    const value = `${folderPath}${names.at(-1)}${stats.isDirectory() ? "/" : ""}`;
    if (!value.startsWith(typed) || values.push(value) === COMPLETIONS) break;
  }
  return values;
}

/** Polls, because that works on every disk and outlives an editor that saves by renaming. */
export function watchFile({ path = "" }: Values, changed: () => void): Stop {
  let seen = versionOf(locate(path).stats);
  const timer = setInterval(() => {
    const now = versionOf(unlessRefused(() => locate(path))?.stats);
    if (now !== seen) changed();
    seen = now;
  }, POLL_MS).unref();
  return () => clearInterval(timer);
}
