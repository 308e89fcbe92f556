import { type Command, CommanderError } from "commander";
import { version } from "../package.json";
import { Failure, UsageError } from "./errors.ts";
import { refuseSwallowedFlags } from "./terminal/npm-flags.ts";

const subcommands = [
  "check",
  "config",
  "install",
  "uninstall",
  "add",
  "update",
  "graduate",
  "call",
  "dev",
];

/** `--yes update` must not create a project in a folder named update. */
function refuseLateSubcommand({ args: [word = ""] }: Command): void {
  if (!subcommands.includes(word)) return;
  throw new UsageError(`Put ${word} before its flags. For a folder of that name, write ./${word}.`);
}

async function run(args: string[]): Promise<void> {
  const subcommand = subcommands.find((name) => name === args[0]);
  const module: { command: Command } = await import(`./commands/${subcommand ?? "create"}.ts`);
  const command = module.command
    .name(subcommand ? `create-mcp-server ${subcommand}` : "create-mcp-server")
    .version(version);
  refuseSwallowedFlags(command, args, process.env);
  if (!subcommand) command.hook("preAction", refuseLateSubcommand);
  for (const each of [command, ...command.commands]) {
    each.exitOverride().configureOutput({ outputError: () => {} });
  }
  await command.parseAsync(args.slice(subcommand ? 1 : 0), { from: "user" });
}

function explain(error: unknown): { message: string; exitCode: number } {
  if (error instanceof Failure) return error;
  if (error instanceof CommanderError) {
    return { message: `${error.message.replace(/^error: /, "")}\nSee --help.`, exitCode: 2 };
  }
  // The system's own errors (EACCES, ENOSPC) say enough; anything else is a bug and needs its stack.
  const isSystemError = error instanceof Error && "syscall" in error;
  return { message: isSystemError ? error.message : String((error as Error).stack), exitCode: 1 };
}

const args = process.argv.slice(2);
run(args).catch((error: unknown) => {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  const { message, exitCode } = explain(error);
  const ownArgs = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (ownArgs.includes("--json")) console.log(JSON.stringify({ error: message }));
  console.error(message);
  process.exitCode = exitCode;
});
