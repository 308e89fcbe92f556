import path from "node:path";
import { commandLine } from "../system/terminal/shell.ts";
import type { ProjectFlags } from "./flags.ts";

const NAME = "create-mcp-server";

/** Whether the shell finds `program` by its name. What npm adds to the PATH ends with npm. */
function isOnPath(program: string): boolean {
  const folders = process.env.PATH?.split(path.delimiter) ?? [];
  return !process.env.npm_command && folders.some((each) => path.join(each, NAME) === program);
}

/** This program with other arguments, written the way that it was started. */
export function ownCommand(args: string[]): string {
  if (process.env.npm_command === "init")
    return commandLine(["npm", "create", "mcp-server", "--", ...args]);
  const program = process.argv[1] ?? "";
  return commandLine(isOnPath(program) ? [NAME, ...args] : ["node", program, ...args]);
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
    return values
      .filter((each) => each !== undefined)
      .flatMap((each) => [`--${name}`, String(each)]);
  });
}
