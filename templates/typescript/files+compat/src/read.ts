// Kept for your files that import it. Import from "./files/index.ts" instead.
import * as files from "./files/index.ts";

export { CHUNK_BYTES, openFile as open } from "./files/open.ts";

type Range = { start_line?: number; max_lines?: number; cursor?: string };
type Part = { size: number; mimeType: string; nextCursor?: string } & (
  | { start_line: number; text: string }
  | { offset: number; bytes: Buffer }
);

export async function readPart(
  entry: files.Entry,
  { start_line, max_lines, cursor }: Range,
  signal: AbortSignal,
): Promise<Part> {
  const range = { startLine: start_line, maxLines: max_lines, cursor };
  const part = await files.readPart(entry, range, signal);
  if (!("text" in part)) {
    return part;
  }
  const { size, mimeType, startLine, text, nextCursor } = part;
  return { size, mimeType, start_line: startLine, text, nextCursor };
}
