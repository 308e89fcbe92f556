// The table of kinds. A new kind of domain is a row here and a template layer of its name.

import type { ProjectFlags } from "../settings/flags.ts";
import type { Variable } from "../settings/project.ts";
import type { Settings } from "../settings/schema.ts";
import type { Domain } from "../settings/spec/domain.ts";
import { api } from "./api/index.ts";
import { blank } from "./blank.ts";
import { database } from "./database/index.ts";
import { files } from "./files/index.ts";
import type { ExampleCall, Kind, Source } from "./kind.ts";
import type { Plan } from "./plan/derive.ts";
import { records } from "./records/index.ts";

/** In the wizard's order. */
export const kinds: Kind[] = [records, files, database, blank, api];

export function kindOf(source: Source): Kind {
  const kind = kinds.find((each) => each.owns(source));
  if (!kind) throw new Error(`No kind of domain owns ${source.domain}`);
  return kind;
}

/** The source that the flags name, if they name one. */
export async function readSource(
  flags: ProjectFlags,
  before?: Settings,
): Promise<Source | undefined> {
  for (const kind of kinds) {
    const source = await kind.read(flags, before);
    if (source) return source;
  }
}

/** What is true of a project. Template layers are named after these. */
export function traitsOf(settings: Settings): Set<string> {
  const { language, runtime, access, transport, auth, store, node, publish } = settings;
  const kind = kindOf(settings);
  const traits = [
    ...["base", "common", language, runtime, kind.name, transport, store],
    ...(kind.traits?.(settings) ?? []),
    kind.data && store !== "postgres" && "disk",
    access === "read" ? "readonly" : "write",
    access === "full" ? "full" : "limited",
    transport === "http" && (auth ?? "token"),
    node && `node${node}`,
    publish ? "publish" : "private",
  ];
  return new Set(traits.filter((trait) => typeof trait === "string"));
}

export function domainOf(settings: Settings): Domain {
  return kindOf(settings).domainOf(settings, traitsOf(settings));
}

/** The kind's variables, then those that the owner declared. */
export function variablesOf(settings: Settings): Variable[] {
  const declared = Object.entries(settings.env ?? {}).map(([name, variable]) => ({
    name,
    description: variable.description ?? "",
    secret: variable.secret ?? false,
    optional: variable.optional ?? false,
  }));
  return [...(kindOf(settings).variables?.(settings) ?? []), ...declared];
}

export function exampleCallOf(settings: Settings, plan: Plan): ExampleCall & { words: string[] } {
  const call = kindOf(settings).exampleCall?.(settings, plan) ?? {
    name: plan.tools[0]?.name ?? "",
  };
  const args = Object.entries(call.arguments ?? {}).map(([name, value]) => `${name}=${value}`);
  return { ...call, words: ["call", call.name, ...args].filter(Boolean) };
}
