import { Command } from "commander";
import { typedPath } from "../../system/disk/files.ts";
import { needlessYes } from "../../system/terminal/interactive.ts";
import { restore } from "../transfer/backup.ts";
import { loadRecordProject } from "../transfer/project.ts";

interface Flags {
  dir?: string;
  json?: boolean;
}

export const command = new Command()
  .description("Give the SQLite store the contents of a backup, and keep a copy of what it held.")
  .argument("<file>", "the backup")
  .option("--dir <dir>", "a generated project (default: this folder)")
  .option("--json", "print one JSON object")
  .addOption(needlessYes())
  .action(async (given: string, flags: Flags) => {
    const project = loadRecordProject(typedPath(flags.dir ?? "."));
    const file = typedPath(given);
    const { store, kept } = await restore(project, file);
    const summary = `Restored ${store} from ${given}.${kept ? ` What it held is in ${kept}.` : ""}`;
    console.log(flags.json ? JSON.stringify({ store, file, kept }) : summary);
  });
