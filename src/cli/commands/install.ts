import { Option } from "commander";
import { buildIfStale } from "../../project/build.ts";
import type { Variables } from "../../project/env-file.ts";
import { Failure } from "../../system/errors.ts";
import {
  editingCommand,
  type HostFlags,
  hostsToEdit,
  openProject,
} from "../install/command-line.ts";
import { describeInstall, installIntoHosts } from "../install/install.ts";
import { parseVariable } from "../install/variables.ts";

interface InstallFlags extends HostFlags {
  env?: Variables;
  dev?: boolean;
}

/** The compiler writes its output in spite of type errors, and the trial start has the last word. */
async function buildOrWarn(dir: string): Promise<void> {
  try {
    await buildIfStale(dir);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(`Warning: ${error.message}`);
  }
}

export const command = editingCommand(
  "Prove that the server starts, then write its entry into a host's file.",
  "replace another server's entry of the same name",
)
  .addOption(
    new Option("--env <NAME=VALUE>", "a variable for the server; repeatable")
      .argParser(parseVariable)
      .conflicts("url"),
  )
  .addOption(
    new Option("--dev", "start the server through dev, which follows your saves").conflicts("url"),
  )
  .action(async (dir: string, flags: InstallFlags) => {
    const project = openProject(dir, flags);
    const ids = hostsToEdit(project, flags);
    if (!flags.url && !flags.dryRun) await buildOrWarn(project.dir);

    const outcome = await installIntoHosts(project, ids, flags);
    console.log(flags.json ? JSON.stringify(outcome, null, 2) : describeInstall(outcome));
    if (outcome.hosts.some(({ action }) => action === "manual")) process.exitCode = 1;
  });
