// Changes a folder completely or not at all.
//
// New files are staged in a folder of the run's own. Once its journal is there, the change counts
// as made: an error undoes it, and after a crash the next run carries it out to the end.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fs from "fs-extra";
import * as z from "zod/mini";
import { Failure } from "../errors.ts";
import { exists, hashOf, isProjectPath, keptName, refuseLinksOut, STAGE, textAt } from "./files.ts";

export interface Change {
  /** Relative, with forward slashes. */
  file: string;
  /** Absent to remove the file. */
  text?: string | Buffer | undefined;
  /** The hash of the content that may be lost. Anything else is kept beside the file. */
  replaces?: string | undefined;
}

/** Returns the names under which the user's own files were kept. */
export type Apply = (changes: Change[]) => string[];

const JOURNAL = "journal.json";
/** A run holds a folder for a moment, so after this long its process id is another program's. */
const ABANDONED_MS = 60_000;
const PATIENCE_MS = 10_000;

const journalSchema = z.array(
  z.object({
    file: z.string().check(z.refine(isProjectPath)),
    writes: z.boolean(),
    replaces: z.optional(z.string()),
  }),
);
type Journal = z.infer<typeof journalSchema>;

/** Safe to repeat from any point: a staged file that is gone is in its place. */
function carryOut(dir: string, stage: string, journal: Journal, undo: (() => void)[]): string[] {
  const kept: string[] = [];
  const move = (from: string, to: string): void => {
    fs.renameSync(from, to);
    undo.push(() => fs.renameSync(to, from));
  };
  for (const [index, { file, writes, replaces }] of journal.entries()) {
    const [target, staged] = [path.join(dir, file), path.join(stage, `new-${index}`)];
    if (writes && !exists(staged)) continue;
    refuseLinksOut(dir, file);
    if (exists(target)) {
      const text = textAt(target);
      const isOurs = text !== undefined && hashOf(text) === replaces;
      const aside = isOurs ? path.join(stage, `old-${index}`) : keptName(target);
      move(target, aside);
      if (!isOurs) kept.push(file + aside.slice(target.length));
    }
    if (!writes) continue;
    const made = fs.mkdirSync(path.dirname(target), { recursive: true });
    if (made) undo.push(() => removeEmptyFolders(dir, file));
    move(staged, target);
  }
  for (const { file, writes } of journal) if (!writes) removeEmptyFolders(dir, file);
  return kept;
}

function removeEmptyFolders(dir: string, file: string): void {
  const folder = path.posix.dirname(file);
  if (folder === ".") return;
  try {
    fs.rmdirSync(path.join(dir, folder));
  } catch {
    return; // It holds something.
  }
  removeEmptyFolders(dir, folder);
}

/** The journal goes first: without its staged files it would describe another change. */
function discard(stage: string): void {
  fs.removeSync(path.join(stage, JOURNAL));
  fs.removeSync(stage);
}

function apply(dir: string, stage: string, changes: Change[]): string[] {
  for (const [index, { file, text }] of changes.entries()) {
    if (text === undefined) continue;
    const [target, staged] = [path.join(dir, file), path.join(stage, `new-${index}`)];
    fs.writeFileSync(staged, text);
    if (textAt(target) !== undefined) fs.chmodSync(staged, fs.statSync(target).mode);
  }
  const journal = changes.map(({ text, ...rest }) => ({ ...rest, writes: text !== undefined }));
  const journalFile = path.join(stage, JOURNAL);
  fs.writeJsonSync(`${journalFile}.new`, journal);
  fs.renameSync(`${journalFile}.new`, journalFile);

  const undo: (() => void)[] = [];
  try {
    const kept = carryOut(dir, stage, journal, undo);
    fs.removeSync(journalFile);
    return kept;
  } catch (error) {
    for (const step of undo.reverse()) step();
    fs.removeSync(journalFile);
    throw error;
  }
}

/** Returns what the user should know of it. */
function recover(dir: string, stage: string): string[] {
  const journalFile = path.join(stage, JOURNAL);
  if (!exists(journalFile)) {
    discard(stage);
    return [];
  }
  const journal = journalSchema.safeParse(fs.readJsonSync(journalFile, { throws: false })).data;
  if (!journal) throw new Failure(`${journalFile} is damaged. Check the project, and remove it.`);
  const kept = carryOut(dir, stage, journal, []);
  discard(stage);
  return [
    "Completed a run that was interrupted.",
    ...kept.map((file) => `Your version is kept as ${file}`),
  ];
}

function isInUse(stage: string): boolean {
  const stats = fs.statSync(stage, { throwIfNoEntry: false });
  if (!stats || Date.now() - stats.mtimeMs > ABANDONED_MS) return false;
  try {
    return process.kill(Number(STAGE.exec(path.basename(stage))?.[1]), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function stagesIn(dir: string): string[] {
  const names = fs.existsSync(dir) && fs.statSync(dir).isDirectory() ? fs.readdirSync(dir) : [];
  return names.filter((name) => STAGE.test(name)).map((name) => path.join(dir, name));
}

/** Whether a change to `dir` has begun and not ended. */
export function isHalfChanged(dir: string): boolean {
  return stagesIn(dir).some((stage) => exists(path.join(stage, JOURNAL)));
}

/** Runs `work` while no other run changes `dir`, after completing one that was interrupted. */
export async function exclusively<Result>(
  dir: string,
  work: (apply: Apply, recovered: string[]) => Result | Promise<Result>,
): Promise<Result> {
  const stage = path.join(dir, `.create-mcp-server-${process.pid}`);
  const others = (): string[] => stagesIn(dir).filter((other) => other !== stage);
  const recovered = recover(dir, stage);
  const deadline = Date.now() + PATIENCE_MS;
  // Each run shows itself before it looks for others, so two never both go ahead.
  for (fs.mkdirSync(stage); others().some(isInUse); fs.mkdirSync(stage)) {
    fs.removeSync(stage);
    if (Date.now() > deadline) throw new Failure(`Another run is changing ${dir}. Try again.`);
    await sleep(Math.random() * 200);
  }
  try {
    for (const other of others()) if (!isInUse(other)) recovered.push(...recover(dir, other));
    return await work((changes) => apply(dir, stage, changes), recovered);
  } finally {
    // A journal that is still there could not be undone, and is the next run's to complete.
    if (!exists(path.join(stage, JOURNAL))) discard(stage);
  }
}
