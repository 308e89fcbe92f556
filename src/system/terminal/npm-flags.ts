import type { Command } from "commander";
import { UsageError } from "../errors.ts";

/** npm sets these by itself (`npx -y`, its own `node` and `git`), so they are no sign of a lost flag. */
const npmSetsItself = new Set(["yes", "version", "help"]);

/** Settings of npm's own, which an .npmrc may hold. Only these values of them can be meant for us. */
const sharedWithNpm: Record<string, string[]> = {
  access: ["read", "write", "full"],
  scope: ["user", "project"],
  include: [],
  git: ["", "true", "false"],
};

function leftTrace(flag: string, env: NodeJS.ProcessEnv): boolean {
  const value = env[`npm_config_${flag.replaceAll("-", "_")}`];
  return value !== undefined && (sharedWithNpm[flag]?.includes(value) ?? true);
}

/**
 * npm keeps for itself any flag written before `--`, and leaves a trace in `npm_config_*`.
 * Going on without it would build the wrong project, or write during a dry run.
 */
export function refuseSwallowedFlags(
  command: Command,
  args: string[],
  env: NodeJS.ProcessEnv,
): void {
  if (env.npm_command !== "init" && env.npm_command !== "exec") return;
  // A program that npx started may run us in turn; its flags are not ours.
  if (!/create-mcp-server/.test(env.npm_lifecycle_script ?? "")) return;
  const flags = [command, ...command.commands]
    .flatMap((each) => each.options)
    .map((option) => option.name().replace(/^no-/, ""));
  const swallowed = [...new Set(flags)].filter(
    (flag) =>
      !npmSetsItself.has(flag) &&
      leftTrace(flag, env) &&
      !args.some((arg) => new RegExp(`^--(no-)?${flag}(=|$)`).test(arg)),
  );
  if (swallowed.length === 0) return;
  const lost = swallowed.map((flag) => `--${flag}`);
  const example = command.name().includes(" ")
    ? `-- ${args[0]} ... ${lost[0]}`
    : "my-server -- --domain notes";
  throw new UsageError(
    `npm kept ${lost.join(", ")} for itself, so nothing was done. ` +
      `Put -- before the flags:\n\n  npm create mcp-server ${example}`,
  );
}
