// Replaces a host's file while the host, or another run of ours, may be writing it too.
import { randomUUID } from "node:crypto";
import { constants, readFileSync, type Stats } from "node:fs";
import path from "node:path";
import fs from "fs-extra";
import type { Host } from "../../hosts/table.ts";
import { Failure } from "../../system/errors.ts";
import type { HostFile } from "./host-file.ts";

export interface Edit {
  file: HostFile;
  text: string;
  /** The new text has a secret's value, so only its owner may read the file. */
  holdsSecret?: boolean;
}

/** A lock that a killed run left behind counts as free after ten seconds; this waits for fifteen. */
const LOCK_RETRIES = { retries: 300, factor: 1, minTimeout: 50 };

/** Where a chain of links ends, also when nothing is there yet. */
function linkTarget(file: string): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return linkTarget(path.resolve(fs.realpathSync(path.dirname(file)), fs.readlinkSync(file)));
}

/** Replacing a file needs no right to write it, so a read-only one has to be refused here. */
export function refuseReadOnly({ path, bytes }: HostFile): void {
  try {
    if (bytes) fs.accessSync(path, constants.W_OK);
  } catch {
    throw new Failure(
      `${path} is read-only. Make it writable, or add what the config command prints where that file comes from.`,
    );
  }
}

function lockPathOf(file: string, { locksFile }: Host): string {
  const shared = `${file}.lock`;
  // Some sandboxes leave a plain file under the host's name, which nobody can take as a lock.
  const canShare = locksFile && !fs.statSync(shared, { throwIfNoEntry: false })?.isFile();
  return canShare ? shared : `${linkTarget(file)}.create-mcp-server.lock`;
}

export async function whileLocked<Result>(
  file: string,
  host: Host,
  work: () => Promise<Result>,
): Promise<Result> {
  const { default: lockfile } = await import("proper-lockfile");
  // Unless someone else listens, that library makes a file size limit fatal instead of an error.
  if (process.platform !== "win32" && process.listenerCount("SIGXFSZ") < 2) {
    process.on("SIGXFSZ", () => {});
  }

  fs.ensureDirSync(path.dirname(linkTarget(file)));
  const release = await lockfile.lock(file, {
    lockfilePath: lockPathOf(file, host),
    realpath: false,
    retries: LOCK_RETRIES,
  });
  try {
    return await work();
  } finally {
    await release();
  }
}

function statOf(file: string): Stats | undefined {
  return fs.statSync(file, { throwIfNoEntry: false });
}

/** Ends with the quick look, since reading a large file leaves time for another write. */
function stillHolds(file: string, bytes: Buffer | undefined): boolean {
  const before = statOf(file);
  if (!before || !bytes) return !before && !bytes;
  if (!readFileSync(file).equals(bytes)) return false;

  const after = statOf(file);
  return after?.ino === before.ino && after.ctimeMs === before.ctimeMs;
}

/** Not write-file-atomic: on a full disk it takes a short write for a whole one. */
function writeDraft(draft: string, data: string | Buffer, like?: Stats, mode = like?.mode): void {
  fs.writeFileSync(draft, data, { mode, flush: true });
  if (like && process.getuid?.() === 0) fs.chownSync(draft, like.uid, like.gid);
  if (mode) fs.chmodSync(draft, mode);
}

/** Writes nothing, and returns undefined, if the file is no longer as it was read. */
export function writeIfUnchanged(edit: Edit): { backup: string | undefined } | undefined {
  const { file, text, holdsSecret } = edit;
  const target = linkTarget(file.path);
  const original = statOf(target);
  const backup = `${file.path}.create-mcp-server.bak`;
  const draft = `${target}.${randomUUID()}.tmp`;
  const backupDraft = `${backup}.${randomUUID()}.tmp`;
  try {
    // The copy may hold other servers' secrets, so it is no more readable than the original.
    if (file.bytes) writeDraft(backupDraft, file.bytes, original);
    writeDraft(draft, text, original, holdsSecret ? 0o600 : undefined);
    if (!stillHolds(target, file.bytes)) return undefined;

    fs.renameSync(draft, target);
    if (file.bytes) fs.renameSync(backupDraft, backup);
    return { backup: file.bytes && backup };
  } finally {
    fs.removeSync(draft);
    fs.removeSync(backupDraft);
  }
}
