import { Command, Option } from "commander";
import { addGrowOptions, type GrowFlags, grow } from "../change/apply.ts";
import { choices } from "../choices.ts";
import type { ProjectFlags } from "../settings/flags.ts";
import { decideUpdate } from "../update/update.ts";

export const command = addGrowOptions(new Command())
  .description(
    "Move a project to the SDK runtime, as `update --runtime sdk` does. The logic, the catalog and the domain's tests stay as they are.",
  )
  .argument("[dir]", "the project's folder", ".")
  .addOption(new Option("--transport <name>", "http keeps stdio too").choices(choices.transport))
  .addOption(new Option("--auth <name>", "for HTTP").choices(choices.auth))
  .action((folder: string, flags: ProjectFlags & GrowFlags) =>
    grow(folder, flags, (dir) => decideUpdate(dir, { ...flags, runtime: "sdk" })),
  );
