// mcp-server.json: the answers and the domain spec, from which a project is rendered.
import * as z from "zod/mini";
import { choices } from "../choices.ts";
import { builtInDomain } from "../spec/built-in.ts";
import type { Domain } from "../spec/domain.ts";
import { serverName } from "../spec/names.ts";
import { resolveSpec } from "../spec/resolve.ts";
import { descriptionSchema, specSchema } from "../spec/schema.ts";

export const SETTINGS_FILE = "mcp-server.json";
export const SETTINGS_FORMAT = 1;
/** Lets editors complete mcp-server.json, with no network and no path of this machine. */
export const SCHEMA_FILE = ".mcp-server.schema.json";
/** Git-ignored. It holds the paths that belong to this machine. */
export const LOCAL_FILE = ".mcp-server.local.json";

export const ownerSchema = z
  .string()
  .check(
    z.regex(
      /^(?=.{1,39}$)[A-Za-z0-9]+(-[A-Za-z0-9]+)*$/,
      "must be a GitHub user or organisation: up to 39 letters, digits and single hyphens between them",
    ),
  );

export const settingsSchema = z.strictObject({
  $schema: z.optional(z.string()),
  format: z.literal(SETTINGS_FORMAT),
  name: z
    .string()
    .check(
      z.refine(
        (name) => serverName(name) === name,
        "must be up to 40 lower-case letters, digits and hyphens, starting with a letter",
      ),
    ),
  description: descriptionSchema,
  language: z.enum(choices.language),
  runtime: z.enum(choices.runtime),
  access: z.enum(choices.access),
  transport: z.enum(choices.transport),
  /** Absent on HTTP, it means a token that is optional on loopback. */
  auth: z.optional(z.enum(choices.auth)),
  store: z.optional(z.enum(choices.store)),
  node: z.optional(z.enum(choices.node)),
  /** The root or the database, if it is inside the project: relative, with forward slashes. */
  data: z.optional(
    z
      .string()
      .check(
        z.refine(
          (data) => !/^([\\/]|~[\\/]|[a-z]:|$)|(^|[\\/])\.\.([\\/]|$)/i.test(data),
          "must be a relative path inside the project, since this file is committed; remove it, and give any other to `update` as --root or --database",
        ),
      ),
  ),
  hosts: z.array(z.enum(choices.host)),
  /** Present once `add publish` has run. */
  publish: z.optional(z.strictObject({ owner: ownerSchema })),
  /** Absent for a spec of the user's own. */
  domain: z.optional(z.enum(choices.domain)),
  /** Absent for files and database. */
  spec: z.optional(specSchema),
});

export const localSchema = z.strictObject({ env: z.record(z.string(), z.string()) });

export type Settings = z.infer<typeof settingsSchema>;
export type Local = z.infer<typeof localSchema>;

export function kindOf({ domain }: Pick<Settings, "domain">): "records" | "files" | "database" {
  return domain === "files" || domain === "database" ? domain : "records";
}

export function dataVariable(settings: Pick<Settings, "domain">): string {
  return settings.domain === "files" ? "MCP_ROOT" : "MCP_DATABASE";
}

/** What is true of a project. Template layers are named after these. */
export function traitsOf(settings: Settings): Set<string> {
  const { language, runtime, access, transport, auth, store, node, publish } = settings;
  const kind = kindOf(settings);
  const traits = [
    ...["base", "common", language, runtime, kind, transport, store],
    kind !== "records" && "operations",
    store !== "postgres" && "disk",
    access === "read" ? "readonly" : "write",
    access === "full" ? "full" : "limited",
    transport === "http" && (auth ?? "token"),
    node && `node${node}`,
    publish ? "publish" : "private",
  ];
  return new Set(traits.filter((trait) => typeof trait === "string"));
}

export function domainOf(settings: Settings): Domain {
  const kind = kindOf(settings);
  if (kind !== "records") return builtInDomain(kind, traitsOf(settings));
  if (!settings.spec) throw new Error("Settings of a record domain have no spec");
  return resolveSpec(settings.spec).domain;
}

/** Why these answers cannot go together, if they cannot, in the words of where they were given. */
export function contradictionIn(settings: Settings, source: "flags" | "file"): string | undefined {
  const { language, runtime, transport, auth, store, node, spec, data } = settings;
  const kind = kindOf(settings);
  const isFile = source === "file";
  const key = (name: string): string => (isFile ? `"${name}"` : `--${name}`);
  if (transport === "http" && runtime === "stdlib") {
    return isFile
      ? `HTTP needs the SDK. Set "runtime" to "sdk".`
      : "--transport http needs the SDK. Leave out --runtime stdlib or use --transport stdio; `create-mcp-server graduate` moves an existing project to the SDK.";
  }
  if (auth && transport !== "http")
    return `${key("auth")} applies to HTTP only. Leave it out, or use ${key("transport")} http.`;
  if (kind === "files" && store) return `${key("store")} does not apply to the files domain.`;
  if (kind !== "files" && !store)
    return `This domain needs a store: ${choices.store.join(" or ")}.`;
  if (store === "postgres" && data) return `A PostgreSQL project has no path. Remove "data".`;
  if (language === "python" && node) return `${key("node")} applies to TypeScript only.`;
  if (language === "typescript" && !node) return `A TypeScript project needs node: "22" or "20".`;
  if (kind === "records" && !spec) return "This domain needs a spec.";
  if (kind !== "records" && spec) return `The ${kind} domain takes no spec.`;
}
