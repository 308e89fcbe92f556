import path from "node:path";
import * as clack from "@clack/prompts";
import { hosts } from "../../hosts/table.ts";
import { languages } from "../../project/languages/index.ts";
import { Cancelled, Failure } from "../../system/errors.ts";
import { answered } from "../../system/terminal/ask.ts";
import { catchInterruption } from "../../system/terminal/interruption.ts";
import {
  type CreateFlags,
  createProject,
  type Draft,
  describeDraft,
  describeFiles,
  draftProject,
  type Progress,
} from "../create/create.ts";
import { describeShortEnding } from "../create/ending.ts";
import { askFlags, askFolder } from "./questions.ts";

function withSpinner(interruption: AbortController): Progress {
  // On Ctrl-C a spinner ends the process by itself, with status 0.
  const onExit = (): void => {
    interruption.abort();
    process.exitCode = 130;
  };
  return async (doing, done, work) => {
    const spinner = clack.spinner({
      cancelMessage: "Cancelled. The project's files are complete.",
    });
    process.on("exit", onExit);
    spinner.start(doing);
    try {
      await work();
      spinner.stop(done);
    } catch (error) {
      spinner.error(doing);
      throw error;
    } finally {
      process.off("exit", onExit);
    }
  };
}

/** Nothing outside the project is written without this yes. Returns whether every host has its entry. */
async function offerToInstall({ project, answers: { settings }, steps }: Draft): Promise<boolean> {
  const language = languages[settings.language];
  const canStart =
    !language.missingTool(settings) && (steps.install || !language.needsInstall(settings));
  if (project.hosts.length === 0 || !canStart || project.secrets.some((name) => !process.env[name]))
    return false;
  const titles = project.hosts.map((id) => hosts[id].title).join(", ");
  const wanted = await clack.confirm({
    message: `Add it to your settings for ${titles}?`,
    initialValue: false,
  });
  if (clack.isCancel(wanted))
    throw new Cancelled("Cancelled. The project is complete; no host was changed.");
  if (!wanted) return false;
  const { describeInstall, installIntoHosts } = await import("../install/install.ts");
  try {
    const outcome = await installIntoHosts(project, project.hosts, { scope: "user" });
    clack.log.success(describeInstall(outcome));
    return outcome.hosts.every(({ action }) => action !== "manual");
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    clack.log.error(error.message);
    process.exitCode = 1;
    return false;
  }
}

export async function runWizard(
  givenFolder: string | undefined,
  givenFlags: CreateFlags,
): Promise<void> {
  clack.intro("create-mcp-server");
  const dir = path.resolve(await askFolder(givenFolder, givenFlags.force));
  const { flags, more } = await askFlags(givenFlags, dir);
  const draft = await draftProject(dir, flags, true, more);
  if (draft.spreadsheets) clack.note(draft.spreadsheets.describe(), "The columns");
  clack.note(describeDraft(draft), `The plan for ${draft.project.name}`);
  for (const warning of draft.warnings) clack.log.warn(warning);
  if (givenFlags.dryRun) {
    clack.outro("A dry run writes nothing");
    return console.log(describeFiles(draft));
  }
  if (!(await answered(clack.confirm({ message: "Create it?" })))) throw new Cancelled();

  const interruption = catchInterruption();
  for (const notice of await createProject(draft, withSpinner(interruption), interruption.signal)) {
    clack.log.step(notice);
  }
  const isInstalled = await offerToInstall(draft);
  const { length } = draft.plan.tools;
  clack.outro(`${draft.project.name} is ready, with ${length} ${length === 1 ? "tool" : "tools"}`);
  console.log(describeShortEnding(draft, isInstalled));
}
