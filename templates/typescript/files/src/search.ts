// The lines of a file that hold a text, found one chunk at a time.

import type { Position, Step } from "./paging.ts";
import { fold } from "./patterns.ts";
import { CHUNK_BYTES, open } from "./read.ts";
import { type Entry, unlessRefused } from "./root.ts";

/** The pieces of a very long line overlap by the longest text that can be searched for. */
const OVERLAP_BYTES = 4000;
const EXCERPT_LENGTH = 200;
const EXCERPT_LEAD = 60;

type Match = { path: string; line: number; text: string };

function excerptOf(line: string, wanted: string): string | undefined {
  const folded = fold(line);
  const index = folded.indexOf(wanted);
  if (index === -1) return;
  const characters = [...line.replace(/\r?\n$/, "")];
  const lead = [...folded.slice(0, index)].length - EXCERPT_LEAD;
  const start = Math.max(0, Math.min(lead, characters.length - EXCERPT_LENGTH));
  return characters.slice(start, start + EXCERPT_LENGTH).join("");
}

export function* matchesIn(entry: Entry, text: string, from: Position): Generator<Step<Match>> {
  const { path, names } = entry;
  const wanted = fold(text);
  let { line, offset } = from;
  let lastMatch = 0;
  const file = unlessRefused(() => open(entry));
  try {
    if (!file || file.isBinary) return;
    while (offset < file.size) {
      const chunk = file.read(offset, CHUNK_BYTES);
      if (chunk.length === 0) return;
      const mayMatch = fold(chunk.toString()).includes(wanted);
      const isLast = chunk.length < CHUNK_BYTES;
      const wholeLines = isLast ? chunk.length : chunk.lastIndexOf(10) + 1;
      let start = 0;
      do {
        const end = chunk.indexOf(10, start) + 1 || chunk.length;
        const excerpt =
          mayMatch && line !== lastMatch && excerptOf(chunk.toString("utf8", start, end), wanted);
        if (excerpt) {
          const at = { names, line, offset: offset + start };
          yield [at, { path, line, text: excerpt }];
          lastMatch = line;
        }
        if (wholeLines > 0) line++;
        start = end;
      } while (start < wholeLines);
      offset += wholeLines || CHUNK_BYTES - OVERLAP_BYTES;
      if (!isLast) yield [{ names, line, offset }];
    }
  } finally {
    file?.close();
  }
}
