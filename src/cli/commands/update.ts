import { Command } from "commander";
import { addChangeOptions, changeProject } from "../../project/change/apply.ts";
import type { ChangeFlags } from "../../project/change/project-change.ts";
import { decideUpdate } from "../../project/update/update.ts";
import { addProjectOptions, type ProjectFlags } from "../../settings/flags.ts";
import { tryMigration } from "../transfer/trial.ts";

export const command = addChangeOptions(addProjectOptions(new Command(), false))
  .description(
    "Render a project again after a change of spec, option or generator version. An option that you leave out keeps its value in mcp-server.json.",
  )
  .argument("[dir]", "the project's folder", ".")
  .option("--source <name>", "the source that the options are about; default: the first")
  .action((folder: string, flags: ProjectFlags & ChangeFlags) =>
    changeProject(folder, flags, async (dir) => {
      const change = await decideUpdate(dir, flags);
      await tryMigration(change);
      return change;
    }),
  );
