import { Command, Option } from "commander";
import { addChangeOptions, changeProject } from "../../project/change/apply.ts";
import type { ChangeFlags } from "../../project/change/project-change.ts";
import { decideUpdate } from "../../project/update/update.ts";
import { choices } from "../../settings/choices.ts";
import type { ProjectFlags } from "../../settings/flags.ts";

export const command = addChangeOptions(new Command())
  .description(
    "Move a project to the SDK runtime, as `update --runtime sdk` does. Its tools, resources, prompts and tests stay as they are.",
  )
  .argument("[dir]", "the project's folder", ".")
  .addOption(new Option("--transport <name>", "http keeps stdio too").choices(choices.transport))
  .addOption(new Option("--auth <name>", "for HTTP").choices(choices.auth))
  .action((folder: string, flags: ProjectFlags & ChangeFlags) =>
    changeProject(folder, flags, (dir) => decideUpdate(dir, { ...flags, runtime: "sdk" })),
  );
