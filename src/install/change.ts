// Decides what install and uninstall would do to one host's file. Nothing here writes.
import { isDeepStrictEqual } from "node:util";
import type { Choice } from "../choices.ts";
import { UsageError } from "../errors.ts";
import { type EntryOptions, hostEntry, launchFor } from "../hosts/entry.ts";
import { type Location, locate, type Scope, thisMachine } from "../hosts/files.ts";
import { hostConfig } from "../hosts/snippet.ts";
import { hosts } from "../hosts/table.ts";
import type { Launch, Project } from "../settings/project.ts";
import { belongsTo, mergeEntry, urlOf, variablesOf } from "./existing.ts";
import { type HostFile, readHostFile, withEntry } from "./host-file.ts";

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
  launch?: Launch;
  edit?: { file: HostFile; text: string };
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

/** The launch with the variables that the user wrote into the entry, apart from references. */
function launchOf(id: Choice<"host">, project: Project, entry: unknown): Launch {
  const launch = launchFor(id, project);
  const literal = Object.entries(variablesOf(entry)).filter(
    ([, value]) => !hosts[id].expands?.test(value),
  );
  return { ...launch, env: { ...Object.fromEntries(literal), ...launch.env } };
}

export async function planInstall(
  id: Choice<"host">,
  project: Project,
  options: ChangeOptions,
): Promise<Change> {
  const location = locationOf(id, project, options.scope);
  const { entry, obstacles } = hostEntry(id, project, options);
  if (obstacles.length > 0) throw new UsageError(obstacles.join("\n"));
  const config = hostConfig(id, project, options);
  if (!entry || location.guessed) {
    return {
      host: id,
      action: "manual",
      file: config.file,
      snippet: config.text,
      notes: config.notes,
    };
  }
  const file = await openFile(id, location, project.name);
  const isNew = file.entry === undefined;
  const ours = isOurs(id, file.entry, project, options);
  if (!isNew && !ours && !options.force) refuseOthers(file, project, "replace");
  const wanted = ours ? mergeEntry(file.entry, entry, project.secrets) : entry;
  const text = withEntry(file, wanted);
  const isSame = file.bytes?.equals(Buffer.from(text));
  const kept = Object.keys(variablesOf(wanted)).filter((name) => !(name in variablesOf(entry)));
  return {
    host: id,
    action: isSame ? "unchanged" : isNew ? "added" : ours ? "updated" : "replaced",
    file: file.path,
    notes: [
      ...file.notes,
      ...(kept.length > 0 ? [`The entry keeps its own ${kept.join(", ")}.`] : []),
      ...config.notes,
    ],
    ...(!options.url && { launch: launchOf(id, project, wanted) }),
    ...(!isSame && { edit: { file, text } }),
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
  const isAsInstalled =
    project.auth === "token" &&
    hosts[id].reference &&
    isDeepStrictEqual(file.entry, hostEntry(id, project, { url }).entry);
  if (!isAsInstalled && !isOurs(id, file.entry, project, options) && !options.force) {
    refuseOthers(file, project, "remove");
  }
  const edit = { file, text: withEntry(file, undefined) };
  return { host: id, action: "removed", file: file.path, notes: [], edit };
}
