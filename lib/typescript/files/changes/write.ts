// Writes a file whole or not at all. Like every change here it is synchronous, so that no other
// call can come between checking a path and using it.
import type { Stats } from "node:fs";
import { dirname, join } from "node:path";
import { checkMayWrite, currentCall, Refusal } from "../../mcp/index.ts";
import { fs } from "../../mcp/project.ts";
import { isDocument } from "../document-text.ts";
import { DRAFT_PREFIX } from "../hidden.ts";
import { type Entry, refuseDiskErrors, versionOf } from "../root.ts";

/** The path to show in a question. If the file changes before the answer, the person is asked again. */
export function pathToConfirm({ path, stats }: Entry): string {
  currentCall()?.relyOn(versionOf(stats));
  return path;
}

function copyOwnerAndMode(draft: string, stats: Stats): void {
  try {
    fs.chownSync(draft, stats.uid, stats.gid);
  } catch {
    // Only a privileged user may give a file to another.
  }
  fs.chmodSync(draft, stats.mode);
}

/** Writes beside the file and renames, so that a reader or a crash finds the old or the new. */
export function writeAtomically(file: Entry, content: Buffer): void {
  const { path, target, stats } = file;
  checkMayWrite();
  // A model that has read a document as text may take it for a text file.
  if (stats && isDocument(file) && !/^(%PDF-|PK)/.test(content.toString("latin1", 0, 5))) {
    throw new Refusal(`${path} is a document, which plain text would destroy.`);
  }
  const draft = join(dirname(target), DRAFT_PREFIX + crypto.randomUUID());

  refuseDiskErrors(path, () => {
    if (stats) {
      // A rename would replace even a file that is marked read-only.
      fs.accessSync(target, fs.constants.W_OK);
    }
    fs.mkdirSync(dirname(target), { recursive: true });

    try {
      fs.writeFileSync(draft, content, { flag: "wx", mode: stats ? 0o600 : 0o666, flush: true });
      if (stats) {
        copyOwnerAndMode(draft, stats);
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
