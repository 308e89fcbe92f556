// A file's text, a piece at a time.
import { createReadStream, statSync } from "node:fs";
import { UsageError } from "../../../system/errors.ts";

export interface Piece {
  text: string;
  /** How much of the file has been read, from 0 to 1. */
  share: number;
}

const PIECE_BYTES = 128 * 1024;
const START_LENGTH = 1024 * 1024;
const BYTE_ORDER_MARKS = { efbbbf: "UTF-8", fffe: "utf-16le", feff: "utf-16be" };

/** A row is in memory whole, and one whose quote is never closed runs to the end of its file. */
export const MAX_ROW_MEBIBYTES = 32;

export class WrongEncoding extends UsageError {}

function markedEncoding(bytes: Buffer): string | undefined {
  const start = bytes.toString("hex", 0, 3);
  return Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark))?.[1];
}

export async function* readText(file: string, given: string | undefined): AsyncGenerator<Piece> {
  const { size } = statSync(file);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let bytesRead = 0;

  function decode(bytes?: Buffer): Piece {
    try {
      const text = decoder?.decode(bytes, { stream: bytes !== undefined }) ?? "";
      return { text, share: bytesRead / (size || 1) };
    } catch {
      throw new WrongEncoding(
        `${file}: the file is not ${decoder?.encoding.toUpperCase()}. Save it as UTF-8, or name the encoding that it was saved in with --encoding.`,
      );
    }
  }

  for await (const bytes of createReadStream(file, { highWaterMark: PIECE_BYTES })) {
    decoder ??= new TextDecoder(markedEncoding(bytes) ?? given, { fatal: true });
    bytesRead += bytes.length;
    yield decode(bytes);
  }
  yield decode();
}

/** Enough of the text to hold its header. */
export async function readStart(file: string, encoding: string | undefined): Promise<string> {
  let start = "";
  for await (const { text } of readText(file, encoding)) {
    start += text;
    if (start.length > START_LENGTH) break;
  }
  return start;
}
