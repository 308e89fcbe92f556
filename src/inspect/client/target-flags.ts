// How `check` and `call` are told which server to talk to.
import { InvalidArgumentError, Option } from "commander";
import { UsageError } from "../../system/errors.ts";
import { commandTarget, projectTarget, type Target, urlTarget } from "./target.ts";

export interface TargetChoice {
  folders: string[];
  /** The words after `--`, if there is one. */
  commandWords: string[] | undefined;
  url?: string;
  header?: string[];
  /** Milliseconds that may be spent waiting out a rate limit. */
  patience: number;
}

export function urlOption(): Option {
  return new Option(
    "--url <url>",
    "a Streamable HTTP endpoint; MCP_TOKEN is sent as its bearer token",
  );
}

export function headerOption(): Option {
  return new Option("--header <header>", '"Name: value", sent to --url; may be repeated').argParser(
    (header, earlier: string[] = []) => [...earlier, header],
  );
}

export function parseSeconds(text: string): number {
  const value = Number(text);
  if (value > 0 && value <= 3600) {
    return value;
  }
  throw new InvalidArgumentError("Give a number of seconds, above 0 and at most 3600.");
}

/** Commander drops the `--`, so only the raw arguments tell which words are the server's command. */
export function splitAtDashes(words: string[]): { ownWords: string[]; commandWords?: string[] } {
  const dashes = process.argv.indexOf("--");
  if (dashes < 0) {
    return { ownWords: words };
  }
  const commandWords = process.argv.slice(dashes + 1);
  return { ownWords: words.slice(0, words.length - commandWords.length), commandWords };
}

export function chooseTarget(commandName: string, choice: TargetChoice): Target {
  const { folders, commandWords, url, header = [], patience } = choice;
  const named = [...folders, commandWords, url].filter((each) => each !== undefined);
  if (named.length > 1) {
    throw new UsageError(
      "Name one server at a time: a folder, a --url, or a command after --, as in:\n\n" +
        `  create-mcp-server ${commandName} -- node server.js`,
    );
  }

  if (url !== undefined) {
    return urlTarget(url, header, patience);
  }
  if (header.length > 0) {
    throw new UsageError("--header applies only to --url.");
  }
  if (commandWords) {
    return commandTarget(commandWords);
  }

  const [folder = "."] = folders;
  if (/^https?:\/\//.test(folder)) {
    throw new UsageError("Put --url before a URL.");
  }
  return projectTarget(folder, commandName);
}
