// What the config, install and uninstall commands have in common.
import { Command, Option } from "commander";
import { detectHosts } from "../../hosts/detect.ts";
import { defaultUrl } from "../../hosts/entry.ts";
import type { Scope } from "../../hosts/files.ts";
import { loadProject } from "../../project/load.ts";
import { type Choice, choices } from "../../settings/choices.ts";
import { parseHosts } from "../../settings/flags.ts";
import type { Project } from "../../settings/project.ts";
import { ownCommand } from "../../settings/replay.ts";
import { UsageError } from "../../system/errors.ts";
import { needlessYes } from "../../system/terminal/interactive.ts";

export interface HostFlags {
  host?: Choice<"host">[];
  scope: Scope;
  url?: string;
  json?: boolean;
  force?: boolean;
  dryRun?: boolean;
}

/** Throws its own error, since commander's would repeat an address that holds a password. */
function parseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new UsageError(
      `--url takes an address such as ${defaultUrl}. A project's folder goes before the flag.`,
    );
  }
  if (url.username || url.password) {
    throw new UsageError(
      "The address after --url holds a login, which would be written to a file. Leave it out.",
    );
  }
  return url.href;
}

export function hostCommand(description: string): Command {
  return new Command()
    .description(description)
    .argument("[dir]", "the project's folder", ".")
    .option(
      "--host <ids>",
      `separated by commas: ${choices.host.join(", ")} (default: the project's hosts)`,
      parseHosts,
    )
    .addOption(
      new Option("--scope <scope>", "the user's own file, or one in the project's folder")
        .choices(["user", "project"])
        .default("user"),
    )
    .addOption(
      new Option("--url [url]", "the server's HTTP address, instead of a command that starts it")
        .preset(defaultUrl)
        .argParser(parseUrl),
    )
    .option("--json", "print one JSON object")
    .addOption(needlessYes());
}

/** For the commands that write. */
export function editingCommand(description: string, force: string): Command {
  return hostCommand(description)
    .option("--force", force)
    .option("--dry-run", "show the change and write nothing");
}

export function openProject(dir: string, { url }: HostFlags): Project {
  const project = loadProject(dir);
  if (url && project.transport !== "http") {
    throw new UsageError(
      `This server speaks only stdio, so it has no URL. Leave out --url, or add HTTP first:\n${ownCommand(["update", dir, "--transport", "http"])}`,
    );
  }
  return project;
}

/** A file outside the project is changed only for a host that the user has named. */
export function hostsToEdit(project: Project, { host }: HostFlags): Choice<"host">[] {
  const ids = host ?? project.hosts;
  if (ids.length > 0) return ids;
  const found = detectHosts();
  throw new UsageError(
    found.length > 0
      ? `Name a host. On this machine: --host ${found.join(",")}`
      : `Name a host with --host: ${choices.host.join(", ")}.`,
  );
}
