// Finds the lines of a file that hold a text, one chunk at a time.
import { pageAt } from "./document-text.ts";
import { countNewlines, splitLines } from "./encoding.ts";
import { CHUNK_BYTES, type OpenFile, openFile } from "./open.ts";
import type { Position, Step } from "./paging.ts";
import { foldCase } from "./patterns.ts";
import { type Entry, unlessRefused } from "./root.ts";

/** The pieces of a very long line overlap by the longest text that can be searched for. */
const OVERLAP_BYTES = 4000;
const EXCERPT_LENGTH = 200;
/** How much of an excerpt comes before the match. */
const EXCERPT_LEAD = 60;

export interface Match {
  path: string;
  line?: number;
  /** In a document: the page, slide or sheet. */
  page?: number;
  text?: string;
}

/** Whole lines, or a piece of one that is longer than a chunk. */
interface Chunk {
  position: Position;
  bytes: Buffer;
  text: string;
}

/** Leaves off a last line that goes on in the next chunk, unless it is the only one. */
function lengthOfWholeLines(bytes: Buffer, { encoding }: OpenFile): number {
  const { newline, unitBytes } = encoding;
  let index = bytes.lastIndexOf(newline);
  while (index > 0 && index % unitBytes !== 0) {
    index = bytes.lastIndexOf(newline, index - 1);
  }
  return index === -1 ? bytes.length : index + newline.length;
}

function* chunksOf(file: OpenFile, start: Position): Generator<Chunk> {
  let line = start.line;
  let offset = Math.max(start.offset, file.encoding.textStart);

  while (true) {
    const ahead = file.read(offset, CHUNK_BYTES);
    const isLast = ahead.length < CHUNK_BYTES;
    const bytes = isLast ? ahead : ahead.subarray(0, lengthOfWholeLines(ahead, file));
    const text = file.encoding.decode(bytes);
    yield { position: { ...start, line, offset }, bytes, text };
    if (isLast) {
      return;
    }

    line += countNewlines(text);
    offset += text.endsWith("\n") ? bytes.length : bytes.length - OVERLAP_BYTES;
  }
}

/** The part of a line around the wanted text, if it has that. */
function excerptOf(line: string, wanted: string): string | undefined {
  const bare = line.replace(/^\uFEFF|\r?\n$/g, "");
  const folded = foldCase(bare);
  const index = folded.indexOf(wanted);
  if (index === -1) {
    return undefined;
  }

  const characters = [...bare];
  const matchStart = [...folded.slice(0, index)].length;
  const latestStart = characters.length - EXCERPT_LENGTH;
  const start = Math.max(0, Math.min(matchStart - EXCERPT_LEAD, latestStart));
  return characters.slice(start, start + EXCERPT_LENGTH).join("");
}

function* searchText(
  file: OpenFile,
  { path, document }: Entry,
  wanted: string,
  start: Position,
): Generator<Step<Match>> {
  const documentLines = document && "text" in document ? document.text.split("\n") : [];
  let lastMatchedLine = 0;

  for (const chunk of chunksOf(file, start)) {
    yield { position: chunk.position };
    if (!foldCase(chunk.text).includes(wanted)) {
      continue;
    }

    let { line, offset } = chunk.position;
    for (const bytes of splitLines(chunk.bytes, file.encoding)) {
      const text = excerptOf(file.encoding.decode(bytes), wanted);
      if (text && line !== lastMatchedLine) {
        const page = pageAt(documentLines, line);
        yield { position: { ...start, line, offset }, item: { path, line, page, text } };
        lastMatchedLine = line;
      }
      line++;
      offset += bytes.length;
    }
  }
}

/** Each line that holds the text, in any case. A binary or unreadable file has none. */
export function* matchingLines(
  entry: Entry,
  text: string,
  start: Position,
): Generator<Step<Match>> {
  const file = unlessRefused(() => openFile(entry));
  try {
    if (file?.isSearchable) {
      yield* searchText(file, entry, foldCase(text), start);
    } else {
      yield { position: start, isUnsearched: true };
    }
  } finally {
    file?.close();
  }
}
