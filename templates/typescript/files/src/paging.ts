// Long answers come in pages. A cursor is a place in the tree, so nothing is kept between calls.
import { setImmediate } from "node:timers/promises";
import { type Page, Refusal } from "./mcp/types.ts";
import type { Entry } from "./root.ts";

const PAGE_ITEMS = 200;
const PAGE_BYTES = 32_000;
/** A search that takes longer answers with what it has, and a cursor. */
const PAGE_MS = 10_000;

export interface Position {
  names: string[];
  /** 0 in a file that is not text. */
  line: number;
  offset: number;
}

/** A place at which a page may end, and what was found there, if anything. */
export type Step<Item> = [at: Position, item?: Item];

export function startOf({ names }: Entry): Position {
  return { names, line: 1, offset: 0 };
}

export function cursorAt({ names, line, offset }: Position): string {
  return `${line}:${offset}:${names.join("/")}`;
}

/** Where to go on in a file or a folder. */
export function resume(entry: Entry, cursor?: string): Position {
  if (!cursor) return startOf(entry);
  const [, line, offset, path] = /^(\d{1,15}):(\d{1,15}):(.+)$/s.exec(cursor) ?? [];
  const names = path?.split("/");
  if (names && entry.names.every((name, depth) => name === names[depth])) {
    return { names, line: Number(line), offset: Number(offset) };
  }
  throw new Refusal("Unknown cursor. Pass nextCursor as it came, with the same other arguments.");
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

export async function pageOf<Item>(
  steps: AsyncIterable<Step<Item>>,
  signal?: AbortSignal,
): Promise<Page<Item>> {
  const items: Item[] = [];
  let bytes = 0;
  let deadline: number | undefined;
  for await (const [at, item] of steps) {
    deadline ??= performance.now() + PAGE_MS;
    if (item) bytes += jsonBytes(item);
    const isFull = item && (items.length === PAGE_ITEMS || bytes > PAGE_BYTES);
    if (isFull || performance.now() > deadline) return { items, nextCursor: cursorAt(at) };
    if (item) items.push(item);
    // Lets other requests in, and a cancellation.
    await setImmediate();
    signal?.throwIfAborted();
  }
  return { items };
}
