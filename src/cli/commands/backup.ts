import { Command } from "commander";
import { typedPath } from "../../system/disk/files.ts";
import { needlessYes } from "../../system/terminal/interactive.ts";
import { backUp } from "../transfer/backup.ts";
import { loadRecordProject } from "../transfer/project.ts";

interface Flags {
  dir?: string;
  force?: boolean;
  json?: boolean;
}

export const command = new Command()
  .description("Copy the SQLite store to one file. Servers may go on writing meanwhile.")
  .argument("<file>", "the copy to make")
  .option("--force", "replace a file of that name")
  .option("--dir <dir>", "a generated project (default: this folder)")
  .option("--json", "print one JSON object")
  .addOption(needlessYes())
  .action(async (given: string, flags: Flags) => {
    const project = loadRecordProject(typedPath(flags.dir ?? "."));
    const file = typedPath(given);
    const { store } = await backUp(project, file, flags.force);
    console.log(flags.json ? JSON.stringify({ store, file }) : `Backed up ${store} to ${given}.`);
  });
