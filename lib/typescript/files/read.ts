// Reads one part of a file at a time: text by lines, and anything else byte for byte.
import { setImmediate } from "node:timers/promises";
import { withDocumentText } from "./document-text.ts";
import { countNewlines, type Encoding, isValidText, splitLines } from "./encoding.ts";
import { CHUNK_BYTES, type OpenFile, openFile } from "./open.ts";
import { cursorAt, jsonBytes, type Position, resumeAt } from "./paging.ts";
import type { Entry } from "./root.ts";

const TEXT_BYTES = 32_000;
/** The same text with the escapes that JSON adds. */
const ESCAPED_BYTES = 36_000;
/** In base64 this stays under the 1 MB that some hosts allow a result. */
const BLOB_BYTES = 700_000;

export interface Range {
  startLine?: number;
  maxLines?: number;
  /** It overrides `startLine`. */
  cursor?: string;
}

interface Part {
  /** Of the whole file. */
  size: number;
  mimeType: string;
  /** Absent at the end of the file. */
  nextCursor?: string;
  /** What a reader should know about this part. */
  note?: string;
}

export interface TextPart extends Part {
  startLine: number;
  text: string;
}

export interface BinaryPart extends Part {
  offset: number;
  bytes: Buffer;
}

/** Goes to the start of a line. If the file has fewer, it stops at the end of its last. */
async function seekLine(
  file: OpenFile,
  start: Position,
  wantedLine: number,
  signal?: AbortSignal,
): Promise<Position> {
  const { encoding } = file;
  let { line, offset } = start;

  while (line < wantedLine) {
    const chunk = file.read(offset, CHUNK_BYTES);
    if (chunk.length === 0) {
      break;
    }

    const newlines = countNewlines(encoding.decode(chunk));
    if (line + newlines < wantedLine) {
      line += newlines;
      offset += chunk.length;
    } else {
      offset += lengthOfLines(chunk, encoding, wantedLine - line, Infinity);
      line = wantedLine;
    }

    await setImmediate();
    signal?.throwIfAborted();
  }
  return { ...start, line, offset };
}

/** The bytes of the first lines, as many as both limits allow. */
function lengthOfLines(bytes: Buffer, encoding: Encoding, maxLines: number, room: number): number {
  let length = 0;
  let count = 0;
  for (const line of splitLines(bytes, encoding)) {
    if (count === maxLines || length + line.length > room) {
      break;
    }
    length += line.length;
    count++;
  }
  return length;
}

/** The whole lines that fit in a reply or, of a line that is too long, the whole characters. */
function cutToFit(bytes: Buffer, encoding: Encoding, maxLines: number, room: number): Buffer {
  let length = lengthOfLines(bytes, encoding, maxLines, room);
  if (length === 0) {
    length = room;
    // A character has at most four bytes.
    while (length > room - 3 && encoding.continuesAt(bytes, length)) {
      length -= encoding.unitBytes;
    }
  }

  const cut = bytes.subarray(0, length);
  const isTooLong = jsonBytes(encoding.decode(cut)) > ESCAPED_BYTES;
  return isTooLong ? cutToFit(bytes, encoding, maxLines, room / 2) : cut;
}

function cursorUnlessAtEnd(file: OpenFile, position: Position): string | undefined {
  return position.offset < file.size ? cursorAt(position) : undefined;
}

/** Gives nothing if the text has turned into binary data here. */
function readText(file: OpenFile, start: Position, maxLines: number): TextPart | undefined {
  const { size, encoding } = file;
  const ahead = file.read(start.offset, TEXT_BYTES + encoding.unitBytes);
  const bytes = cutToFit(ahead, encoding, maxLines, TEXT_BYTES);
  const text = encoding.decode(bytes);
  if (text.includes("\0")) {
    return undefined;
  }

  const line = start.line + countNewlines(text);
  const nextCursor = cursorUnlessAtEnd(file, {
    ...start,
    line,
    offset: start.offset + bytes.length,
  });
  const part: TextPart = { size, mimeType: "text/plain", startLine: start.line, text, nextCursor };
  if (!isValidText(bytes, encoding)) {
    part.note = `Not ${encoding.name}: each \uFFFD stands for bytes that could not be decoded.`;
  }
  return part;
}

function pastTheEnd(file: OpenFile, end: Position, startLine: number): TextPart {
  const { size, encoding } = file;
  const lastUnit = file.read(Math.max(0, size - encoding.unitBytes), encoding.unitBytes);
  const isLastLineEmpty = size <= encoding.textStart || lastUnit.equals(encoding.newline);
  const lastLine = isLastLineEmpty ? end.line - 1 : end.line;
  const note = `start_line is past the end. The file ends with line ${lastLine}.`;
  return { size, mimeType: "text/plain", startLine, text: "", note };
}

function readBinary(file: OpenFile, start: Position): BinaryPart {
  const { size, mimeType } = file;
  const { offset } = start;
  const bytes = file.read(offset, BLOB_BYTES);
  const nextCursor = cursorUnlessAtEnd(file, { ...start, line: 0, offset: offset + bytes.length });
  return { size, mimeType, offset, bytes, nextCursor };
}

async function readRange(
  entry: Entry,
  { startLine = 1, maxLines = Infinity, cursor }: Range,
  signal?: AbortSignal,
): Promise<TextPart | BinaryPart> {
  let start = resumeAt(entry, cursor);
  const file = openFile(entry);
  try {
    if (file.isBinary || start.line === 0) {
      return readBinary(file, start);
    }

    if (!cursor) {
      start = await seekLine(
        file,
        { ...start, offset: file.encoding.textStart },
        startLine,
        signal,
      );
      if (startLine > 1 && start.offset >= file.size) {
        return pastTheEnd(file, start, startLine);
      }
    }
    return readText(file, start, maxLines) ?? readBinary(file, start);
  } finally {
    file.close();
  }
}

/** As much of the range as fits in one reply. */
export async function readPart(
  entry: Entry,
  range: Range = {},
  signal?: AbortSignal,
): Promise<TextPart | BinaryPart> {
  const readable = await withDocumentText(entry, signal);
  const part = await readRange(readable, range, signal);
  const { document, stats } = readable;
  if (!document) {
    return part;
  }
  if ("problem" in document) {
    return { ...part, note: `This document cannot be read as text: ${document.problem}.` };
  }
  const note = part.note ?? "The text of a document, without its layout and pictures.";
  return { ...part, size: stats?.size ?? part.size, note };
}
