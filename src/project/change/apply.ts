// What update, graduate and add have in common: decide, write, make it start, report.
import { existsSync } from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Command } from "commander";
import { parse } from "jsonc-parser";
import { SETTINGS_FILE } from "../../settings/files.ts";
import type { Settings } from "../../settings/schema.ts";
import { publicPlan } from "../../sources/plan/describe.ts";
import { type Change, exclusively } from "../../system/disk/changes.ts";
import {
  exists,
  hashOf,
  plainText,
  refuseLinksOut,
  savedLike,
  textAt,
} from "../../system/disk/files.ts";
import { Failure, UsageError } from "../../system/errors.ts";
import { whyUntestable } from "../languages/project.ts";
import { requireProject } from "../load.ts";
import { LOCK_FILE, lockText } from "../lock.ts";
import { type Lock, lockSchema } from "../lock-schema.ts";
import { libraryFolderOf } from "../render/library.ts";
import { markerOf, runSteps, stepsAfter } from "./install-or-build.ts";
import { editedJson } from "./manifest.ts";
import type { ChangeFlags, ProjectChange } from "./project-change.ts";

export function addChangeOptions(command: Command): Command {
  return command
    .option("--install", "install dependencies; default: if the server now needs that")
    .option("--no-install")
    .option("--check", "run the project's tests afterwards")
    .option("--no-check")
    .option("-y, --yes", "ask nothing")
    .option("--dry-run", "print what would change; write nothing")
    .option("--json", "print one JSON object; ask nothing")
    .option("--force", "settle conflicts; your version of a file is kept as <name>.orig");
}

/** The change, if any, that makes one of the generator's own files hold `text`. */
export function rewrite(dir: string, file: string, text: string | undefined): Change[] {
  const old = textAt(path.join(dir, file));
  if (old === undefined) return text === undefined ? [] : [{ file, text }];
  if (text !== undefined && hashOf(text) === hashOf(old)) return [];
  return [{ file, text: text && savedLike(old, text), replaces: hashOf(old) }];
}

/** A lock that would differ only in the order of its keys is left as it is. */
export function rewriteLock(dir: string, lock: Lock): Change[] {
  const text = lockText(lockSchema.parse(lock, { jitless: true }));
  const old = textAt(path.join(dir, LOCK_FILE));
  const isSame = old !== undefined && isDeepStrictEqual(parse(plainText(old)), parse(text));
  return isSame ? [] : rewrite(dir, LOCK_FILE, text);
}

/** Changes only the keys that differ, so that the owner's comments and layout stay. */
export function rewriteSettings(dir: string, settings: Settings): Change[] {
  const old = plainText(textAt(path.join(dir, SETTINGS_FILE)) ?? "");
  // Without undefined values, which JSON does not have.
  const stored = JSON.parse(JSON.stringify(settings));
  return rewrite(dir, SETTINGS_FILE, editedJson(old, stored));
}

function refuseObstacles({ project, changes, conflicts }: ProjectChange, force?: boolean): void {
  if (conflicts.length > 0 && !force) {
    throw new Failure(
      `${conflicts.join("\n")}\nNothing was written. With --force, the new version takes the place of each file above and yours is kept beside it as <name>.orig.`,
    );
  }
  for (const { file } of changes) {
    refuseLinksOut(project.dir, file);
    const target = path.join(project.dir, file);
    if (existsSync(target) && textAt(target) === undefined)
      throw new Failure(`${target} must be a file. Move it away; nothing was written.`);
  }
}

function describeChanges(dir: string, { changes, settings }: ProjectChange): string[] {
  const library = libraryFolderOf(settings);
  const isConflict = ({ file, replaces }: Change): boolean =>
    !replaces && exists(path.join(dir, file));
  const inLibrary = changes.filter((each) => each.file.startsWith(library) && !isConflict(each));
  const lines = changes
    .filter((each) => each.file !== LOCK_FILE && !inLibrary.includes(each))
    .map((each) => {
      const verb =
        each.text === undefined ? "remove" : exists(path.join(dir, each.file)) ? "change" : "add";
      return `  ${verb.padEnd(6)}  ${each.file}${isConflict(each) ? " (yours is kept beside it)" : ""}`;
    });
  const count = inLibrary.length === 1 ? "1 file" : `${inLibrary.length} files`;
  return inLibrary.length > 0 ? [...lines, `  update  ${library} (the library, ${count})`] : lines;
}

/** `decide` reads the project, and runs while no other run can change it. */
export async function changeProject(
  folder: string,
  flags: ChangeFlags,
  decide: (dir: string) => Promise<ProjectChange> | ProjectChange,
): Promise<void> {
  const dir = path.resolve(folder);
  const say = flags.json ? console.error : console.log;
  requireProject(dir);

  const prepare = async () => {
    const change = await decide(dir);
    refuseObstacles(change, flags.force);
    const steps = stepsAfter(change, flags);
    const untestable = flags.check && whyUntestable(change.settings, steps.willStart);
    if (untestable) throw new UsageError(`--check: ${untestable}`);
    return { change, steps, listing: describeChanges(dir, change), kept: [] as string[] };
  };
  const { change, steps, listing, kept } = flags.dryRun
    ? await prepare()
    : await exclusively(dir, async (apply, recovered) => {
        for (const notice of recovered) say(notice);
        const prepared = await prepare();
        const changes = [...markerOf(dir, prepared.steps), ...prepared.change.changes];
        return { ...prepared, kept: apply(changes) };
      });

  const { project, changes, notices, hostEntryChanged } = change;
  const warnings = [...change.warnings, ...steps.warnings];
  if (listing.length === 0) say(`${dir} is up to date.`);
  else say([`${flags.dryRun ? "Would change" : "Changed"} ${dir}:`, ...listing].join("\n"));
  for (const line of [...kept.map((file) => `Your version is kept as ${file}`), ...notices])
    say(line);
  for (const warning of warnings) console.error(`Warning: ${warning}`);
  if (!flags.dryRun) warnings.push(...(await runSteps(change, steps, say)));
  if (!flags.json) return;

  const files = changes.filter(({ text }) => text !== undefined).map(({ file }) => file);
  const removed = changes.filter(({ text }) => text === undefined).map(({ file }) => file);
  const { launch, test } = project;
  const result = { dir, plan: publicPlan(change.plan), files, removed, kept, launch, test };
  console.log(JSON.stringify({ ...result, hostEntryChanged, notices, warnings }, null, 2));
}
