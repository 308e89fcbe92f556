import { Command, InvalidArgumentError } from "commander";
import { check } from "../check/check.ts";
import { buildReport, formatReport } from "../check/report.ts";
import { commandTarget, type NamedTarget, projectTarget, urlTarget } from "../check/target.ts";
import { UsageError } from "../errors.ts";
import { needlessYes } from "../terminal/interactive.ts";

interface Flags {
  url?: string;
  header?: string[];
  allowWrites?: boolean;
  strict?: boolean;
  timeout: number;
  json?: boolean;
}

export const command = new Command()
  .description("Test a server against the protocol, in both of its eras.")
  .usage("[options] [dir | --url URL | -- COMMAND ARGS...]")
  .argument("[target...]", "a generated project (default: this folder), or after -- any command")
  .option("--url <url>", "a Streamable HTTP endpoint; MCP_TOKEN is sent as its bearer token")
  .option(
    "--header <header>",
    '"Name: value", sent to --url; may be repeated',
    (header, earlier: string[] = []) => [...earlier, header],
  )
  .option("--allow-writes", "also call tools that change or delete data; use on scratch data only")
  .option("--strict", "fail on warnings too")
  .option("--timeout <seconds>", "how long to wait for each reply", seconds, 15)
  .option("--json", "print the report as one JSON object")
  .addOption(needlessYes())
  .action(async (words: string[], flags: Flags) => {
    const target = chooseTarget(words, flags);
    const allowWrites = Boolean(flags.allowWrites);
    const result = await check(target, { allowWrites, timeout: flags.timeout * 1000 });
    const { label, secrets } = target;
    const report = buildReport(result, { target: label, secrets, strict: Boolean(flags.strict) });
    const colour = Boolean(process.stdout.isTTY && process.stdout.hasColors());
    console.log(flags.json ? JSON.stringify(report) : formatReport(report, colour));
    process.exitCode = report.ok ? 0 : 1;
  });

function seconds(text: string): number {
  const value = Number(text);
  if (value > 0 && value <= 3600) return value;
  throw new InvalidArgumentError("Give a number of seconds, above 0 and at most 3600.");
}

function chooseTarget(words: string[], { url, header = [] }: Flags): NamedTarget {
  // Commander drops the --, so only the raw arguments tell a command from a folder.
  const dashes = process.argv.indexOf("--");
  const commandWords = dashes < 0 ? undefined : process.argv.slice(dashes + 1);
  const folders = words.slice(0, words.length - (commandWords?.length ?? 0));
  if (folders.length + (commandWords ? 1 : 0) + (url === undefined ? 0 : 1) > 1) {
    throw new UsageError(
      "Check one thing at a time: a folder, a --url, or a command after --, as in:\n\n" +
        "  create-mcp-server check -- node server.js",
    );
  }
  if (url !== undefined) return urlTarget(url, header);
  if (header.length > 0) throw new UsageError("--header applies only to --url.");
  if (/^https?:\/\//.test(folders[0] ?? "")) throw new UsageError("Put --url before a URL.");
  return commandWords ? commandTarget(commandWords) : projectTarget(folders[0] ?? ".");
}
