import { Command, Option } from "commander";
import { perform } from "../../inspect/call/call.ts";
import { openProject } from "../../inspect/call/project.ts";
import { formAsker, readTerminalLine } from "../../inspect/call/questions.ts";
import { parseRequest, type RequestFlags, withRequestOptions } from "../../inspect/call/request.ts";
import { Client, type ClientOptions } from "../../inspect/client/client.ts";
import type { Era } from "../../inspect/client/protocol.ts";
import {
  chooseTarget,
  headerOption,
  parseSeconds,
  splitAtDashes,
  urlOption,
} from "../../inspect/client/target-flags.ts";
import { isInteractive, needlessYes } from "../../system/terminal/interactive.ts";

interface Flags extends RequestFlags {
  dir?: string;
  url?: string;
  header?: string[];
  era?: Era;
  timeout?: number;
  yes?: boolean;
}

const RATE_LIMIT_PATIENCE = 60_000;

export const command = withRequestOptions(new Command())
  .description("List what a server offers, call a tool, read a resource or get a prompt.")
  .usage("[TOOL] [NAME=VALUE ...] [options] [--dir DIR | --url URL | -- COMMAND ARGS...]")
  .option("--dir <dir>", "a generated project (default: this folder)")
  .addOption(urlOption())
  .addOption(headerOption())
  .addOption(
    new Option("--era <era>", "the protocol's era (default: one that the server speaks)").choices([
      "legacy",
      "modern",
    ]),
  )
  .option(
    "--timeout <seconds>",
    "give up after this long without a reply or progress",
    parseSeconds,
  )
  .addOption(needlessYes())
  .action(async (words: string[], flags: Flags) => {
    const { ownWords, commandWords } = splitAtDashes(words);
    const request = parseRequest(ownWords, flags);
    const timeout = flags.timeout && flags.timeout * 1000;
    const target = chooseTarget("call", {
      ...flags,
      folders: flags.dir === undefined ? [] : [flags.dir],
      commandWords,
      patience: timeout ?? RATE_LIMIT_PATIENCE,
    });

    const options: ClientOptions = {
      era: flags.era,
      timeout,
      ask: isInteractive(flags) ? formAsker(readTerminalLine) : undefined,
    };
    const open = (): Promise<Client> => Client.open(target, options);
    const client = await (target.project ? openProject(target.project.dir, open) : open());
    try {
      process.exitCode = await perform(client, request, Boolean(flags.json));
    } finally {
      await client.close();
    }
  });
