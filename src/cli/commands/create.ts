import { Command } from "commander";
import { addProjectOptions } from "../../settings/flags.ts";
import { addSheetOptions, fromOption, settleFrom } from "../../settings/sheet-flags.ts";
import { typedPath } from "../../system/disk/files.ts";
import { isInteractive } from "../../system/terminal/interactive.ts";
import type { CreateFlags } from "../create/create.ts";
import { createUnattended } from "../create/unattended.ts";

const otherCommands = `
Commands (each has its own --help):
  call [tool]        call a tool, or list what a server offers
  dev [dir]          serve a project, and reload it at each save
  import <file>      add records from CSV, .xlsx or JSON
  export             print an entity's records as CSV or JSON Lines
  backup FILE        copy the SQLite store, while servers run
  restore FILE       put a backup's contents into the store
  login [source]     sign in to an API in a browser
  check [dir]        conformance-test a project, a command or a URL
  config [dir]       print host config
  install [dir]      write it into a host's file
  uninstall [dir]    take it out again
  add <kind> <name>  add a tool, resource, prompt, source or env; or add publish
  update [dir]       render again after a change of spec, option or version
  graduate [dir]     move to the SDK runtime`;

export const command = addSheetOptions(addProjectOptions(new Command().addOption(fromOption())), {
  areHidden: true,
})
  .description(
    "Create a Model Context Protocol server. In a terminal, it asks for what the flags leave open.",
  )
  .argument("[dir]", "the project's folder; default: the domain's name")
  .option("--install", "install dependencies; default: if the server needs them")
  .option("--no-install")
  .option("--git", "make a repository and a first commit; default: in the wizard")
  .option("--no-git")
  .option("--check", "run the project's tests; default: in the wizard")
  .option("--no-check")
  .option("-y, --yes", "ask nothing")
  .option("--dry-run", "print the plan and the files; write nothing")
  .option("--json", "print one JSON object; ask nothing")
  .option("--force", "use an occupied folder; a replaced file is kept as <name>.orig")
  .addHelpText("after", otherCommands)
  .action(async (given: string | undefined, flags: CreateFlags) => {
    const dir = given && typedPath(given);
    settleFrom(flags);
    if (isInteractive(flags)) await (await import("../wizard/wizard.ts")).runWizard(dir, flags);
    else await createUnattended(dir, flags);
  });
