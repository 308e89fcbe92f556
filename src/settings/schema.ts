// mcp-server.json: the answers and the domain spec, from which a project is rendered.
import * as z from "zod/mini";
import { choices } from "./choices.ts";
import { SETTINGS_FORMAT } from "./files.ts";
import { serverName } from "./spec/names.ts";
import { descriptionSchema, queriesSchema, specSchema } from "./spec/schema.ts";

export const ownerSchema = z
  .string()
  .check(
    z.regex(
      /^(?=.{1,39}$)[A-Za-z0-9]+(-[A-Za-z0-9]+)*$/,
      "must be a GitHub user or organisation: up to 39 letters, digits and single hyphens between them",
    ),
  );

export const variableNameSchema = z.string().check(
  z.regex(
    /^[A-Z][A-Z\d_]{0,63}$/,
    "must be up to 64 capital letters, digits and underscores, starting with a letter",
  ),
  z.refine((name) => !name.startsWith("MCP_"), "may not start with MCP_, as the server's own do"),
);

const variableSchema = z.strictObject({
  description: z.optional(descriptionSchema),
  secret: z.optional(z.boolean()),
  optional: z.optional(z.boolean()),
});

const openapiSchema = z.strictObject({
  /** The next update turns `auto` into one of the others. */
  tools: z.enum(choices.tools),
  /** Longer names of tools are shortened. It is kept so that renaming the server renames none. */
  nameLength: z.optional(z.int().check(z.minimum(16), z.maximum(64))),
  /** Absent, it is the document's server. */
  baseUrl: z.optional(z.string()),
  /** Whose rights its requests have. Absent, they have the server's. */
  actAs: z.optional(z.enum(choices.actAs)),
  include: z.optional(z.array(z.string())),
  exclude: z.optional(z.array(z.string())),
  /** By operation, where the owner overrules the derived effect. */
  effects: z.optional(z.record(z.string(), z.enum(["read", "add", "change", "delete"]))),
  /** Those that `add operation` has put into api/operations, for the owner's own tools. */
  operations: z.optional(z.array(z.string())),
});

const dataKeys = {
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
  /** Globs of files, or tables and columns, that are off limits. */
  hide: z.optional(z.array(z.string().check(z.regex(/\S/, "may not be blank")))),
  /** Globs of files, or columns, that are served although their names look secret. */
  show: z.optional(z.array(z.string().check(z.regex(/\S/, "may not be blank")))),
  /** The files domain reads PDF, Word, Excel and PowerPoint files as text. */
  documents: z.optional(z.boolean()),
};

const subjectKeys = {
  /** Absent for a spec of the user's own. */
  domain: z.optional(z.enum(choices.domain)),
  /** Only a domain of records has one. */
  spec: z.optional(specSchema),
  /** Only an API has these. Its operations are in .mcp-server.api.json. */
  openapi: z.optional(openapiSchema),
  /** The saved queries of the database domain, and whether the server offers nothing else. */
  queries: z.optional(queriesSchema),
  onlyQueries: z.optional(z.boolean()),
};

const sourceSchema = z.strictObject({
  description: z.optional(descriptionSchema),
  access: z.enum(choices.access),
  store: z.optional(z.enum(choices.store)),
  ...dataKeys,
  ...subjectKeys,
});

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
  /** It lies inside another JavaScript project, whose test runner and linter must pass it by. */
  nested: z.optional(z.boolean()),
  ...dataKeys,
  hosts: z.array(z.enum(choices.host)),
  /** The built-in tools that ask the person before they run. */
  confirm: z.optional(z.array(z.string())),
  /** The environment variables that the owner's tools read. Their values are never stored here. */
  env: z.optional(z.record(variableNameSchema, variableSchema)),
  /** Present once `add publish` has run. */
  publish: z.optional(z.strictObject({ owner: ownerSchema })),
  ...subjectKeys,
  /** Further sources, by their names. The keys above are those of the first. */
  sources: z.optional(z.record(z.string(), sourceSchema)),
});

export const localSchema = z.strictObject({ env: z.record(z.string(), z.string()) });

export type SourceSettings = z.infer<typeof sourceSchema>;
export type Settings = z.infer<typeof settingsSchema> & {
  /** Set where the keys of that source stand in place of the first one's. It is never stored. */
  sourceName?: string;
};
export type Local = z.infer<typeof localSchema>;

/** All that a project is made from: what is committed, and what belongs to this machine. */
export interface Answers {
  settings: Settings;
  local: Local;
}
