import { Option } from "commander";

/** The one switch for every question: nothing is asked without a terminal, or with --yes or --json. */
export function isInteractive(flags: { yes?: boolean; json?: boolean }): boolean {
  return !flags.yes && !flags.json && Boolean(process.stdout.isTTY && process.stdin.isTTY);
}

/** For a command that asks nothing, since scripts pass --yes to every command alike. */
export const needlessYes = (): Option => new Option("-y, --yes").hideHelp();
