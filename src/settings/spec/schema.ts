// The shape of a domain spec. What the shape cannot say is checked in resolve.ts.
import * as z from "zod/mini";
import { fieldTypes, limits, verbs } from "./vocabulary.ts";

function optional<Shape extends z.ZodMiniType>(shape: Shape, description: string) {
  return z.optional(shape).check(z.describe(description));
}

function text(maxLength: number) {
  return z.string().check(
    z.maxLength(maxLength),
    z.refine((value) => value.trim() !== "", "is blank; write something or leave it out"),
    z.refine(
      (value) => value.isWellFormed() && !value.includes("\0"),
      "holds a NUL or half a character; remove it",
    ),
  );
}

function named<Shape extends z.ZodMiniType>(shape: Shape, least: number, most: number) {
  return z.record(z.string(), shape).check(
    z.refine((all) => Object.keys(all).length >= least, "is empty; add at least one"),
    z.refine(
      (all) => Object.keys(all).length <= most,
      `has more than the limit of ${most}; split the domain`,
    ),
  );
}

export const descriptionSchema = text(1000);
const title = optional(text(100), "The name that people see, in any script");
const description = optional(descriptionSchema, "What it is, for the model");
const length = z.int().check(z.gte(1), z.lte(1_000_000));
const values = z.array(text(100)).check(z.maxLength(limits.values));

const renamedFrom = optional(z.string(), "Its earlier name, whose data it takes over");
const uniqueGroup = z.array(z.string()).check(z.minLength(1), z.maxLength(8));

const fieldSchema = z.strictObject({
  type: z.enum(fieldTypes),
  title,
  description,
  required: z.optional(z.boolean()),
  default: z.optional(z.unknown()),
  search: optional(z.boolean(), "The search tool looks in this field"),
  filter: optional(z.boolean(), "The list tool can filter by this field"),
  minLength: z.optional(z.int().check(z.gte(0))),
  maxLength: optional(length, "In characters; for a list, of each item"),
  maxItems: z.optional(z.int().check(z.gte(1), z.lte(1000))),
  minimum: z.optional(z.number()),
  maximum: z.optional(z.number()),
  values: optional(values.check(z.minLength(1)), "The values of an enum"),
  transitions: optional(z.record(z.string(), values), "The states that may follow each state"),
  to: optional(z.string(), "The entity that a ref points to"),
  by: optional(z.string(), "The unique field by which import and export name a ref's record"),
  unit: optional(text(10), "The currency or % that an import takes off its cells"),
  onDelete: optional(
    z.enum(["refuse", "cascade", "clear"]),
    "What deleting the record that it points to does; refuse by default",
  ),
  scale: optional(z.int().check(z.gte(0), z.lte(8)), "A decimal's places; 2 by default"),
  pattern: optional(text(500), "A regular expression that values must match"),
  unique: optional(z.boolean(), "No two records may have the same value"),
  fill: optional(z.enum(["caller"]), "Set on create to who called; never an argument"),
  renamedFrom,
  renamedValues: optional(
    z.record(z.string(), z.string()),
    "For each earlier value of an enum, the one that stored records get instead",
  ),
});

const entitySchema = z.strictObject({
  title,
  description,
  plural: optional(z.string(), "Names the tools and the URI scheme"),
  fields: named(fieldSchema, 1, limits.fields),
  absent: optional(
    z.array(text(20)).check(z.maxLength(limits.values)),
    "Cells, such as NA, that an import takes for no number, date or truth value",
  ),
  tools: optional(
    z.array(z.enum(verbs)).check(z.minLength(1)),
    "Its tools, within the access level; all but create_many by default",
  ),
  unique: optional(
    z.array(uniqueGroup).check(z.maxLength(20)),
    "Groups of fields whose values no two records may share",
  ),
  owner: optional(z.string(), "A field with fill: caller. Each record is private to its maker"),
  renamedFrom,
});

const argumentSchema = z.strictObject({
  description,
  ref: optional(z.string(), "An entity, whose record is embedded in the prompt"),
  required: optional(z.boolean(), "True unless it says otherwise"),
});

const promptSchema = z.strictObject({
  title,
  description,
  arguments: z.optional(named(argumentSchema, 0, 20)),
  text: text(16_000).check(z.describe("What to ask; {name} stands for an argument")),
});

export const specSchema = z.strictObject({
  $schema: z.optional(z.string()),
  name: text(100),
  title,
  description,
  entities: named(entitySchema, 1, limits.entities),
  prompts: z.optional(named(promptSchema, 0, limits.prompts)),
  history: optional(
    z.union([z.boolean(), z.strictObject({ days: z.int().check(z.gte(1), z.lte(36_500)) })]),
    "How long changes are kept and can be undone: 30 days by default, or false for not at all",
  ),
});

const querySchema = z.strictObject({
  title,
  description: descriptionSchema,
  sql: text(100_000).check(z.describe("One statement; :name stands for an argument")),
  arguments: z.optional(named(fieldSchema, 0, limits.queryArguments)),
  effect: optional(z.enum(["read", "add", "change", "delete"]), "What it does; read by default"),
});

/** The saved queries of the database domain. */
export const queriesSchema = named(querySchema, 1, limits.queries);

export type Queries = z.infer<typeof queriesSchema>;
export type QuerySpec = z.infer<typeof querySchema>;
export type Spec = z.infer<typeof specSchema>;
export type EntitySpec = z.infer<typeof entitySchema>;
export type FieldSpec = z.infer<typeof fieldSchema>;
export type PromptSpec = z.infer<typeof promptSchema>;
