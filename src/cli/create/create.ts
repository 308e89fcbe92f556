// Creating a project, as the wizard and an unattended run both do it.
import { existsSync } from "node:fs";
import path from "node:path";
import { resolveAnswers, resolveSource } from "../../project/answers.ts";
import { checkConfirming } from "../../project/confirming.ts";
import { projectFiles } from "../../project/files.ts";
import { languages } from "../../project/languages/index.ts";
import { projectOf, whyUntestable } from "../../project/languages/project.ts";
import type { ProjectFlags } from "../../settings/flags.ts";
import type { Project } from "../../settings/project.ts";
import type { Answers } from "../../settings/schema.ts";
import type { Sources } from "../../sources/index.ts";
import type { Plan } from "../../sources/plan/derive.ts";
import { describePlan } from "../../sources/plan/describe.ts";
import type { FileSet } from "../../system/disk/files.ts";
import { obstacleAt, writeNewProject } from "../../system/disk/new-project.ts";
import { Failure, UsageError } from "../../system/errors.ts";
import type { Spreadsheets } from "./spreadsheets.ts";

export interface Steps {
  install: boolean;
  git: boolean;
  check: boolean;
}

export interface CreateFlags extends ProjectFlags, Partial<Steps> {
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
  force?: boolean;
}

/** A project that is decided in full and not yet written. */
export interface Draft {
  flags: CreateFlags;
  answers: Answers;
  project: Project;
  sources: Sources;
  /** The flags of each source after the first. Only the wizard gives any. */
  more: ProjectFlags[];
  plan: Plan;
  files: FileSet;
  steps: Steps;
  warnings: string[];
  /** The files of --from. */
  spreadsheets?: Spreadsheets;
}

/** Shows a slow step while it runs. */
export type Progress = (doing: string, done: string, work: () => Promise<void>) => Promise<void>;

export async function draftProject(
  folder: string,
  flags: CreateFlags,
  isWizard: boolean,
  more: ProjectFlags[] = [],
): Promise<Draft> {
  const dir = path.resolve(folder);
  let answers = await resolveAnswers(flags, dir);
  for (const each of more) answers = await resolveSource(each, dir, answers);
  checkConfirming(answers.settings, flags);
  const obstacle = obstacleAt(dir, flags.force);
  if (obstacle) throw new UsageError(obstacle);

  const language = languages[answers.settings.language];
  const needsInstall = language.needsInstall(answers.settings);
  const missingTool = language.missingTool(answers.settings);
  const install = flags.install ?? (isWizard || needsInstall);
  const untestable = whyUntestable(answers.settings, install || !needsInstall);
  if (flags.check && untestable) throw new UsageError(`--check: ${untestable}`);
  if (missingTool && install && answers.settings.language === "python" && !flags.dryRun)
    throw new Failure(missingTool);
  const steps = {
    install,
    git: flags.git ?? isWizard,
    check: flags.check ?? (isWizard && !untestable),
  };

  const { sources, plan, files } = projectFiles(answers);
  const unchecked = isWizard && flags.check === undefined && untestable;
  const warnings = [...plan.warnings, missingTool ?? (unchecked && `Not tested. ${unchecked}`)];
  const draft = {
    flags,
    answers,
    sources,
    more,
    plan,
    files,
    steps,
    project: projectOf(dir, answers),
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
  const withFiles = [flags, ...more].find(({ from }) => from);
  if (!withFiles) return draft;

  const { spreadsheetsFor } = await import("./spreadsheets.ts");
  const spreadsheets = await spreadsheetsFor(dir, sources, withFiles, install);
  return { ...draft, spreadsheets, warnings: [...draft.warnings, ...spreadsheets.warnings] };
}

/** Returns what the user should know of how it went. */
export async function createProject(
  draft: Draft,
  progress: Progress,
  signal: AbortSignal,
): Promise<string[]> {
  const { project, files, steps, answers, flags, spreadsheets } = draft;
  const kept = await writeNewProject(project.dir, files, flags.force ?? false, signal);
  const notices = kept.map((file) => `Your earlier file is kept as ${file}`);
  if (!steps.install && !steps.check && !steps.git && !spreadsheets) return notices;

  const { commitProject, installDependencies, runTests } = await import("../../project/steps.ts");
  if (steps.install) {
    await progress("Installing dependencies", "Installed dependencies", () =>
      installDependencies(project.dir, answers.settings, signal),
    );
  }
  if (spreadsheets?.canImport) {
    await progress("Importing the rows", "Imported the rows", () =>
      spreadsheets.importRows(signal),
    );
  }
  if (steps.check) {
    await progress(
      "Running the conformance test",
      "Passed the conformance test and the domain's tests",
      () => runTests(project, signal),
    );
  }
  if (steps.git) {
    const locks = ["package-lock.json", "uv.lock"].filter((file) =>
      existsSync(path.join(project.dir, file)),
    );
    notices.push(
      (await commitProject(project.dir, [...files.keys(), ...locks], signal)) ??
        "Made the first commit",
    );
  }
  return notices;
}

/** The fields of spreadsheets are listed on their own, with their reasons. */
export function describeDraft({ plan, sources, spreadsheets }: Draft, isWhole = false): string {
  const entities = sources.flatMap(({ domain }) => domain.entities);
  return describePlan(plan, spreadsheets ? [] : entities, isWhole);
}

export function describeFiles({ project, files }: Draft): string {
  return `Would write in ${project.dir}:\n${[...files.keys()].map((file) => `  ${file}`).join("\n")}`;
}
