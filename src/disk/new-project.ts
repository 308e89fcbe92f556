// Writes a new project: staged beside its place, then moved in whole.
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import fs from "fs-extra";
import { Cancelled, UsageError } from "../errors.ts";
import type { FileSet } from "../render/render.ts";

/** A folder that holds only these counts as empty. */
const INCIDENTAL = [".git", ".DS_Store", "Thumbs.db", "desktop.ini"];

const exists = (file: string): boolean =>
  fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;

/** Why a project cannot go into `dir`, if it cannot. */
export function obstacleAt(dir: string, force = false): string | undefined {
  let nearest = dir;
  while (!fs.existsSync(nearest) && nearest !== path.dirname(nearest))
    nearest = path.dirname(nearest);
  if (!fs.statSync(nearest).isDirectory()) return `${nearest} is a file. Choose another folder.`;
  if (nearest !== dir || force) return;
  const [first] = fs.readdirSync(dir).filter((entry) => !INCIDENTAL.includes(entry));
  if (first === undefined) return;
  return `${dir} is not empty (it holds ${first}). Choose another folder, or add --force to write beside what is there.`;
}

/** A free name beside `file` for the user's own version of it. */
export function keptName(file: string): string {
  for (let count = 1; ; count++) {
    const name = `${file}.orig${count > 1 ? count : ""}`;
    if (!exists(name)) return name;
  }
}

/** Moves each staged file into an existing folder, and everything back if one cannot be moved. */
function moveInto(dir: string, stage: string, files: FileSet): string[] {
  const undo: (() => void)[] = [];
  const kept: string[] = [];
  const move = (from: string, to: string): void => {
    fs.renameSync(from, to);
    undo.push(() => fs.renameSync(to, from));
  };
  try {
    for (const file of files.keys()) {
      const target = path.join(dir, file);
      const made = fs.mkdirSync(path.dirname(target), { recursive: true });
      if (made) undo.push(() => fs.removeSync(made));
      if (exists(target)) {
        const name = keptName(target);
        move(target, name);
        kept.push(path.relative(dir, name));
      }
      move(path.join(stage, file), target);
    }
    return kept;
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw error;
  }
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
  const isNew = !fs.existsSync(dir);
  const home = isNew ? path.dirname(dir) : dir;
  fs.ensureDirSync(home);
  const holder = fs.mkdtempSync(path.join(home, ".create-mcp-server-"));
  // A folder of its own, because mkdtemp's is private to the user whatever the umask says.
  const stage = path.join(holder, "project");
  try {
    for (const [file, text] of files) fs.outputFileSync(path.join(stage, file), text);
    // Two turns, so that a Ctrl-C pressed while writing has been delivered.
    await nextTurn();
    await nextTurn();
    if (signal.aborted) throw new Cancelled();
    if (!isNew) return moveInto(dir, stage, files);
    fs.renameSync(stage, dir);
    return [];
  } finally {
    fs.removeSync(holder);
  }
}
