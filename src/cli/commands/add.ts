import path from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { currentLock, decideAddition } from "../../project/add/add.ts";
import { type AddFlags, argumentTypes, requestOf } from "../../project/add/request.ts";
import { type VariableFlags, withVariable } from "../../project/add/variable.ts";
import { effects, type FeatureType } from "../../project/added.ts";
import { addChangeOptions, changeProject } from "../../project/change/apply.ts";
import type { ChangeFlags } from "../../project/change/project-change.ts";
import { loadAnswers, requireProject } from "../../project/load.ts";
import { decideUpdate } from "../../project/update/update.ts";
import { addSourceOptions, type ProjectFlags } from "../../settings/flags.ts";
import { ownerSchema } from "../../settings/schema.ts";
import { addSheetOptions, fromOption } from "../../settings/sheet-flags.ts";
import { UsageError } from "../../system/errors.ts";
import { isInteractive } from "../../system/terminal/interactive.ts";

type Flags = ChangeFlags & { dir: string };

export const command = new Command()
  .description(
    "Add a tool, a resource, a prompt, a view, a source, hooks, an API's operation or an environment variable to a project, or what publishes it.",
  )
  .helpCommand(false);

function subcommand(name: string, description: string): Command {
  const dir = new Option("--dir <dir>", "the project's folder").default(".");
  return command.command(name).description(description).addOption(dir);
}

function addition(kind: FeatureType, argumentHelp: string, ...options: Option[]): void {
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
  each.option("--external", "it reaches beyond the server's own data, so no test runs it");
  addChangeOptions(each).action(async (givenName: string | undefined, given: Flags & AddFlags) => {
    requireProject(given.dir);
    const { name, flags } =
      isInteractive(given) && given.operation === undefined
        ? await (await import("../../project/add/questions.ts")).askAbout(
            path.resolve(given.dir),
            kind,
            givenName,
            given,
          )
        : { name: givenName, flags: given };
    if (name === undefined)
      throw new UsageError(`Name the ${kind}: create-mcp-server add ${kind} NAME`);
    if (given.operation !== undefined) {
      const { operationToolRequest } = await import("../../project/add/operation.ts");
      return changeProject(given.dir, given, (dir) =>
        decideAddition(dir, operationToolRequest(name, given, currentLock(dir).settings)),
      );
    }
    const request = requestOf(kind, name, flags);
    await changeProject(given.dir, given, (dir) => decideAddition(dir, request));
  });
}

addition(
  "tool",
  `name:type[:optional], of ${argumentTypes.join(", ").replace("enum", "enum=a,b")}`,
  new Option("--effect <effect>", "what it does to data; default change").choices(effects),
  new Option("--idempotent", "a second, equal change or delete changes nothing more"),
  new Option("--confirm", "it asks the person before it runs"),
  new Option("--operation <name>", "it runs this operation of the project's API").conflicts("arg"),
  new Option("--source <name>", "with --operation: which of several APIs has it"),
  new Option(
    "--set <arg=value>",
    "with --operation: an argument that is fixed; repeat it",
  ).argParser((assignment, earlier: string[] = []) => [...earlier, assignment]),
  new Option("--reply-fields <a,b>", "with --operation: the fields that a result keeps").argParser(
    (list, earlier: string[] = []) => [...earlier, ...list.split(/\s*,\s*/).filter(Boolean)],
  ),
);
addition(
  "resource",
  "a variable of its URI",
  new Option("--uri <uri>", "fixed, or a template such as reports://{year}; default from the name"),
);
addition("prompt", "name[:optional]");

addChangeOptions(
  subcommand(
    "view",
    "Write a page that shows a tool's result in hosts with MCP Apps. This runs an update.",
  ).argument("<TOOL>", "one of the server's tools"),
).action(async (tool: string, flags: Flags) => {
  const { checkNewView, withViewPage } = await import("../../project/add/view.ts");
  await changeProject(flags.dir, flags, async (dir) => {
    checkNewView(dir, tool);
    const change = await decideUpdate(dir, {}, undefined, { addsView: true });
    return withViewPage(change, tool);
  });
});

addChangeOptions(
  subcommand("env", "Declare an environment variable for your tools. This runs an update.")
    .argument("<NAME>", "in capitals, such as API_KEY")
    .option("--secret", "keep its value out of output and committed files")
    .option("--optional", "the tools work without it")
    .option("--description <text>", "what it is, and where to get a value"),
).action((name: string, flags: Flags & VariableFlags) =>
  changeProject(flags.dir, flags, async (dir) => {
    const change = await decideUpdate(dir, {}, (settings) => ({
      env: withVariable(settings, name, flags),
    }));
    change.notices.push(
      `Put its value into .env, as ${name}=..., and read it in a tool as env.${name}. The README shows how.`,
    );
    return change;
  }),
);

addChangeOptions(
  addSheetOptions(
    addSourceOptions(
      subcommand(
        "source",
        "Serve records, a folder, a database or an API beside what the project has. This runs an update.",
      )
        .argument("[name]", "starts the names of its tools and variables; becomes snake_case")
        .addOption(fromOption()),
    ),
    { areHidden: true },
  ),
).action(async (name: string | undefined, flags: Flags & ProjectFlags) => {
  requireProject(flags.dir);
  await (await import("../create/add-source.ts")).addSource(name, flags);
});

addChangeOptions(
  subcommand("hooks", "Write the file that says who may use what, and what happens around a call."),
).action(async (flags: Flags) => {
  requireProject(flags.dir);
  const { decideHooks } = await import("../../project/add/hooks.ts");
  await changeProject(flags.dir, flags, decideHooks);
});

addChangeOptions(
  subcommand(
    "operation",
    "Put operations of the API, with their types, into api/operations for your own tools. This runs an update.",
  )
    .argument("<NAME...>", "an operation's name or id")
    .option("--source <name>", "which of several APIs has them"),
).action(async (names: string[], flags: Flags & { source?: string }) => {
  const { apiNamed, importAdvice, withOperations } = await import("../../project/add/operation.ts");
  await changeProject(flags.dir, flags, async (dir) => {
    const change = await decideUpdate(dir, {}, (settings) =>
      withOperations(settings, names, flags.source),
    );
    change.notices.push(importAdvice(apiNamed(change.settings, flags.source), names));
    return change;
  });
});

function parseOwner(text: string): string {
  const { data, error } = ownerSchema.safeParse(text);
  if (data === undefined) throw new InvalidArgumentError(`It ${error?.issues[0]?.message}.`);
  return data;
}

addChangeOptions(
  subcommand(
    "publish",
    "Add a registry manifest, a bundle and a workflow that runs the tests. This runs an update.",
  ).option("--owner <name>", "the GitHub user or organisation that publishes it", parseOwner),
).action(async (flags: Flags & { owner?: string }) => {
  const owner =
    flags.owner ??
    loadAnswers(flags.dir).settings.publish?.owner ??
    (isInteractive(flags)
      ? await (await import("../../project/add/questions.ts")).askOwner()
      : undefined);
  if (!owner) throw new UsageError("add publish needs --owner, a GitHub user or organisation.");
  await changeProject(flags.dir, flags, (dir) =>
    decideUpdate(dir, {}, () => ({ publish: { owner } })),
  );
});

command
  .allowExcessArguments()
  .allowUnknownOption()
  .action(() => {
    throw new UsageError(
      "Say what to add, before any flag: tool NAME, resource NAME, prompt NAME, view TOOL, source NAME, operation NAME, env NAME, hooks or publish. See --help.",
    );
  });
