// `add source`: an update that brings one more source.
import type { ProjectFlags } from "../../settings/flags.ts";
import { ownCommand } from "../../settings/replay.ts";
import type { Settings } from "../../settings/schema.ts";
import { sourceNameProblem } from "../../settings/sources.ts";
import { wireName } from "../../settings/spec/names.ts";
import { sourceNamed } from "../../sources/index.ts";
import { UsageError } from "../../system/errors.ts";
import type { ProjectChange } from "../change/project-change.ts";
import { decideUpdate } from "../update/update.ts";

/** The name in snake case, if a new source of this project can have it. */
export function checkedSourceName(given: string, { sources = {} }: Settings): string {
  const name = wireName(given) || given;
  const problem = sourceNameProblem(name);
  if (problem) throw new UsageError(problem);
  if (Object.hasOwn(sources, name)) {
    throw new UsageError(
      `This project has a source ${name} already. To change it, run \`create-mcp-server update --source ${name}\`.`,
    );
  }
  return name;
}

export async function decideSource(dir: string, flags: ProjectFlags): Promise<ProjectChange> {
  const change = await decideUpdate(dir, flags, undefined, { addsSource: true });
  const { kind, settings, secrets, exampleCall } = sourceNamed(change.settings, flags.source);
  change.notices.push(
    ...secrets.map((name) => `Put the database's URL into the project's .env, as ${name}=...`),
    ...[kind.advice?.(settings) ?? []].flat(),
    `Call a tool:\n  ${ownCommand([...exampleCall.words, "--dir", dir])}`,
  );
  return change;
}
