import { Command } from "commander";
import { addGrowOptions, type GrowFlags, grow } from "../change/apply.ts";
import { addProjectOptions, type ProjectFlags } from "../settings/flags.ts";
import { decideUpdate } from "../update/update.ts";

export const command = addGrowOptions(addProjectOptions(new Command(), false))
  .description(
    "Render a project again after a change of spec, option or generator version. An option that you leave out keeps its value in mcp-server.json.",
  )
  .argument("[dir]", "the project's folder", ".")
  .action((folder: string, flags: ProjectFlags & GrowFlags) =>
    grow(folder, flags, (dir) => decideUpdate(dir, flags)),
  );
