import path from "node:path";
import type { Choice } from "../choices.ts";
import type { Launch, Project } from "../settings/project.ts";
import type { Scope } from "./files.ts";
import { type Entry, hosts } from "./table.ts";

const tokenVariable = "MCP_TOKEN";
export const defaultUrl = "http://127.0.0.1:3000/mcp";

export interface EntryOptions {
  scope?: Scope | undefined;
  /** Connect over HTTP instead of starting the server. */
  url?: string | undefined;
}

export interface HostEntry {
  /** Undefined when the host's file cannot hold it; the notes then say what to do. */
  entry: Entry | undefined;
  /** What the user must know or do. */
  notes: string[];
  /** Why the host would not run this entry as written. */
  obstacles: string[];
}

/** The command that this host is given, before any workspace variable stands in for a path. */
export function launchFor(id: Choice<"host">, { launch }: Project): Launch {
  if (id !== "trae" || !launch.command.includes(" ")) return launch;
  // Trae allows no space in a command, so the program is found through PATH instead.
  const { dir, base } = path.win32.parse(launch.command);
  return { ...launch, command: base, env: { ...launch.env, PATH: dir } };
}

export function isInside(folder: string, file: string): boolean {
  return file.startsWith(`${folder}/`) || file.startsWith(`${folder}\\`);
}

function wordsOf({ command, args, env }: Launch): string[] {
  return [command, ...args, ...Object.values(env)];
}

function relativeTo(workspace: string, dir: string, { command, args, env }: Launch): Launch {
  const portable = (word: string): string => {
    if (!isInside(dir, word)) return word;
    const rest = word.slice(dir.length);
    return workspace + (rest.startsWith("\\") ? rest.replaceAll("\\", "/") : rest);
  };
  return {
    command: portable(command),
    args: args.map(portable),
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, portable(value)])),
  };
}

function stdioEntry(id: Choice<"host">, project: Project, scope: Scope): HostEntry {
  const { title, stdio, reference, expands, workspace } = hosts[id];
  const { name, dir, secrets } = project;
  const absolute = launchFor(id, project);
  const launch = scope === "project" && workspace ? relativeTo(workspace, dir, absolute) : absolute;
  const notes = secrets.map((secret) =>
    reference
      ? `Set ${secret} in the environment that ${title} starts in.`
      : `${title} cannot refer to a variable, so add ${secret} to the entry yourself: "env": { "${secret}": "<value>" }`,
  );
  if (absolute !== project.launch) {
    notes.push(`${title} allows no space in "command", so the entry finds the program by PATH.`);
  }
  const localPaths = wordsOf(launch).filter((word) => path.win32.isAbsolute(word));
  if (scope === "project" && localPaths.length > 0) {
    notes.push(
      `Warning: the entry holds local paths, which will not work on another machine: ${localPaths.join(", ")}. Keep the file out of git, or change them before you commit it.`,
    );
  }
  const obstacles = wordsOf(launch).flatMap((word) => {
    const ownText = workspace && word.startsWith(workspace) ? word.slice(workspace.length) : word;
    const variable = expands?.exec(ownText)?.[0];
    return variable
      ? `${title} would read ${variable} in ${word} as a variable. Move it to a path without that text.`
      : [];
  });
  return { entry: stdio({ name, ...launch, secrets }, reference), notes, obstacles };
}

function httpEntry(id: Choice<"host">, { name, auth }: Project, url: string): HostEntry {
  const { title, http, reference, expands } = hosts[id];
  if (!http) {
    const note = `${title}'s file cannot hold a URL. Add a public HTTPS address under Settings, Connectors; or leave out --url, and ${title} starts the server itself.`;
    return { entry: undefined, notes: [note], obstacles: [] };
  }
  const token = auth === "token" ? tokenVariable : undefined;
  const notes: string[] = [];
  if (token) {
    notes.push(
      reference
        ? `If the server asks for a token, set ${token} in the environment that ${title} starts in.`
        : `${title} cannot refer to a variable, so add the value of ${token} to the entry yourself: "headers": { "Authorization": "Bearer <token>" }`,
    );
  }
  const variable = expands?.exec(url)?.[0];
  const obstacles = variable ? [`${title} would read ${variable} in ${url} as a variable.`] : [];
  return { entry: http({ name, url, token }, reference), notes, obstacles };
}

/** The project's entry in one host's own shape. Pure. */
export function hostEntry(
  id: Choice<"host">,
  project: Project,
  { scope = "user", url }: EntryOptions = {},
): HostEntry {
  const { title, reservedNames } = hosts[id];
  const result = url ? httpEntry(id, project, url) : stdioEntry(id, project, scope);
  if (reservedNames?.includes(project.name)) {
    result.obstacles.push(
      `${title} keeps the name "${project.name}" for itself. Change the name in mcp-server.json and run update.`,
    );
  }
  return result;
}
