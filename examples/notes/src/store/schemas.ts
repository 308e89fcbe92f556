// What tools tell a model about an entity. It is all derived, so a new field changes no tool's file.
import { entities } from "../entities.ts";
import { object, type Schema } from "../mcp/index.ts";
import type { Entity } from "./types.ts";

/** Any table. */
type HasEntity<E extends Entity = Entity> = { readonly entity: E };

/** Without its default, an argument that is left out stays absent. */
export type WithoutDefaults<Schemas> = {
  -readonly [Name in keyof Schemas]: Omit<Schemas[Name], "default">;
};

type ItemSchemas<Schemas> = {
  [Name in keyof Schemas]: Schemas[Name] extends { items: infer Item } ? Item : Schemas[Name];
};

type Arguments<E extends Entity> = E["fields"];

type FilterFields<E extends Entity> = ItemSchemas<Pick<Arguments<E>, E["filters"][number]>>;

type ServerSetName<E> = E extends { transitions: infer States } ? keyof States : never;

type WritableFields<E extends Entity> = Omit<Arguments<E>, ServerSetName<E>>;

type RequiredArgument<E extends Entity> = {
  [Name in E["required"][number]]: E["fields"][Name] extends { default: unknown } ? never : Name;
}[E["required"][number]];

type UpdateArguments<E extends Entity> = WithoutDefaults<WritableFields<E>> & {
  clear: { type: "array"; items: { type: "string"; enum: (keyof E["fields"] & string)[] } };
};

type Schemas = Record<string, Schema>;

export const idSchema = { type: "integer", minimum: 1, maximum: Number.MAX_SAFE_INTEGER } as const;

export const querySchema = {
  type: "string",
  description: "Words that must all occur, in any case; part of a word is enough",
  maxLength: 200,
} as const;

export const pagingArguments = {
  limit: { type: "integer", description: "Page size", minimum: 1, maximum: 50, default: 10 },
  cursor: { type: "string", description: "The nextCursor of the previous page", maxLength: 20 },
} as const;

const automaticFields = {
  id: { type: "integer" },
  created_at: { type: "string" },
  updated_at: { type: "string" },
} as const;

export function withoutDefault({ default: _, ...schema }: Schema): Schema {
  return schema;
}

/** A state is not among them: it starts at its default, and moves only by a transition. */
function writableFields(entity: Entity): [string, Schema][] {
  const setByServer = Object.keys(entity.transitions ?? {});
  return Object.entries(entity.fields).filter(([name]) => !setByServer.includes(name));
}

/** One record. Bounds and `required` are left out, as a record may be older than the rule. */
export function recordSchema<E extends Entity>({ entity }: HasEntity<E>) {
  const fields: Schemas = {};
  for (const [name, { type, enum: values, items }] of Object.entries(entity.fields)) {
    fields[name] = {
      type,
      ...(values && { enum: values }),
      ...(items && { items: { type: items.type } }),
    };
  }
  const properties = { ...(fields as WithoutDefaults<E["fields"]>), ...automaticFields };
  return object(properties, ["id", "created_at", "updated_at"]);
}

export function pageSchema<E extends Entity>(table: HasEntity<E>) {
  const items = { type: "array", items: recordSchema(table) } as const;
  return object({ items, nextCursor: { type: "string" } }, ["items"]);
}

/** An argument for each filter. That of a list takes one item. */
export function filterArguments<E extends Entity>({ entity }: HasEntity<E>) {
  const filters: Schemas = {};
  for (const [name, field] of Object.entries(entity.fields)) {
    if (entity.filters.includes(name)) {
      filters[name] = withoutDefault(field.items ?? field);
    }
  }
  return filters as WithoutDefaults<FilterFields<E>>;
}

/** An argument for each field of a new record. */
export function createArguments<E extends Entity>({ entity }: HasEntity<E>) {
  return Object.fromEntries(writableFields(entity)) as WritableFields<E>;
}

/** The names of the fields that a new record must be given. */
export function requiredNames<E extends Entity>({ entity }: HasEntity<E>) {
  const names = entity.required.filter((name) => entity.fields[name]?.default === undefined);
  return names as (RequiredArgument<E> & keyof WritableFields<E>)[];
}

/** An argument for each field that can be changed, and `clear` for those that can be emptied. */
export function updateArguments<E extends Entity>({ entity }: HasEntity<E>) {
  const changes: Schemas = {};
  for (const [name, field] of writableFields(entity)) {
    changes[name] = withoutDefault(field);
  }

  const optional = Object.keys(changes).filter((name) => !entity.required.includes(name));
  if (optional.length > 0) {
    const items = { type: "string", enum: optional } as const;
    changes.clear = { type: "array", description: "Fields to empty", items, maxItems: 100 };
  }
  return changes as UpdateArguments<E>;
}

/** Gives "a, b or c". Hosts cut long descriptions, so a long list is summed up. */
function listNames(names: readonly string[]): string {
  if (names.length > 8) {
    return `${names.slice(0, 7).join(", ")} or ${names.length - 7} more`;
  }
  return names.join(", ").replace(/, (\w+)$/, " or $1");
}

/** For a description: "title or body". */
export function searchFields({ entity }: HasEntity): string {
  return listNames(entity.search);
}

/** For a description: " or to filter by tags", or nothing. */
export function describeFilters({ entity }: HasEntity): string {
  return entity.filters.length > 0 ? ` or to filter by ${listNames(entity.filters)}` : "";
}

/** For a description: a sentence on what stops a delete, or nothing. */
export function describeDependants({ entity }: HasEntity): string {
  const all: Entity[] = Object.values(entities);
  const targets = all.flatMap((other) => Object.values(other.references ?? {}));
  return targets.includes(entity.name) ? " Refused while other records refer to it." : "";
}

/** What a delete returns. It is the same for every table while no reference has an `onDelete`. */
export function deletionSchema(_table: HasEntity) {
  return object({ id: idSchema, deleted: { type: "boolean" } }, ["id", "deleted"]);
}
