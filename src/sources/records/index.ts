// Entities that the server keeps in a store of its own: notes, tickets, or the user's spec.

import type { ProjectFlags } from "../../settings/flags.ts";
import type { Settings } from "../../settings/schema.ts";
import { builtInSpec, isBuiltInSpec } from "../../settings/spec/built-in.ts";
import type { Domain, Operation } from "../../settings/spec/domain.ts";
import { resolveSpec } from "../../settings/spec/resolve.ts";
import { typedPath } from "../../system/disk/files.ts";
import { UsageError } from "../../system/errors.ts";
import type { Kind, Subject } from "../kind.ts";
import { pythonScope } from "./python-scope.ts";
import { recordsScope } from "./scope.ts";
import { specWarnings } from "./warnings.ts";

async function read(flags: ProjectFlags, before?: Settings): Promise<Subject | undefined> {
  if (flags.from) {
    const { inferSpec } = await import("./infer/index.ts");
    return { spec: (await inferSpec(flags.from, flags)).spec };
  }
  if (flags.entity !== undefined) {
    const { specFromFlags } = await import("../../settings/spec/from-flags.ts");
    return { spec: specFromFlags(flags.entity, flags.field ?? []) };
  }
  if (flags.field) {
    throw new UsageError("--field needs --entity, which names what the fields belong to.");
  }
  if (flags.spec !== undefined) {
    const file = flags.spec.startsWith("~") ? typedPath(flags.spec) : flags.spec;
    const { readSpec } = await import("../../settings/spec/read.ts");
    // Its $schema is a path from where that file lies, often one of this machine.
    const { $schema: _, ...spec } = await readSpec(file);
    return { spec };
  }
  const { domain } = flags;
  if (!isBuiltInSpec(domain)) return;
  // The project's copy of a built-in spec may have been edited.
  return { domain, spec: before?.domain === domain ? before.spec : builtInSpec(domain) };
}

function domainOf({ spec, domain }: Settings): Domain {
  if (!spec) throw new Error("Settings of a record domain have no spec");
  const resolved = resolveSpec(spec).domain;
  // Version 0.1.0 stored the notes spec without its list of tools, which leaves out the query.
  if (domain === "notes" && spec.entities.note?.tools === undefined) {
    const isNoteQuery = ({ of }: Operation) => of?.entity.name === "note" && of.verb === "query";
    resolved.operations = resolved.operations.filter((operation) => !isNoteQuery(operation));
  }
  return resolved;
}

function problemIn({ spec, transport, auth }: Settings): string | undefined {
  if (!spec) return "This domain needs a spec.";
  const hasOwner = Object.values(spec.entities).some(({ owner }) => owner !== undefined);
  if (hasOwner && transport === "http" && auth !== "oauth") {
    return "Records with an owner need --auth oauth over HTTP, since other callers all share one id.";
  }
}

export const records: Kind = {
  name: "records",
  noun: "a domain of records",
  packages: ["data", "store"],
  offers: [
    { label: "Notes", hint: "tagged and searchable", flags: () => ({ domain: "notes" }) },
    {
      label: "Tickets",
      hint: "states, priorities and comments",
      flags: () => ({ domain: "tickets" }),
    },
    {
      label: "Records of your own",
      hint: "name an entity and its fields",
      flags: async () => (await import("./questions.ts")).askOwnDomain(),
    },
    {
      label: "A spreadsheet",
      hint: "its rows, from CSV or .xlsx",
      flags: async () => (await import("./infer/questions.ts")).askFiles(),
    },
  ],

  read,
  owns: ({ domain, openapi }) => !openapi && (domain === undefined || isBuiltInSpec(domain)),
  problemIn,
  domainOf,

  defaultAccess: "write",
  accessHints: {
    read: "no tool changes anything",
    write: "no tool deletes",
    full: "may delete too",
  },
  hasStore: true,
  data: { variable: "MCP_DATABASE", flag: "database", type: "file", defaultPath: "data/store.db" },

  scope(settings, domain, plan) {
    const scope = recordsScope(domain.entities, plan, settings.confirm ?? []);
    const isPython = settings.language === "python";
    return { ...scope, python: isPython && pythonScope(scope, plan) };
  },

  updateWarnings: (old, next) =>
    specWarnings(domainOf(old), next.spec ? domainOf(next).entities : []),
};
