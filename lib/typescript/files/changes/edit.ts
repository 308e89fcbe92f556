// Replaces one passage. It works on bytes, so that the rest stays as it is in any encoding.
import { Refusal } from "../../mcp/index.ts";
import { countNewlines, type Encoding, findEncoded, isValidText } from "../encoding.ts";
import { openFile } from "../open.ts";
import type { Entry } from "../root.ts";
import { writeAtomically } from "./write.ts";

/** An edit holds the file in memory. */
const EDIT_BYTES = 32 * 1024 * 1024;

export interface Edit {
  /** Of the whole file, afterwards. */
  size: number;
  /** Where the passage starts. */
  line: number;
}

function readWhole(entry: Entry): { content: Buffer; encoding: Encoding } {
  const file = openFile(entry);
  try {
    if (file.size > EDIT_BYTES) {
      throw new Refusal(`${entry.path} is too large to edit: the limit is ${EDIT_BYTES} bytes.`);
    }
    return { content: file.read(0, file.size), encoding: file.encoding };
  } finally {
    file.close();
  }
}

export function replacePassage(file: Entry, oldText: string, newText: string): Edit {
  const { path } = file;
  const { content, encoding } = readWhole(file);
  const text = encoding.decode(content);
  if (text.includes("\0")) {
    throw new Refusal(`${path} is binary, and cannot be edited.`);
  }
  if (/\P{ASCII}/u.test(oldText + newText) && !isValidText(content, encoding)) {
    throw new Refusal(`${path} is not ${encoding.name}, so old_text and new_text must be ASCII.`);
  }

  // Models write LF. In a file that has only CRLF, they mean that.
  const hasOnlyCrlf = text.includes("\n") && !/(?<!\r)\n/.test(text);
  const encode = (part: string) =>
    encoding.encode(hasOnlyCrlf ? part.replace(/\r?\n/g, "\r\n") : part);
  const lineAt = (offset: number) =>
    countNewlines(encoding.decode(content.subarray(0, offset))) + 1;

  const passage = encode(oldText);
  const start = findEncoded(content, passage, encoding.textStart, encoding);
  if (start === -1) {
    throw new Refusal(`old_text is not in ${path}. Copy it from ${file.root.toolPrefix}_read.`);
  }
  const secondStart = findEncoded(content, passage, start + 1, encoding);
  if (secondStart !== -1) {
    const lines = `lines ${lineAt(start)} and ${lineAt(secondStart)}`;
    throw new Refusal(`old_text occurs more than once in ${path}, on ${lines}. Quote more of it.`);
  }

  const before = content.subarray(0, start);
  const after = content.subarray(start + passage.length);
  const edited = Buffer.concat([before, encode(newText), after]);
  writeAtomically(file, edited);
  return { size: edited.length, line: lineAt(start) };
}
