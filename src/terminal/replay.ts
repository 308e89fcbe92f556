import type { ProjectFlags } from "../settings/flags.ts";
import { commandLine } from "./shell.ts";

/** This program with other arguments, written the way that it was started. */
export function ownCommand(args: string[]): string {
  if (process.env.npm_command === "init")
    return commandLine(["npm", "create", "mcp-server", "--", ...args]);
  return commandLine(["node", process.argv[1] ?? "", ...args]);
}

export function flagWords(
  flags: ProjectFlags & { install?: boolean; git?: boolean; check?: boolean },
): string[] {
  return Object.entries(flags).flatMap(([key, value]: [string, unknown]) => {
    const name = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    if (typeof value === "boolean") return value ? `--${name}` : `--no-${name}`;
    // A URL's query may hold a key.
    if (name === "openapi")
      return [`--${name}`, String(value).replace(/^(https?:[^?]*)\?.*/is, "$1")];
    const takesCommas = name === "host" || name === "confirm";
    const values = takesCommas && Array.isArray(value) ? [value.join(",")] : [value].flat();
    return values.filter(Boolean).flatMap((each) => [`--${name}`, String(each)]);
  });
}
