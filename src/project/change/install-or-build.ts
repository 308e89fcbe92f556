// After the files have changed: install or build, so that the server starts, and test if asked.
import { existsSync } from "node:fs";
import path from "node:path";
import fs from "fs-extra";
import type { Change } from "../../system/disk/changes.ts";
import { Cancelled, Failure } from "../../system/errors.ts";
import { catchInterruption } from "../../system/terminal/interruption.ts";
import { commandLine } from "../../system/terminal/shell.ts";
import { buildProject, hasCompiler } from "../build.ts";
import { languages } from "../languages/index.ts";
import { installDependencies, runTests } from "../steps.ts";
import type { ChangeFlags, ProjectChange } from "./project-change.ts";

type Step = "install" | "build";

export interface Steps {
  step: Step | undefined;
  check: boolean;
  /** Whether the server has its dependencies once the step has run. */
  willStart: boolean;
  warnings: string[];
}

/** A folder that is there until its step has succeeded, so that the next run takes the step up. */
const markerFolder = (step: Step): string => `.create-mcp-server-${step}`;
const isOwed = (dir: string, step: Step): boolean => existsSync(path.join(dir, markerFolder(step)));

export function markerOf(dir: string, { step }: Steps): Change[] {
  return step && !isOwed(dir, step)
    ? [{ file: `${markerFolder(step)}/.gitignore`, text: "*\n" }]
    : [];
}

export function stepsAfter(change: ProjectChange, flags: ChangeFlags): Steps {
  const { settings, changes, dependenciesChanged } = change;
  const { dir } = change.project;
  const language = languages[settings.language];
  const has = (file: string): boolean => existsSync(path.join(dir, file));
  const isInstalled = has(settings.language === "python" ? ".venv" : "node_modules");
  const needsInstall = language.needsInstall(settings);
  const isDue =
    needsInstall &&
    (dependenciesChanged || isOwed(dir, "install") || (changes.length > 0 && !isInstalled));
  const install = flags.install ?? isDue;
  const isStale = isOwed(dir, "build") || changes.some(({ file }) => /^(src|vendor)\//.test(file));
  const build = settings.node === "20" && isStale && hasCompiler(dir);
  const commands = language
    .steps(settings, process.platform)
    .install.map((each) => commandLine(each));
  const warnings = [
    changes.length > 0 && language.missingTool(settings),
    isDue &&
      !install &&
      `The server needs its dependencies. In its folder, run: ${commands.join(", then ")}`,
  ];
  return {
    // Installing builds too.
    step: install ? "install" : build ? "build" : undefined,
    check: flags.check ?? false,
    willStart: install || isInstalled || !needsInstall,
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
}

/** Returns warnings, which it has also printed. */
export async function runSteps(
  { project, settings }: ProjectChange,
  { step, check }: Steps,
  say: (line: string) => void,
): Promise<string[]> {
  const { dir } = project;
  const { signal } = catchInterruption();
  const settle = (done: Step): void => fs.removeSync(path.join(dir, markerFolder(done)));
  const warnings: string[] = [];

  if (step === "install") {
    say("Installing dependencies...");
    await installDependencies(dir, settings, signal).catch((error: Failure) => {
      if (error instanceof Cancelled) throw error;
      throw new Failure(
        `${error.message}\nThe files are up to date. \`create-mcp-server update\` tries to install again.`,
      );
    });
    settle("install");
  } else if (step === "build") {
    say("Building...");
    // The compiler writes its output in spite of type errors, which may be in the user's own code.
    await buildProject(dir, signal).catch((error: Failure) => {
      if (error instanceof Cancelled) throw error;
      warnings.push(error.message);
      console.error(`Warning: ${error.message}`);
    });
  }
  if (step) settle("build");
  if (check) {
    say("Running the tests...");
    await runTests(project, signal);
    say("Passed the conformance test and the domain's tests");
  }
  return warnings;
}
