// Decides what install and uninstall would do to one host's file. Nothing here writes.

import { valueAt } from "../../hosts/edit/editor.ts";
import { type EntryOptions, hostEntry, tokenVariable } from "../../hosts/entry.ts";
import { headersOf, urlOf, variablesOf } from "../../hosts/entry-fields.ts";
import { type Location, locate, type Scope, thisMachine } from "../../hosts/files.ts";
import { launchFor } from "../../hosts/host-launch.ts";
import { hostConfig } from "../../hosts/snippet.ts";
import { type Entry, type HostLaunch, hosts } from "../../hosts/table.ts";
import { envFileVariables, type Variables } from "../../project/env-file.ts";
import type { Choice } from "../../settings/choices.ts";
import type { Project } from "../../settings/project.ts";
import { UsageError } from "../../system/errors.ts";
import { HIDDEN } from "./diff.ts";
import { belongsTo, isSwitchedOff, mergeEntry, withoutReferences } from "./existing.ts";
import { type HostFile, readHostFile, withEntry } from "./host-file.ts";
import { missingVariableNotes, secretsAmong, withoutSupplied } from "./variables.ts";
import type { Edit } from "./write-host-file.ts";

export interface ChangeOptions extends EntryOptions {
  scope: Scope;
  force?: boolean | undefined;
  dryRun?: boolean | undefined;
}

export interface Change {
  host: Choice<"host">;
  /** "manual": there is no file that can be trusted to work, so the user must add the entry. */
  action: "added" | "updated" | "replaced" | "unchanged" | "removed" | "absent" | "manual";
  file: string | null;
  notes: string[];
  /** What to add by hand. */
  snippet?: string;
  /** What the host will start. */
  launch?: HostLaunch;
  edit?: Edit;
}

function locationOf(id: Choice<"host">, project: Project, scope: Scope): Location {
  const location = locate(id, scope, project.dir, thisMachine());
  if (!location) throw new UsageError(`${hosts[id].title} has no project file. Use --scope user.`);
  return location;
}

/** Of the files that the host reads, the one that has the server already, or else the usual one. */
async function openFile(id: Choice<"host">, location: Location, name: string): Promise<HostFile> {
  const usual = await readHostFile(location.file, hosts[id], name);
  for (const other of location.candidates.filter((each) => each !== location.file)) {
    if (usual.entry !== undefined) break;
    const file = await readHostFile(other, hosts[id], name);
    if (file.entry !== undefined) return file;
  }
  return usual;
}

function isOurs(
  id: Choice<"host">,
  entry: unknown,
  project: Project,
  options: ChangeOptions,
): boolean {
  const workspace = options.scope === "project" ? hosts[id].workspace : undefined;
  return belongsTo(entry, project, { url: options.url, workspace });
}

function refuseOthers(file: HostFile, { name }: Project, verb: string): never {
  const target = urlOf(file.entry) ? "has another address" : "does not start this project";
  throw new UsageError(
    `${file.path} already has a server named "${name}" that ${target}. Use --force to ${verb} it.`,
  );
}

/** The variables whose values stand in the entry, as opposed to references. */
function literalVariables(id: Choice<"host">, entry: unknown): Variables {
  return Object.fromEntries(
    Object.entries(variablesOf(entry)).filter(([, value]) => !hosts[id].expands?.test(value)),
  );
}

function launchOf(
  id: Choice<"host">,
  project: Project,
  entry: Entry,
  given?: Variables,
): HostLaunch {
  const launch = launchFor(id, project);
  return { ...launch, env: { ...literalVariables(id, entry), ...launch.env, ...given } };
}

function planManual(id: Choice<"host">, project: Project, options: ChangeOptions): Change {
  const secrets = Object.keys(secretsAmong(options.env ?? {}, project));
  const env = { ...options.env, ...Object.fromEntries(secrets.map((name) => [name, HIDDEN])) };
  const { file, text, notes } = hostConfig(id, project, { ...options, env });
  const fillIn = secrets.map((name) => `Put the value of ${name} in place of ${HIDDEN}.`);
  return { host: id, action: "manual", file, snippet: text, notes: [...fillIn, ...notes] };
}

/** What the user should know about the parts of the entry that were theirs. */
function ownSettingsNotes(old: unknown, fresh: Entry, merged: Entry): string[] {
  const namesOnlyIn = (one: unknown, other: unknown): string =>
    Object.keys(variablesOf(one))
      .filter((name) => !(name in variablesOf(other)))
      .join(", ");
  const kept = namesOnlyIn(merged, fresh);
  const dropped = namesOnlyIn(old, merged);
  return [
    kept && `The entry keeps its own ${kept}.`,
    dropped && `The entry no longer sets ${dropped}.`,
    isSwitchedOff(merged) ? "The entry is switched off, and stays so." : "",
  ].filter(Boolean);
}

function actionOf(file: HostFile, text: string, ours: boolean): Change["action"] {
  if (file.bytes?.equals(Buffer.from(text))) return "unchanged";
  if (file.entry === undefined) return "added";
  return ours ? "updated" : "replaced";
}

export async function planInstall(
  id: Choice<"host">,
  project: Project,
  options: ChangeOptions,
): Promise<Change> {
  const supplied = { ...envFileVariables(project.dir), ...options.env };
  const subject = withoutSupplied(project, supplied);
  const location = locationOf(id, project, options.scope);
  const { entry, obstacles } = hostEntry(id, subject, options);
  if (obstacles.length > 0) throw new UsageError(obstacles.join("\n"));
  if (!entry || location.guessed) return planManual(id, subject, options);

  const file = await openFile(id, location, project.name);
  const ours = isOurs(id, file.entry, project, options);
  if (file.entry !== undefined && !ours && !options.force) refuseOthers(file, project, "replace");

  const merged = ours ? mergeEntry(file.entry, entry, subject.secrets) : entry;
  const needless = project.secrets.filter((name) => supplied[name] || !hosts[id].reference);
  const wanted = withoutReferences(merged, needless, hosts[id]);
  const text = withEntry(file, wanted);
  const action = actionOf(file, text, ours);
  const holdsSecret = Object.keys(secretsAmong(options.env ?? {}, project)).length > 0;
  const notes = [
    ...file.notes,
    ...(ours ? ownSettingsNotes(file.entry, entry, wanted) : []),
    ...(options.url ? [] : missingVariableNotes(project, { ...supplied, ...variablesOf(wanted) })),
    ...hostConfig(id, subject, options).notes,
  ];
  return {
    host: id,
    action,
    file: file.path,
    notes,
    ...(!options.url && { launch: launchOf(id, subject, wanted, options.env) }),
    ...(action !== "unchanged" && { edit: { file, text, holdsSecret } }),
  };
}

export async function planUninstall(
  id: Choice<"host">,
  project: Project,
  options: ChangeOptions,
): Promise<Change> {
  const file = await openFile(id, locationOf(id, project, options.scope), project.name);
  if (file.entry === undefined) return { host: id, action: "absent", file: file.path, notes: [] };
  // At any address, an entry that names this project's token just as install does is taken for ours.
  const url = urlOf(file.entry);
  const { reference, partialReference } = hosts[id];
  const token = (reference ?? partialReference)?.(tokenVariable);
  const isAsInstalled =
    url !== undefined &&
    project.auth === "token" &&
    (headersOf(file.entry).Authorization === `Bearer ${token}` ||
      valueAt(file.entry, ["bearer_token_env_var"]) === tokenVariable);
  if (!isAsInstalled && !isOurs(id, file.entry, project, options) && !options.force) {
    refuseOthers(file, project, "remove");
  }
  const edit = { file, text: withEntry(file, undefined) };
  return { host: id, action: "removed", file: file.path, notes: [], edit };
}
