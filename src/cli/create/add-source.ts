import path from "node:path";
import { checkedSourceName, decideSource } from "../../project/add/source.ts";
import { changeProject } from "../../project/change/apply.ts";
import { stepsAfter } from "../../project/change/install-or-build.ts";
import type { ChangeFlags } from "../../project/change/project-change.ts";
import { loadAnswers } from "../../project/load.ts";
import type { ProjectFlags } from "../../settings/flags.ts";
import { settleFrom } from "../../settings/sheet-flags.ts";
import { sourcesOf } from "../../sources/index.ts";
import { UsageError } from "../../system/errors.ts";
import { isInteractive } from "../../system/terminal/interactive.ts";
import { catchInterruption } from "../../system/terminal/interruption.ts";
import type { Spreadsheets } from "./spreadsheets.ts";

type Flags = ProjectFlags & ChangeFlags & { dir: string };

/** In a terminal, it asks for what the flags leave open. */
export async function addSource(name: string | undefined, given: Flags): Promise<void> {
  settleFrom(given);
  const dir = path.resolve(given.dir);
  const before = loadAnswers(dir);
  const source = name === undefined ? undefined : checkedSourceName(name, before.settings);
  const flags = isInteractive(given)
    ? await (await import("../wizard/questions.ts")).askSource({ ...given, source }, dir, before)
    : { ...given, source };
  if (flags.source === undefined) {
    throw new UsageError("Name the source: create-mcp-server add source NAME");
  }

  let spreadsheets: Spreadsheets | undefined;
  await changeProject(dir, flags, async () => {
    const change = await decideSource(dir, flags);
    if (!flags.from) return change;

    const { spreadsheetsFor } = await import("./spreadsheets.ts");
    const sources = sourcesOf(change.settings);
    const { willStart } = stepsAfter(change, flags);
    spreadsheets = await spreadsheetsFor(dir, sources, flags, willStart);
    change.notices.unshift(spreadsheets.describe());
    change.warnings.push(...spreadsheets.warnings);
    return change;
  });
  if (spreadsheets?.canImport && !flags.dryRun) {
    await spreadsheets.importRows(catchInterruption().signal);
    (flags.json ? console.error : console.log)("Imported the rows");
  }
}
