// Makes a body small enough for a model: by the fields that it asked for, and then by size.
import { isRecord } from "./styles.ts";

const CUT_MARK = "… [cut]";

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** Keeps the parts that dotted paths name. A path goes through an array into each of its items. */
export function selectFields(value: unknown, paths: string[]): unknown {
  if (Array.isArray(value)) {
    return value.map((item) => selectFields(item, paths));
  }
  if (!isRecord(value)) {
    return value;
  }

  const selected = Object.entries(value).flatMap(([key, item]) => {
    if (paths.includes(key)) {
      return [[key, item]];
    }
    const inner = paths.filter((path) => path.startsWith(`${key}.`));
    const rest = inner.map((path) => path.slice(key.length + 1));
    return rest.length > 0 ? [[key, selectFields(item, rest)]] : [];
  });
  return Object.fromEntries(selected);
}

function cutArray(items: unknown[], room: number): unknown[] {
  const kept: unknown[] = [];
  let left = room - "[]".length;
  for (const item of items) {
    left -= sizeOf(item) + ",".length;
    if (left < 0) {
      break;
    }
    kept.push(item);
  }
  return kept;
}

/** The smallest members come first, so that a count or a cursor outlasts the list beside it. */
function cutObject(value: Record<string, unknown>, room: number): Record<string, unknown> {
  const members = Object.entries(value).map(([key, item]) => ({ key, item, size: sizeOf(item) }));
  const kept = new Map<string, unknown>();
  let left = room - "{}".length;
  for (const { key, item } of members.toSorted((a, b) => a.size - b.size)) {
    left -= sizeOf(key) + ":,".length;
    const shorter = cutToSize(item, left);
    left -= sizeOf(shorter);
    if (left < 0) {
      break;
    }
    kept.set(key, shorter);
  }
  return Object.fromEntries(
    members.flatMap(({ key }) => (kept.has(key) ? [[key, kept.get(key)]] : [])),
  );
}

function cutText(text: string, room: number): string {
  let characters = [...text.slice(0, Math.max(room, 0) * 2)].slice(0, Math.max(room, 0));
  // A character can take up to six bytes in JSON.
  while (characters.length > 0 && sizeOf(characters.join("") + CUT_MARK) > room) {
    characters = characters.slice(0, Math.floor(characters.length * 0.95));
  }
  return characters.join("") + CUT_MARK;
}

/** The value itself if its JSON fits in `room` bytes. An array loses whole items from its end. */
export function cutToSize(value: unknown, room: number): unknown {
  if (sizeOf(value) <= room) {
    return value;
  }
  if (Array.isArray(value)) {
    return cutArray(value, room);
  }
  if (isRecord(value)) {
    return cutObject(value, room);
  }
  return typeof value === "string" ? cutText(value, room) : value;
}
