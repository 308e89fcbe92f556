/** The one switch for every question: nothing is asked without a terminal, or with --yes or --json. */
export function isInteractive(flags: { yes?: boolean; json?: boolean }): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY) && !flags.yes && !flags.json;
}
