import type { Choice } from "../settings/choices.ts";
import type { Project } from "../settings/project.ts";
import { type EntryOptions, hostEntry } from "./entry.ts";
import { locate, thisMachine } from "./files.ts";
import { formatEntry } from "./format.ts";
import { hosts, type Syntax } from "./table.ts";

export interface Snippet {
  syntax: Syntax;
  /** Has no final line break. Empty when the host's file cannot hold the entry. */
  text: string;
}

/** The text to merge into a host's file. Pure. */
export function hostSnippet(id: Choice<"host">, project: Project, options?: EntryOptions): Snippet {
  const { syntax, key } = hosts[id];
  const { entry } = hostEntry(id, project, options);
  return { syntax, text: entry ? formatEntry(syntax, key, project.name, entry) : "" };
}

export interface HostConfig extends Snippet {
  host: Choice<"host">;
  /** Null when the host has no file for this entry. */
  file: string | null;
  notes: string[];
  link?: string | undefined;
  command?: string | undefined;
}

/** What a user of this machine needs to add the server to a host by hand. */
export function hostConfig(
  id: Choice<"host">,
  project: Project,
  options: EntryOptions = {},
): HostConfig {
  const { title, syntax, activate, activateInProject } = hosts[id];
  const { scope = "user" } = options;
  const location = locate(id, scope, project.dir, thisMachine());
  const { entry, notes, obstacles } = hostEntry(id, project, options);
  if (!location) {
    const note = `${title} has no project file. Use --scope user.`;
    return { host: id, file: null, syntax, text: "", notes: [note] };
  }
  if (!entry) return { host: id, file: null, syntax, text: "", notes };
  return {
    host: id,
    file: location.file,
    ...hostSnippet(id, project, options),
    notes: [
      ...obstacles.map((obstacle) => `Warning: ${obstacle}`),
      ...(location.guessed
        ? [`That folder is not there. Open the file from ${title}'s own MCP settings instead.`]
        : []),
      ...notes,
      (scope === "project" && activateInProject) || activate,
    ],
  };
}

export function describeConfig({ host, file, text, notes, link, command }: HostConfig): string {
  const { title } = hosts[host];
  return [
    ...(file ? [`${title}: add this to ${file}`, text] : []),
    ...(command ? [`Or run:\n${command}`] : []),
    ...(link
      ? [`Or open this link${host === "trae" ? " (Chinese edition: trae-cn://)" : ""}:\n${link}`]
      : []),
    notes.join("\n"),
  ].join("\n\n");
}

/** For each host: which file, what to put there, and what to do next. */
export function describeHostConfig(ids: readonly Choice<"host">[], project: Project): string {
  return ids.map((id) => describeConfig(hostConfig(id, project))).join("\n\n\n");
}
