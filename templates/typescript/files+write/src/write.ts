// Changes to files. Each happens whole or not at all.
import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { Refusal } from "./mcp/types.ts";
import { fold } from "./patterns.ts";
import { attempt, type Entry, unlessRefused, versionOf } from "./root.ts";

/** An edit holds the file in memory. */
const EDIT_BYTES = 32 * 1024 * 1024;

/** Writes beside the file and renames, so that a reader or a crash finds the old or the new. */
export function writeAtomically({ path, target, stats }: Entry, content: Buffer): void {
  const draft = join(dirname(target), `.mcp-tmp-${randomUUID()}`);
  attempt(path, () => {
    // A rename would replace even a file that is marked read-only.
    if (stats) fs.accessSync(target, fs.constants.W_OK);
    fs.mkdirSync(dirname(target), { recursive: true });
    try {
      fs.writeFileSync(draft, content, { flag: "wx", mode: stats && 0o600, flush: true });
      if (stats) {
        // Only a privileged user may give a file to another.
        unlessRefused(() => attempt(path, () => fs.chownSync(draft, stats.uid, stats.gid)));
        fs.chmodSync(draft, stats.mode);
      }
      if (versionOf(fs.lstatSync(target, { throwIfNoEntry: false })) !== versionOf(stats)) {
        throw new Refusal(`Another program has changed ${path}. Read it and try again.`);
      }
      fs.renameSync(draft, target);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  });
}

function lineAt(content: Buffer, offset: number): number {
  return content.subarray(0, offset).reduce((line, byte) => (byte === 10 ? line + 1 : line), 1);
}

/** Works on bytes, so that the rest of the file stays as it is in any encoding. */
export function replacePassage(
  file: Required<Entry>,
  oldText: string,
  newText: string,
): { size: number; line: number } {
  const { path, target, stats } = file;
  if (stats.size > EDIT_BYTES) {
    throw new Refusal(`${path} is too large to edit: the limit is ${EDIT_BYTES} bytes.`);
  }
  const content = attempt(path, () => fs.readFileSync(target));
  if (content.includes(0)) throw new Refusal(`${path} is binary or UTF-16, and cannot be edited.`);
  if (!isUtf8(content) && /\P{ASCII}/u.test(oldText + newText)) {
    throw new Refusal(`${path} is not UTF-8, so old_text and new_text must be ASCII.`);
  }
  // Models write LF. In a file that has only CRLF, they mean that.
  const isCrlf =
    content.includes(10) && content.every((byte, at) => byte !== 10 || content[at - 1] === 13);
  const encode = (text: string) => Buffer.from(isCrlf ? text.replace(/\r?\n/g, "\r\n") : text);

  const passage = encode(oldText);
  const start = content.indexOf(passage);
  if (start === -1) throw new Refusal(`old_text is not in ${path}. Copy it from files_read.`);
  const line = lineAt(content, start);
  const again = content.indexOf(passage, start + 1);
  if (again !== -1) {
    const lines = `lines ${line} and ${lineAt(content, again)}`;
    throw new Refusal(`old_text occurs more than once in ${path}, on ${lines}. Quote more of it.`);
  }
  const after = content.subarray(start + passage.length);
  const edited = Buffer.concat([content.subarray(0, start), encode(newText), after]);
  writeAtomically(file, edited);
  return { size: edited.length, line };
}

/** A link is moved itself, not what it points to. */
export function move(from: Entry, to: Entry): void {
  const inodeOf = ({ path, location }: Entry) =>
    attempt(path, () => fs.lstatSync(location, { bigint: true }).ino);
  // Where case is ignored, a file's new spelling seems to be taken, by the file itself.
  const isRespelling = to.path !== from.path && fold(to.path) === fold(from.path);
  if (to.stats && !(isRespelling && inodeOf(to) === inodeOf(from))) {
    throw new Refusal(`${to.path} exists. Choose a free path.`);
  }
  if (from.path === "." || to.location.startsWith(from.location + sep)) {
    throw new Refusal(`${from.path} cannot be moved into itself.`);
  }
  if (from.target !== from.location && dirname(to.location) !== dirname(from.location)) {
    throw new Refusal(`${from.path} is a link, which might break in another folder.`);
  }
  attempt(to.path, () => fs.mkdirSync(dirname(to.location), { recursive: true }));
  attempt(from.path, () => fs.renameSync(from.location, to.location));
}
