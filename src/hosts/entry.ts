import path from "node:path";
import type { Choice } from "../settings/choices.ts";
import type { Launch, Project } from "../settings/project.ts";
import type { Scope } from "./files.ts";
import { brokenArguments, isInside, launchFor } from "./host-launch.ts";
import { type Entry, hosts } from "./table.ts";
import { isVersionedPath } from "./versioned-path.ts";

export const tokenVariable = "MCP_TOKEN";
export const defaultUrl = "http://127.0.0.1:3000/mcp";

export interface EntryOptions {
  scope?: Scope | undefined;
  /** Connect over HTTP instead of starting the server. */
  url?: string | undefined;
  /** Further variables for the server, which may be secrets. */
  env?: Record<string, string> | undefined;
}

export interface HostEntry {
  /** Undefined when the host's file cannot hold it; the notes then say what to do. */
  entry: Entry | undefined;
  /** What the user must know or do. */
  notes: string[];
  /** Why the host would not run this entry as written. */
  obstacles: string[];
}

function wordsOf({ command, args, env }: Launch): string[] {
  return [command, ...args, ...Object.values(env)];
}

function relativeTo(workspace: string, dir: string, { command, args, env }: Launch): Launch {
  const portable = (word: string): string => {
    if (word !== dir && !isInside(dir, word)) return word;
    const rest = word.slice(dir.length);
    return workspace + (rest.startsWith("\\") ? rest.replaceAll("\\", "/") : rest);
  };
  return {
    command: portable(command),
    args: args.map(portable),
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, portable(value)])),
  };
}

function pathNotes(id: Choice<"host">, project: Project, launch: Launch, scope: Scope): string[] {
  const { title } = hosts[id];
  const { command, args } = project.launch;
  const notes: string[] = [];
  if (launch.command !== command && launch.env.PATH) {
    notes.push(`${title} allows no space in "command", so the entry finds the program by PATH.`);
  }
  for (const word of brokenArguments(id, project)) {
    notes.push(`Warning: ${title}'s CLI cannot start this, as its shell would split ${word}.`);
  }
  const interpreters = [command, ...args.filter((_, at) => args[at - 1] === "--python")];
  for (const each of interpreters.filter((file) => !isInside(project.dir, file))) {
    if (!isVersionedPath(each)) continue;
    notes.push(
      `Warning: ${each} belongs to one version, and the entry stops working when that is removed. Run install again after an upgrade.`,
    );
  }

  const localPaths = wordsOf(launch).filter((word) => path.win32.isAbsolute(word));
  if (scope === "project" && localPaths.length > 0) {
    notes.push(
      `Warning: the entry holds local paths, which will not work on another machine: ${localPaths.join(", ")}. Keep the file out of git, or change them before you commit it.`,
    );
  }
  return notes;
}

function misreadings(id: Choice<"host">, launch: Launch, env: Record<string, string>): string[] {
  const { title, expands, workspace } = hosts[id];
  const inPaths = wordsOf(launch).flatMap((word) => {
    const ownText = workspace && word.startsWith(workspace) ? word.slice(workspace.length) : word;
    const variable = expands?.exec(ownText)?.[0];
    return variable
      ? `${title} would read ${variable} in ${word} as a variable. Move it to a path without that text.`
      : [];
  });
  const inValues = Object.entries(env)
    .filter(([, value]) => expands?.test(value))
    .map(
      ([name]) =>
        `${title} would read a part of the value of ${name} as a variable. Put it in the project's .env instead.`,
    );
  return [...inPaths, ...inValues];
}

function stdioEntry(
  id: Choice<"host">,
  project: Project,
  scope: Scope,
  env: Record<string, string>,
): HostEntry {
  const { title, stdio, reference, workspace } = hosts[id];
  const { name, dir, secrets } = project;
  const absolute = launchFor(id, project);
  const launch = scope === "project" && workspace ? relativeTo(workspace, dir, absolute) : absolute;
  const secretNotes = secrets.map((secret) =>
    reference
      ? `Set ${secret} in the environment that ${title} starts in, or put it in the project's .env and install again.`
      : `${title} cannot refer to a variable, so put ${secret} in the project's .env, or give it with install --env ${secret}=VALUE.`,
  );
  return {
    entry: stdio({ name, ...launch, env: { ...launch.env, ...env }, secrets }, reference),
    notes: [...secretNotes, ...pathNotes(id, project, launch, scope)],
    obstacles: misreadings(id, launch, env),
  };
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
  { scope = "user", url, env = {} }: EntryOptions = {},
): HostEntry {
  const { title, reservedNames } = hosts[id];
  const result = url ? httpEntry(id, project, url) : stdioEntry(id, project, scope, env);
  if (reservedNames?.includes(project.name)) {
    result.obstacles.push(
      `${title} keeps the name "${project.name}" for itself. Change the name in mcp-server.json and run update.`,
    );
  }
  return result;
}
