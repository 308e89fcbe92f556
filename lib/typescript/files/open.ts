// Opens a file, and tells from its first bytes what it holds.
import { isUtf8 } from "node:buffer";
import { Refusal } from "../mcp/index.ts";
import { fs } from "../mcp/project.ts";
import { type Encoding, encodingOf } from "./encoding.ts";
import { type Entry, refuseDiskErrors } from "./root.ts";

/** How much of a long file is in memory at a time. */
export const CHUNK_BYTES = 64 * 1024;
const HEAD_BYTES = 8000;

/** By the first bytes in hex, because a model's API rejects an image that is not what it claims. */
const SIGNATURES = [
  { mimeType: "image/png", start: /^89504e47/ },
  { mimeType: "image/jpeg", start: /^ffd8ff/ },
  { mimeType: "image/gif", start: /^474946383[79]61/ },
  { mimeType: "image/webp", start: /^52494646.{8}57454250/ },
  { mimeType: "application/pdf", start: /^255044462d/ },
];

export interface OpenFile {
  size: number;
  isBinary: boolean;
  /** A PDF is not, even if all of its bytes are text. */
  isSearchable: boolean;
  /** What it is, taken as binary data. */
  mimeType: string;
  /** What it is in, taken as text. */
  encoding: Encoding;
  read(offset: number, length: number): Buffer;
  close(): void;
}

function inspect(head: Buffer): Omit<OpenFile, "size" | "read" | "close"> {
  const hex = head.toString("hex", 0, 12);
  const signature = SIGNATURES.find(({ start }) => start.test(hex));
  const encoding = encodingOf(head);
  // No text has a NUL, but one may well start with "GIF89a".
  const isBinary = encoding.decode(head).includes("\0") || (Boolean(signature) && !isUtf8(head));
  const mimeType = signature?.mimeType ?? "application/octet-stream";
  const isSearchable = !isBinary && mimeType !== "application/pdf";
  return { isBinary, isSearchable, encoding, mimeType };
}

function openText(text: string): OpenFile {
  const bytes = Buffer.from(text);
  const read = (offset: number, length: number) => bytes.subarray(offset, offset + length);
  return { size: bytes.length, ...inspect(Buffer.alloc(0)), read, close() {} };
}

export function openFile({ path, target, document }: Entry): OpenFile {
  if (document && "text" in document) {
    return openText(document.text);
  }

  const descriptor = refuseDiskErrors(path, () => {
    // Since the file was found, a link may have come into its way, or a pipe taken its place.
    if (fs.realpathSync.native(target) !== target) {
      throw new Refusal(`${path} has been moved.`);
    }
    return fs.openSync(target, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  });

  function read(offset: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    const count = refuseDiskErrors(path, () => fs.readSync(descriptor, buffer, 0, length, offset));
    return buffer.subarray(0, count);
  }

  function close(): void {
    fs.closeSync(descriptor);
  }

  try {
    const file = {
      size: fs.fstatSync(descriptor).size,
      ...inspect(read(0, HEAD_BYTES)),
      read,
      close,
    };
    return document ? { ...file, isBinary: true, isSearchable: false } : file;
  } catch (error) {
    close();
    throw error;
  }
}
