// Writes a new project: staged beside its place, then moved in whole.
// It uses node:fs, since loading fs-extra would take longer than all the writing.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Cancelled, UsageError } from "../errors.ts";
import type { FileSet } from "./files.ts";
import { hashOf, STAGE } from "./files.ts";

/** A folder that holds only these counts as empty. */
const INCIDENTAL = [".git", ".DS_Store", "Thumbs.db", "desktop.ini"];

/** Why a project cannot go into `dir`, if it cannot. */
export function obstacleAt(dir: string, force = false): string | undefined {
  let nearest = dir;
  while (!existsSync(nearest) && nearest !== path.dirname(nearest)) nearest = path.dirname(nearest);
  if (!statSync(nearest).isDirectory()) return `${nearest} is a file. Choose another folder.`;
  if (nearest !== dir || force) return;
  const [first] = readdirSync(dir).filter(
    (entry) => !INCIDENTAL.includes(entry) && !STAGE.test(entry),
  );
  if (first === undefined) return;
  return `${dir} is not empty (it holds ${first}). Choose another folder, or add --force to write beside what is there.`;
}

/** Returns the names under which the files that it replaced were kept. */
export async function writeNewProject(
  dir: string,
  files: FileSet,
  force: boolean,
  signal: AbortSignal,
): Promise<string[]> {
  const obstacle = obstacleAt(dir, force);
  if (obstacle) throw new UsageError(obstacle);
  if (existsSync(dir)) {
    const { exclusively } = await import("./changes.ts");
    await stopIfInterrupted(signal);
    const changes = [...files].map(([file, text]) => ({ file, text, replaces: hashOf(text) }));
    return exclusively(dir, (apply) => apply(changes));
  }
  mkdirSync(path.dirname(dir), { recursive: true });
  const holder = mkdtempSync(path.join(path.dirname(dir), ".create-mcp-server-new-"));
  // A folder of its own, because mkdtemp's is private to the user whatever the umask says.
  const stage = path.join(holder, "project");
  try {
    for (const folder of new Set([...files.keys()].map(path.posix.dirname))) {
      mkdirSync(path.join(stage, folder), { recursive: true });
    }
    for (const [file, text] of files) writeFileSync(path.join(stage, file), text);
    await stopIfInterrupted(signal);
    renameSync(stage, dir);
    return [];
  } finally {
    rmSync(holder, { recursive: true, force: true });
  }
}

async function stopIfInterrupted(signal: AbortSignal): Promise<void> {
  // Two turns, so that a Ctrl-C pressed while working has been delivered.
  await nextTurn();
  await nextTurn();
  if (signal.aborted) throw new Cancelled();
}
