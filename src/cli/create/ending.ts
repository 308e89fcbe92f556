// What a run prints once the project is there. Plain lines, since all of it is meant to be copied.
import path from "node:path";
import { describeHostConfig } from "../../hosts/snippet.ts";
import { languages } from "../../project/languages/index.ts";
import { flagWords, ownCommand } from "../../settings/replay.ts";
import { commandLine } from "../../system/terminal/shell.ts";
import type { Draft } from "./create.ts";

const section = (heading: string, ...commands: string[]): string =>
  [`${heading}:`, ...commands].join("\n  ");

/** The project's folder as a person would type it here. */
function folderOf({ project }: Draft): string {
  const relative = path.relative(process.cwd(), project.dir);
  if (relative.startsWith("..") || path.isAbsolute(relative)) return project.dir;
  // A bare name could be taken for a flag or a subcommand.
  return relative ? `.${path.sep}${relative}` : ".";
}

function inFolder(draft: Draft, commands: string[][]): string[] {
  const folder = folderOf(draft);
  const all = folder === "." ? commands : [["cd", folder], ...commands];
  return all.map((words) => commandLine(words));
}

function pendingInstall({ answers: { settings }, steps }: Draft): string[][] {
  const language = languages[settings.language];
  const isPending = language.needsInstall(settings) && !steps.install;
  return isPending ? language.steps(settings, process.platform).install : [];
}

function repeatSection(draft: Draft): string {
  const { yes: _yes, dryRun: _dryRun, json: _json, ...given } = draft.flags;
  const flags = flagWords({ ...given, ...draft.steps });
  const folder = folderOf(draft);
  const additions = draft.more.map(({ source = "", ...own }) =>
    ownCommand(["add", "source", source, ...flagWords(own), "--dir", folder, "--yes"]),
  );
  return section("To repeat this run", ownCommand([folder, ...flags, "--yes"]), ...additions);
}

function callSection({ project, sources }: Draft, folder: string): string {
  const required = project.variables.filter(({ optional }) => !optional).map(({ name }) => name);
  const missing = [...project.secrets, ...required].filter((name) => !process.env[name]);
  const heading =
    missing.length > 0
      ? `Put ${missing.join(" and ")} into the project's .env, then call a tool`
      : "Call a tool";
  const { words } = sources[0].exampleCall;
  return section(heading, ownCommand([...words, "--dir", folder]));
}

export function describeEnding(draft: Draft): string {
  const { project, answers } = draft;
  const { test } = languages[project.language].steps(answers.settings, process.platform);
  const hosts = project.hosts.length > 0 ? project.hosts : (["claude-desktop"] as const);
  return [
    describeHostConfig(hosts, project).trimEnd(),
    section("For any other host", ownCommand(["config", folderOf(draft), "--host", "cursor"])),
    repeatSection(draft),
    section("Next steps", ...inFolder(draft, [...pendingInstall(draft), test])),
    ...draft.sources.flatMap(({ kind, settings }) => kind.advice?.(settings) ?? []),
    callSection(draft, project.dir),
  ].join("\n\n");
}

/** Fits a terminal of 24 lines. */
export function describeShortEnding(draft: Draft, isInHosts: boolean): string {
  const { project, answers } = draft;
  const folder = folderOf(draft);
  const tools = `${languages[project.language].sourceFolder(answers.settings)}/tools/`;
  const host = project.hosts.length > 0 ? [] : ["--host", "claude-desktop"];
  const install = pendingInstall(draft);

  const sections = [`To add a tool, add a file to ${tools}. The README shows how.`];
  sections.push(repeatSection(draft));
  if (!isInHosts)
    sections.push(section("Add it to a host", ownCommand(["install", folder, ...host])));
  if (install.length > 0) sections.push(section("Install it", ...inFolder(draft, install)));
  // After a `cd`, only the absolute path still leads to the project.
  sections.push(callSection(draft, install.length > 0 ? project.dir : folder));
  return sections.join("\n\n");
}
