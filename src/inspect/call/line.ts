import { Command, CommanderError } from "commander";
import { split } from "shlex";
import { Failure, UsageError } from "../../system/errors.ts";
import type { Client } from "../client/client.ts";
import { perform } from "./call.ts";
import { parseRequest, type RequestFlags, withRequestOptions } from "./request.ts";

/**
 * Runs what would follow `call` on a client that stays open, and gives the exit code.
 * Prints the result, or what was wrong. A line is split into words as a POSIX shell splits it.
 */
export async function runCallLine(client: Client, line: string | string[]): Promise<number> {
  const command = withRequestOptions(new Command(">"))
    .usage("[TOOL] [NAME=VALUE ...] [options]")
    .exitOverride();

  try {
    command.parse(typeof line === "string" ? splitWords(line) : line, { from: "user" });
    const flags = command.opts<RequestFlags>();
    return await perform(client, parseRequest(command.args, flags), Boolean(flags.json));
  } catch (error) {
    if (error instanceof CommanderError) {
      // Commander has printed the help or the complaint.
      return error.exitCode === 0 ? 0 : 2;
    }
    if (error instanceof Failure) {
      console.error(error.message);
      return error.exitCode;
    }
    throw error;
  }
}

function splitWords(line: string): string[] {
  try {
    return split(line);
  } catch {
    throw new UsageError(`A quote is not closed. Write an apostrophe inside "double quotes".`);
  }
}
