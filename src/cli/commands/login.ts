import { Command, InvalidArgumentError } from "commander";
import { loadApplied } from "../../project/load.ts";
import type { Settings } from "../../settings/schema.ts";
import { sourceNamed, sourcesOf } from "../../sources/index.ts";
import { typedPath } from "../../system/disk/files.ts";
import { UsageError } from "../../system/errors.ts";
import { needlessYes } from "../../system/terminal/interactive.ts";
import { type LoginOptions, logIn } from "../login/login.ts";

interface Flags extends LoginOptions {
  dir?: string;
  json?: boolean;
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InvalidArgumentError("Give a number up to 65535.");
}

/** With no name it is the project's first source, or else its only API. */
function chooseApi(project: Settings, given: string | undefined): Settings {
  const { settings } = sourceNamed(project, given);
  if (settings.openapi) return settings;
  const apis = sourcesOf(project).filter((source) => source.settings.openapi);
  const [only] = apis;
  if (!only) throw new UsageError("login is for an API, and this project has none.");
  if (given === undefined && apis.length === 1) return only.settings;
  throw new UsageError(
    `Name the API to log in to: ${apis.map(({ names }) => names.prefix).join(", ")}.`,
  );
}

export const command = new Command()
  .description("Sign in to a project's API in a browser. Its server then acts as you.")
  .argument("[source]", "which API, if the project has several")
  .option("--port <number>", "of the redirect URI; 0 takes any that is free", parsePort, 0)
  .option("--no-browser", "only print the URL to open")
  .option("--dir <dir>", "a generated project (default: this folder)")
  .option("--json", "print one JSON object")
  .addOption(needlessYes())
  .action(async (given: string | undefined, flags: Flags) => {
    const dir = typedPath(flags.dir ?? ".");
    const outcome = await logIn(dir, chooseApi(loadApplied(dir).settings, given), flags);
    if (flags.json) return console.log(JSON.stringify(outcome));
    for (const warning of outcome.warnings) console.error(`Warning: ${warning}`);
    console.log(`Logged in. The login is kept in ${outcome.file}; delete that file to log out.`);
  });
