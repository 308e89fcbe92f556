import path from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { decideAddition } from "../add/add.ts";
import { type AddFlags, argumentTypes, requestOf } from "../add/request.ts";
import { addGrowOptions, type GrowFlags, grow } from "../change/apply.ts";
import { UsageError } from "../errors.ts";
import { effects, type Kind } from "../project/added.ts";
import { loadAnswers, requireProject } from "../project/load.ts";
import { ownerSchema } from "../settings/schema.ts";
import { isInteractive } from "../terminal/interactive.ts";
import { decideUpdate } from "../update/update.ts";

type Flags = GrowFlags & { dir: string };

export const command = new Command()
  .description("Add a tool, a resource or a prompt of your own to a project, or what publishes it.")
  .helpCommand(false);

function subcommand(name: string, description: string): Command {
  const dir = new Option("--dir <dir>", "the project's folder").default(".");
  return command.command(name).description(description).addOption(dir);
}

function addition(kind: Kind, argumentHelp: string, ...options: Option[]): void {
  const each = subcommand(
    kind,
    `Write a ${kind} and its test. In a terminal, it asks for what the flags leave open.`,
  )
    .argument("[name]", "becomes snake_case")
    .option("--title <text>", "the name that people see; default from the name")
    .option("--description <text>", "what it is for")
    .option("--arg <arg>", `${argumentHelp}; repeat it`, (arg, earlier: string[] = []) => [
      ...earlier,
      arg,
    ]);
  for (const option of options) each.addOption(option);
  addGrowOptions(each).action(async (givenName: string | undefined, given: Flags & AddFlags) => {
    requireProject(given.dir);
    const { name, flags } = isInteractive(given)
      ? await (await import("../add/questions.ts")).askAbout(
          path.resolve(given.dir),
          kind,
          givenName,
          given,
        )
      : { name: givenName, flags: given };
    if (name === undefined)
      throw new UsageError(`Name the ${kind}: create-mcp-server add ${kind} NAME`);
    const request = requestOf(kind, name, flags);
    await grow(given.dir, given, (dir) => decideAddition(dir, request));
  });
}

addition(
  "tool",
  `name:type[:optional], of ${argumentTypes.join(", ").replace("enum", "enum=a,b")}`,
  new Option("--effect <effect>", "what it does to data; default change").choices(effects),
  new Option("--idempotent", "a second, equal change or delete changes nothing more"),
  new Option("--external", "it reaches beyond the server's own data"),
);
addition(
  "resource",
  "a variable of its URI",
  new Option("--uri <uri>", "fixed, or a template such as reports://{year}; default from the name"),
);
addition("prompt", "name[:optional]");

function parseOwner(text: string): string {
  const { data, error } = ownerSchema.safeParse(text);
  if (data === undefined) throw new InvalidArgumentError(`It ${error?.issues[0]?.message}.`);
  return data;
}

addGrowOptions(
  subcommand(
    "publish",
    "Add a registry manifest, a bundle and a workflow that runs the tests. This runs an update.",
  ).option("--owner <name>", "the GitHub user or organisation that publishes it", parseOwner),
).action(async (flags: Flags & { owner?: string }) => {
  const owner =
    flags.owner ??
    loadAnswers(flags.dir).settings.publish?.owner ??
    (isInteractive(flags) ? await (await import("../add/questions.ts")).askOwner() : undefined);
  if (!owner) throw new UsageError("add publish needs --owner, a GitHub user or organisation.");
  await grow(flags.dir, flags, (dir) => decideUpdate(dir, {}, { publish: { owner } }));
});

command
  .allowExcessArguments()
  .allowUnknownOption()
  .action(() => {
    throw new UsageError(
      "Say what to add, before any flag: tool NAME, resource NAME, prompt NAME or publish. See --help.",
    );
  });
