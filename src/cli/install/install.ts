import { isDeepStrictEqual } from "node:util";
import { hosts } from "../../hosts/table.ts";
import type { Choice } from "../../settings/choices.ts";
import type { Launch, Project } from "../../settings/project.ts";
import { ownCommand } from "../../settings/replay.ts";
import { Failure, UsageError } from "../../system/errors.ts";
import { type Change, type ChangeOptions, planInstall, planUninstall } from "./change.ts";
import { devProject } from "./dev-entry.ts";
import { diffOf } from "./diff.ts";
import { proveLaunch } from "./start-test.ts";
import { refuseSecretsInProjectFile } from "./variables.ts";
import { refuseReadOnly, whileLocked, writeIfUnchanged } from "./write-host-file.ts";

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
  dev?: boolean | undefined;
  hosts: HostResult[];
}

type Plan = (id: Choice<"host">) => Promise<Change>;

const WRITE_ATTEMPTS = 50;

/** One host's problem stops them all, and every problem is reported at once. */
async function planAll(ids: readonly Choice<"host">[], plan: Plan): Promise<Change[]> {
  const changes: Change[] = [];
  const problems: Failure[] = [];
  for (const id of ids) {
    try {
      const change = await plan(id);
      if (change.edit) refuseReadOnly(change.edit.file);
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

function resultOf({ edit: _edit, launch: _launch, ...result }: Change): HostResult {
  return result;
}

/** Plans again whenever someone else has written the file since it was read. */
async function writeChange(planned: Change, plan: Plan): Promise<HostResult> {
  let change = planned;
  for (let attempt = 0; attempt < WRITE_ATTEMPTS; attempt++) {
    if (!change.edit) return resultOf(change);
    const written = writeIfUnchanged(change.edit);
    if (written) return { ...resultOf(change), ...written };
    change = await plan(change.host);
  }
  throw new Failure("Another program keeps rewriting it. Quit the host and run this again.");
}

async function writeChanges(changes: Change[], plan: Plan): Promise<HostResult[]> {
  const results: HostResult[] = [];
  for (const change of changes) {
    const file = change.edit?.file.path;
    if (!file) {
      results.push(resultOf(change));
      continue;
    }

    try {
      results.push(await whileLocked(file, hosts[change.host], () => writeChange(change, plan)));
    } catch (error) {
      const done = results
        .filter((each) => "backup" in each)
        .map((each) => `\n${each.file} was changed.`);
      const message = `Cannot write ${file}: ${(error as Error).message}${done.join("")}`;
      throw error instanceof UsageError ? new UsageError(message) : new Failure(message);
    }
  }
  return results;
}

function showChanges(changes: Change[], project: Project): HostResult[] {
  return changes.map((change) => ({
    ...resultOf(change),
    ...(change.edit && { diff: diffOf(change.edit.file, change.edit.text, project) }),
  }));
}

/** Returns the number of tools, if anything was started. */
async function proveLaunches(changes: Change[], project: Project): Promise<number | undefined> {
  const proven: Launch[] = [];
  let tools: number | undefined;
  for (const { launch } of changes) {
    if (!launch || proven.some((each) => isDeepStrictEqual(each, launch))) continue;
    tools = await proveLaunch(launch, project);
    proven.push(launch);
  }
  return tools;
}

/** Starts the server as each host would and, only if that works, writes its entry. */
export async function installIntoHosts(
  project: Project,
  ids: readonly Choice<"host">[],
  options: ChangeOptions & { dev?: boolean | undefined },
): Promise<Outcome> {
  const { url, dryRun = false } = options;
  if (options.scope === "project") refuseSecretsInProjectFile(options.env ?? {}, project);

  let plan: Plan = (id) => planInstall(id, project, options);
  let changes = await planAll(ids, plan);
  const tools = await proveLaunches(changes, project);

  // `dev` answers even for a broken server, so the server itself was proven first.
  const installed = options.dev ? devProject(project, dryRun) : project;
  if (options.dev) {
    plan = (id) => planInstall(id, installed, options);
    changes = await planAll(ids, plan);
    if (!dryRun) await proveLaunches(changes, installed);
  }

  const results = dryRun ? showChanges(changes, installed) : await writeChanges(changes, plan);
  return { name: project.name, dryRun, tools, url, dev: options.dev, hosts: results };
}

export async function uninstallFromHosts(
  project: Project,
  ids: readonly Choice<"host">[],
  options: ChangeOptions,
): Promise<Outcome> {
  const { dryRun = false } = options;
  const plan: Plan = (id) => planUninstall(id, project, options);
  const changes = await planAll(ids, plan);
  const results = dryRun ? showChanges(changes, project) : await writeChanges(changes, plan);
  return { name: project.name, dryRun, hosts: results };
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
  if (outcome.dev) {
    paragraphs.push(
      "With this entry, each save takes effect while the host stays connected. To go back, install again without --dev.",
    );
  }
  if (url) {
    paragraphs.push(
      `A host does not start a server at a URL. Once it is running, test it:\n${ownCommand(["check", "--url", url])}`,
    );
  }
  return paragraphs.join("\n\n");
}
