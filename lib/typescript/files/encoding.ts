// A byte order mark names a file's encoding. Without one it is UTF-8; nothing is guessed.

export interface Encoding {
  name: string;
  /** The bytes of one code unit. Characters start only at multiples of it. */
  unitBytes: number;
  /** Where the text starts. UTF-8's own mark is passed on as part of the text. */
  textStart: number;
  newline: Buffer;
  /** Bytes that are not valid become U+FFFD. */
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
  /** Whether a character that began earlier goes on at this index. */
  continuesAt(bytes: Buffer, index: number): boolean;
}

const UTF_8: Encoding = {
  name: "UTF-8",
  unitBytes: 1,
  textStart: 0,
  newline: Buffer.from("\n"),
  decode: (bytes) => bytes.toString(),
  encode: (text) => Buffer.from(text),
  continuesAt: (bytes, index) => ((bytes[index] ?? 0) & 0xc0) === 0x80,
};

function utf16(label: "utf-16le" | "utf-16be"): Encoding {
  const isBigEndian = label === "utf-16be";
  const highByte = isBigEndian ? 0 : 1;

  function encode(text: string): Buffer {
    const bytes = Buffer.from(text, "utf16le");
    return isBigEndian ? bytes.swap16() : bytes;
  }

  return {
    name: "UTF-16",
    unitBytes: 2,
    textStart: 2,
    newline: encode("\n"),
    decode: (bytes) => new TextDecoder(label, { ignoreBOM: true }).decode(bytes),
    encode,
    continuesAt: (bytes, index) => ((bytes[index + highByte] ?? 0) & 0xfc) === 0xdc,
  };
}

const BY_MARK: Record<string, Encoding> = { fffe: utf16("utf-16le"), feff: utf16("utf-16be") };

export function encodingOf(firstBytes: Buffer): Encoding {
  return BY_MARK[firstBytes.toString("hex", 0, 2)] ?? UTF_8;
}

export function isValidText(bytes: Buffer, encoding: Encoding): boolean {
  return encoding.encode(encoding.decode(bytes)).equals(bytes);
}

/** Like `indexOf`, but a match in the middle of a code unit does not count. */
export function findEncoded(
  bytes: Buffer,
  wanted: Buffer,
  from: number,
  encoding: Encoding,
): number {
  let index = bytes.indexOf(wanted, from);
  while (index !== -1 && index % encoding.unitBytes !== 0) {
    index = bytes.indexOf(wanted, index + 1);
  }
  return index;
}

/** Each line with its ending. The last may have none. */
export function* splitLines(bytes: Buffer, encoding: Encoding): Generator<Buffer> {
  let start = 0;
  while (start < bytes.length) {
    const newline = findEncoded(bytes, encoding.newline, start, encoding);
    const end = newline === -1 ? bytes.length : newline + encoding.newline.length;
    yield bytes.subarray(start, end);
    start = end;
  }
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let index = text.indexOf("\n"); index !== -1; index = text.indexOf("\n", index + 1)) {
    count++;
  }
  return count;
}
