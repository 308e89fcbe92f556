// One part of a file at a time: as text if it is UTF-8, and otherwise byte for byte.
import { isUtf8 } from "node:buffer";
import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { Refusal } from "./mcp/types.ts";
import { cursorAt, jsonBytes, resume } from "./paging.ts";
import { attempt, type Entry } from "./root.ts";

const TEXT_BYTES = 32_000;
/** The same text with the escapes that JSON adds. */
const ESCAPED_BYTES = 36_000;
const BLOB_BYTES = 1024 * 1024;
const IMAGE_BYTES = 3 * 1024 * 1024;
export const CHUNK_BYTES = 64 * 1024;

/** By the first bytes in hex, because a model's API rejects an image that is not what it claims. */
const SIGNATURES = Object.entries({
  "image/png": /^89504e47/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^474946383[79]61/,
  "image/webp": /^52494646.{8}57454250/,
  "application/pdf": /^255044462d/,
});

interface OpenFile {
  size: number;
  /** It has a NUL near its start, which no text has. */
  isBinary: boolean;
  read(offset: number, length: number): Buffer;
  close(): void;
}

type Range = { start_line?: number; max_lines?: number; cursor?: string };
type Part = { size: number; mimeType: string; nextCursor?: string } & (
  | { start_line: number; text: string }
  | { offset: number; bytes: Buffer }
);

export function open({ path, target }: Entry): OpenFile {
  const descriptor = attempt(path, () => {
    // Since the file was found, a link may have come into its way, or a pipe taken its place.
    if (realpathSync.native(target) !== target) throw new Refusal(`${path} has been moved.`);
    return openSync(target, constants.O_RDONLY | constants.O_NONBLOCK);
  });
  const read = (offset: number, length: number): Buffer => {
    const buffer = Buffer.allocUnsafe(length);
    const count = attempt(path, () => readSync(descriptor, buffer, 0, length, offset));
    return buffer.subarray(0, count);
  };
  return {
    size: fstatSync(descriptor).size,
    get isBinary() {
      return read(0, 8000).includes(0);
    },
    read,
    close: () => closeSync(descriptor),
  };
}

async function offsetOfLine(file: OpenFile, wanted: number, signal: AbortSignal): Promise<number> {
  let offset = 0;
  for (let line = 1; line < wanted; ) {
    const chunk = file.read(offset, CHUNK_BYTES);
    if (chunk.length === 0) break;
    let end = 0;
    while (line < wanted && end < chunk.length) {
      const newline = chunk.indexOf(10, end);
      end = newline + 1 || chunk.length;
      if (newline !== -1) line++;
    }
    offset += end;
    await setImmediate();
    signal.throwIfAborted();
  }
  return offset;
}

/** The whole lines that fit or, of a line that is too long, the whole characters. */
function leadingText(bytes: Buffer, maxLines: number, room = TEXT_BYTES): string | undefined {
  let end = 0;
  for (let lines = 0; lines < maxLines && end < bytes.length; lines++) {
    const next = bytes.indexOf(10, end) + 1 || bytes.length;
    if (next > room) break;
    end = next;
  }
  const startsCharacter = (index: number) => (bytes[index] ?? 0) >> 6 !== 0b10;
  end ||= [room, room - 1, room - 2].find(startsCharacter) ?? room - 3;
  const part = bytes.subarray(0, end);
  if (!isUtf8(part) || part.includes(0)) return;
  const text = part.toString();
  return jsonBytes(text) > ESCAPED_BYTES ? leadingText(bytes, maxLines, room / 2) : text;
}

export async function readPart(entry: Entry, range: Range, signal: AbortSignal): Promise<Part> {
  const { start_line = 1, max_lines = Infinity, cursor } = range;
  let { line, offset } = resume(entry, cursor);
  const file = open(entry);
  const { size } = file;
  const cursorAfter = (length: number, line: number) =>
    offset + length < size ? cursorAt({ ...entry, line, offset: offset + length }) : undefined;
  try {
    if (line > 0 && !file.isBinary) {
      if (!cursor) [line, offset] = [start_line, await offsetOfLine(file, start_line, signal)];
      const text = leadingText(file.read(offset, TEXT_BYTES + 1), max_lines);
      if (text !== undefined) {
        const nextCursor = cursorAfter(Buffer.byteLength(text), line + text.split("\n").length - 1);
        return { size, mimeType: "text/plain", start_line: line, text, nextCursor };
      }
    }
    const head = file.read(0, 12).toString("hex");
    const [mimeType = "application/octet-stream"] =
      SIGNATURES.find(([, signature]) => signature.test(head)) ?? [];
    const isSmallImage = mimeType.startsWith("image/") && size <= IMAGE_BYTES;
    const bytes = file.read(offset, isSmallImage ? size : BLOB_BYTES);
    return { size, mimeType, offset, bytes, nextCursor: cursorAfter(bytes.length, 0) };
  } finally {
    file.close();
  }
}
