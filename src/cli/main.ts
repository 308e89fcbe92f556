import { type Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { Failure, UsageError } from "../system/errors.ts";
import { refuseSwallowedFlags } from "../system/terminal/npm-flags.ts";

const SUBCOMMANDS = [
  "add",
  "backup",
  "call",
  "check",
  "config",
  "dev",
  "export",
  "graduate",
  "help",
  "import",
  "install",
  "login",
  "restore",
  "uninstall",
  "update",
];

async function loadCommand(name: string): Promise<Command> {
  const module: { command: Command } = await import(`./commands/${name}.ts`);
  return module.command.name(name === "create" ? "create-mcp-server" : `create-mcp-server ${name}`);
}

/** `--yes update` must not create a project in a folder named update. */
function refuseLateSubcommand({ args: [word = ""] }: Command): void {
  if (!SUBCOMMANDS.includes(word)) return;
  throw new UsageError(`Put ${word} before its flags. For a folder of that name, write ./${word}.`);
}

const beforeDashes = (args: string[]): string[] =>
  args.includes("--") ? args.slice(0, args.indexOf("--")) : args;

async function run(args: string[]): Promise<void> {
  const subcommand = SUBCOMMANDS.find((name) => name === args[0]);
  if (subcommand === "help") {
    const topic = args.slice(1).filter((word) => !word.startsWith("-") && word !== "help");
    return run([...topic, "--help"]);
  }

  const command = (await loadCommand(subcommand ?? "create")).version(version);
  refuseSwallowedFlags(command, args, process.env);
  if (!subcommand) command.hook("preAction", refuseLateSubcommand);
  for (const each of [command, ...command.commands]) {
    each.exitOverride().configureOutput({ outputError: () => {} });
  }
  await command.parseAsync(args.slice(subcommand ? 1 : 0), { from: "user" });
}

function explain(error: unknown): { message: string; exitCode: number; details?: object } {
  if (error instanceof Failure) return error;
  if (error instanceof CommanderError) {
    return { message: `${error.message.replace(/^error: /, "")}\nSee --help.`, exitCode: 2 };
  }
  // The system's own errors (EACCES, ENOSPC) say enough; anything else is a bug and needs its stack.
  const isSystemError = error instanceof Error && "syscall" in error;
  return { message: isSystemError ? error.message : String((error as Error).stack), exitCode: 1 };
}

// A reader that leaves early, as `head` does, must not stop a command halfway.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") process.exitCode = 1;
  });
}

const args = process.argv.slice(2);
run(args).catch((error: unknown) => {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  const { message, exitCode, details } = explain(error);
  if (beforeDashes(args).includes("--json")) {
    console.log(JSON.stringify({ error: message, ...details }));
  }
  console.error(message);
  process.exitCode = exitCode;
});
