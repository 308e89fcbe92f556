// The table of kinds. A new kind of source is a row here and a template layer of its name.

import type { ProjectFlags } from "../settings/flags.ts";
import type { Variable } from "../settings/project.ts";
import type { Settings } from "../settings/schema.ts";
import { settingsOfSources } from "../settings/sources.ts";
import { wireName } from "../settings/spec/names.ts";
import { UsageError } from "../system/errors.ts";
import { api } from "./api/index.ts";
import { blank } from "./blank.ts";
import { database } from "./database/index.ts";
import { files } from "./files/index.ts";
import type { Kind, Subject } from "./kind.ts";
import { records } from "./records/index.ts";
import { Source } from "./source.ts";

/** In the wizard's order. */
export const kinds: Kind[] = [records, files, database, blank, api];

export function kindOf(subject: Subject): Kind {
  const kind = kinds.find((each) => each.owns(subject));
  if (!kind) throw new Error(`No kind of source owns ${subject.domain}`);
  return kind;
}

/** What the flags say that a source is about, if they say so. */
export async function readSubject(
  flags: ProjectFlags,
  before?: Settings,
): Promise<Subject | undefined> {
  for (const kind of kinds) {
    const subject = await kind.read(flags, before);
    if (subject) return subject;
  }
}

/** The source whose keys these settings have. Those of a project have the keys of its first. */
export function asSource(settings: Settings): Source {
  return new Source(kindOf(settings), settings);
}

export type Sources = [first: Source, ...named: Source[]];

export function sourcesOf(project: Settings): Sources {
  return [asSource(project), ...settingsOfSources(project).slice(1).map(asSource)];
}

/** With no name it is the first, which also goes by its folder's name, such as `api`. */
export function sourceNamed(project: Settings, given: string | undefined): Source {
  const sources = sourcesOf(project);
  if (given === undefined) return sources[0];
  const source = sources.find(({ names }) => names.prefix === wireName(given));
  if (source) return source;
  const names = Object.keys(project.sources ?? {});
  const advice = names.length > 0 ? `Beside its first, it has ${names.join(", ")}.` : "";
  throw new UsageError(
    `This project has no source ${JSON.stringify(given)}. ${advice || "`add source NAME` adds one."}`,
  );
}

/** A project has at most one source of records. */
export function recordsOf(project: Settings): Source | undefined {
  return sourcesOf(project).find(({ kind }) => kind === records);
}

/** What is true of a project or of any of its sources. */
export function traitsOf(sources: Source[]): Set<string> {
  return new Set(sources.flatMap(({ traits }) => [...traits]));
}

/** Those of the sources, then those that the owner declared. */
export function variablesOf(sources: Sources): Variable[] {
  const declared = Object.entries(sources[0].settings.env ?? {}).map(([name, variable]) => ({
    name,
    description: variable.description ?? "",
    secret: variable.secret ?? false,
    optional: variable.optional ?? false,
  }));
  return [...sources.flatMap(({ variables }) => variables), ...declared];
}
