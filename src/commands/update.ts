import { Command } from "commander";
import { addChangeOptions, changeProject } from "../change/apply.ts";
import type { ChangeFlags } from "../change/project-change.ts";
import { addProjectOptions, type ProjectFlags } from "../settings/flags.ts";
import { decideUpdate } from "../update/update.ts";

export const command = addChangeOptions(addProjectOptions(new Command(), false))
  .description(
    "Render a project again after a change of spec, option or generator version. An option that you leave out keeps its value in mcp-server.json.",
  )
  .argument("[dir]", "the project's folder", ".")
  .action((folder: string, flags: ProjectFlags & ChangeFlags) =>
    changeProject(folder, flags, (dir) => decideUpdate(dir, flags)),
  );
