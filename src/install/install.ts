import { isDeepStrictEqual } from "node:util";
import type { Choice } from "../choices.ts";
import { Failure, UsageError } from "../errors.ts";
import { hosts } from "../hosts/table.ts";
import type { Launch, Project } from "../settings/project.ts";
import { ownCommand } from "../terminal/replay.ts";
import { type Change, type ChangeOptions, planInstall, planUninstall } from "./change.ts";
import { diffOf } from "./diff.ts";
import { refuseReadOnly, writeHostFile } from "./host-file.ts";
import { proveLaunch } from "./start-test.ts";

export interface HostResult extends Omit<Change, "edit" | "launch"> {
  backup?: string | undefined;
  /** Only in a dry run. */
  diff?: string;
}

export interface Outcome {
  name: string;
  dryRun: boolean;
  /** How many tools the server listed. Absent when nothing was started. */
  tools?: number | undefined;
  url?: string | undefined;
  hosts: HostResult[];
}

type Plan = (id: Choice<"host">) => Promise<Change>;

/** One host's problem stops them all, and every problem is reported at once. */
async function planAll(ids: readonly Choice<"host">[], plan: Plan): Promise<Change[]> {
  const changes: Change[] = [];
  const problems: Failure[] = [];
  for (const id of ids) {
    try {
      const change = await plan(id);
      if (change.edit) await refuseReadOnly(change.edit.file);
      changes.push(change);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problems.push(error);
    }
  }
  if (problems.length === 0) return changes;
  const message = [...problems.map((each) => each.message), "Nothing was written."].join("\n");
  throw problems.every((each) => each instanceof UsageError)
    ? new UsageError(message)
    : new Failure(message);
}

async function apply(changes: Change[], project: Project, dryRun: boolean): Promise<HostResult[]> {
  const results: HostResult[] = [];
  for (const { edit, launch: _, ...result } of changes) {
    if (!edit) results.push(result);
    else if (dryRun) results.push({ ...result, diff: diffOf(edit.file, edit.text, project) });
    else {
      const backup = await writeHostFile(edit.file, edit.text).catch((error: Error) => {
        const done = results
          .filter((each) => "backup" in each)
          .map(({ file }) => `\n${file} was changed.`);
        throw new Failure(`Cannot write ${edit.file.path}: ${error.message}${done.join("")}`);
      });
      results.push({ ...result, backup });
    }
  }
  return results;
}

/** Starts the server as each host would and, only if that works, writes its entry. */
export async function installIntoHosts(
  project: Project,
  ids: readonly Choice<"host">[],
  options: ChangeOptions,
): Promise<Outcome> {
  const { url, dryRun = false } = options;
  const plan: Plan = (id) => planInstall(id, project, options);
  const proven: Launch[] = [];
  let tools: number | undefined;
  for (const { launch } of await planAll(ids, plan)) {
    if (!launch || proven.some((each) => isDeepStrictEqual(each, launch))) continue;
    tools = await proveLaunch(launch, project);
    proven.push(launch);
  }
  // A running host may have saved its file while the server was starting, so it is read again.
  const results = await apply(await planAll(ids, plan), project, dryRun);
  return { name: project.name, dryRun, tools, url, hosts: results };
}

export async function uninstallFromHosts(
  project: Project,
  ids: readonly Choice<"host">[],
  options: ChangeOptions,
): Promise<Outcome> {
  const { dryRun = false } = options;
  const changes = await planAll(ids, (id) => planUninstall(id, project, options));
  return { name: project.name, dryRun, hosts: await apply(changes, project, dryRun) };
}

function headline({ host, action, file }: HostResult, { name, dryRun }: Outcome): string {
  const did = (past: string, verb: string): string => (dryRun ? `would ${verb}` : past);
  const sentences: Record<Change["action"], string> = {
    added: `${did("added", "add")} "${name}" to ${file}`,
    updated: `${did("updated", "update")} "${name}" in ${file}`,
    replaced: `${did("replaced", "replace")} the other "${name}" in ${file}`,
    removed: `${did("removed", "remove")} "${name}" from ${file}`,
    unchanged: `"${name}" is already in ${file}; nothing changed`,
    absent: `"${name}" is not in ${file}; nothing changed`,
    manual: file ? `not installed. Add this yourself, probably to ${file}` : "not installed",
  };
  return `${hosts[host].title}: ${sentences[action]}`;
}

/** The report of an install or an uninstall, for a person. */
export function describeInstall(outcome: Outcome): string {
  const { tools, url } = outcome;
  const paragraphs = outcome.hosts.map((result) => {
    const { snippet, diff, backup, notes } = result;
    const kept = backup && `The file as it was: ${backup}`;
    const block = snippet || diff;
    return [headline(result, outcome), block && `\n${block}\n`, kept, ...notes]
      .filter(Boolean)
      .join("\n");
  });
  if (tools !== undefined) {
    paragraphs.unshift(
      `The server starts from the root folder with a bare environment, and lists ${tools} tool${tools === 1 ? "" : "s"}.`,
    );
  }
  if (url) {
    paragraphs.push(
      `A host does not start a server at a URL. Once it is running, test it:\n${ownCommand(["check", "--url", url])}`,
    );
  }
  return paragraphs.join("\n\n");
}
