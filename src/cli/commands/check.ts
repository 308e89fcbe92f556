import { Command } from "commander";
import { check } from "../../inspect/check/check.ts";
import { formatReport } from "../../inspect/check/format.ts";
import { buildReport } from "../../inspect/check/report.ts";
import { checkSavedQueries } from "../../inspect/check/saved-queries.ts";
import {
  chooseTarget,
  headerOption,
  parseSeconds,
  splitAtDashes,
  urlOption,
} from "../../inspect/client/target-flags.ts";
import { buildIfStale } from "../../project/build.ts";
import { loadApplied } from "../../project/load.ts";
import { settingsOfSources } from "../../settings/sources.ts";
import { needlessYes } from "../../system/terminal/interactive.ts";

interface Flags {
  url?: string;
  header?: string[];
  allowWrites?: boolean;
  strict?: boolean;
  timeout: number;
  json?: boolean;
}

/** How many timeouts' time a connection may spend waiting out a rate limit. */
const RATE_LIMIT_PATIENCE = 2;

export const command = new Command()
  .description("Test a server against the protocol, in both of its eras.")
  .usage("[options] [dir | --url URL | -- COMMAND ARGS...]")
  .argument("[target...]", "a generated project (default: this folder), or after -- any command")
  .addOption(urlOption())
  .addOption(headerOption())
  .option("--allow-writes", "also call tools that change or delete data; use on scratch data only")
  .option("--strict", "fail on warnings too")
  .option("--timeout <seconds>", "how long to wait for each reply", parseSeconds, 15)
  .option("--json", "print the report as one JSON object")
  .addOption(needlessYes())
  .action(async (words: string[], flags: Flags) => {
    const { ownWords, commandWords } = splitAtDashes(words);
    const timeout = flags.timeout * 1000;
    const patience = timeout * RATE_LIMIT_PATIENCE;
    const target = chooseTarget("check", { ...flags, folders: ownWords, commandWords, patience });

    const dir = target.project?.dir;
    if (dir) {
      await buildIfStale(dir);
    }
    const settings = dir === undefined ? undefined : loadApplied(dir).settings;
    const result = await check(target, {
      allowWrites: Boolean(flags.allowWrites),
      timeout,
      runtime: settings?.runtime,
    });
    if (target.project && settings) {
      for (const source of settingsOfSources(settings)) {
        checkSavedQueries(result, target.project, source, timeout);
      }
    }
    const report = buildReport(result, {
      target: target.label,
      secrets: target.secrets,
      strict: Boolean(flags.strict),
    });
    const hasColour = Boolean(process.stdout.isTTY && process.stdout.hasColors());
    console.log(flags.json ? JSON.stringify(report) : formatReport(report, hasColour));
    process.exitCode = report.ok ? 0 : 1;
  });
