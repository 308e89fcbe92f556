// Long answers come in pages. A cursor is a place in the tree, so nothing is kept between calls.
import { setImmediate } from "node:timers/promises";
import { type Page, Refusal } from "../mcp/index.ts";
import type { Entry } from "./root.ts";

const PAGE_ITEMS = 200;
const PAGE_BYTES = 32_000;
/** A search that takes longer answers with what it has, and a cursor. */
const PAGE_MS = 10_000;

const CURSOR = /^(?<ignored>ignored:)?(?<line>\d{1,15}):(?<offset>\d{1,15}):(?<path>.+)$/s;

export interface Position {
  names: string[];
  /** 0 in a file that is not text. */
  line: number;
  /** In bytes. */
  offset: number;
  /** Whether a walk has come to the folders that a .gitignore names. */
  isIgnoredPass: boolean;
}

/** A place at which a page may end, and what was found there, if anything. */
export interface Step<Item> {
  position: Position;
  item?: Item;
  /** The file here could not be read as text. */
  isUnsearched?: boolean;
}

export interface FilePage<Item> extends Page<Item> {
  /** How many files could not be read as text, if there were any. */
  unsearched?: number;
}

export function startOf({ names }: Entry): Position {
  return { names, line: 1, offset: 0, isIgnoredPass: false };
}

export function cursorAt({ names, line, offset, isIgnoredPass }: Position): string {
  return `${isIgnoredPass ? "ignored:" : ""}${line}:${offset}:${names.join("/")}`;
}

/** Where to go on in a file or a folder. */
export function resumeAt(entry: Entry, cursor?: string): Position {
  if (!cursor) {
    return startOf(entry);
  }

  const { ignored, line, offset, path } = CURSOR.exec(cursor)?.groups ?? {};
  const names = path?.split("/");
  if (!names || entry.names.some((name, depth) => name !== names[depth])) {
    throw new Refusal("Unknown cursor. Pass nextCursor as it came, with the same other arguments.");
  }
  return { names, line: Number(line), offset: Number(offset), isIgnoredPass: Boolean(ignored) };
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** Takes steps until the page is full or the time is up. */
export async function collectPage<Item>(
  steps: AsyncIterable<Step<Item>>,
  signal?: AbortSignal,
): Promise<FilePage<Item>> {
  const items: Item[] = [];
  const page: FilePage<Item> = { items };
  let bytes = 0;
  let deadline: number | undefined;
  let hasUnignoredItems = false;

  for await (const { position, item, isUnsearched } of steps) {
    deadline ??= performance.now() + PAGE_MS;
    if (performance.now() > deadline) {
      return { ...page, nextCursor: cursorAt(position) };
    }

    if (isUnsearched) {
      page.unsearched = (page.unsearched ?? 0) + 1;
    }
    if (item) {
      bytes += jsonBytes(item);
      const isFull = items.length === PAGE_ITEMS || bytes > PAGE_BYTES;
      // What is in ignored folders starts a page of its own, which is seldom wanted.
      if (isFull || (position.isIgnoredPass && hasUnignoredItems)) {
        return { ...page, nextCursor: cursorAt(position) };
      }
      items.push(item);
      hasUnignoredItems = !position.isIgnoredPass;
    }

    // Lets other requests in, and a cancellation.
    await setImmediate();
    signal?.throwIfAborted();
  }
  return page;
}
