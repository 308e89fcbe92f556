// Turns an entity of the catalog into the schemas of its tools, so that a field is written once.
import { type Infer, object, type Schema } from "./mcp/schema.ts";

export interface Entity {
  /** Names its table. */
  name: string;
  /** Its records are the resources `<scheme>://<id>`. */
  scheme: string;
  fields: Record<string, Schema>;
  required: readonly string[];
  search: readonly string[];
  filters: readonly string[];
  /** The field that names a record in a list of resources. */
  label?: string;
  /** For each field that holds an id, the name of the entity that it points to. */
  references?: Record<string, string>;
  /** For a field that holds a state, the states that may follow each one. */
  transitions?: Record<string, Record<string, readonly string[]>>;
}

type Bare<Fields> = { -readonly [K in keyof Fields]: Omit<Fields[K], "default"> };
type Single<Fields> = { [K in keyof Fields]: Fields[K] extends { items: infer I } ? I : Fields[K] };
type Writable<E extends Entity> = E extends { transitions: infer States }
  ? Omit<E["fields"], keyof States>
  : E["fields"];

export type RecordOf<E extends Entity> = Infer<ReturnType<typeof recordOf<E>>>;
export type FieldsOf<E extends Entity> = { [K in keyof E["fields"]]?: Infer<Bare<E["fields"]>[K]> };

export const id = { type: "integer", minimum: 1, maximum: Number.MAX_SAFE_INTEGER } as const;

export const query = {
  type: "string",
  description: "Words that must all occur, in any case; part of a word is enough",
  maxLength: 200,
} as const;

export const paging = {
  limit: { type: "integer", description: "Page size", minimum: 1, maximum: 50, default: 10 },
  cursor: { type: "string", description: "The nextCursor of the previous page", maxLength: 20 },
} as const;

function mapFields<Result>(entity: Entity, map: (field: Schema, name: string) => Schema | false) {
  const mapped = Object.entries(entity.fields).map(([name, field]) => [name, map(field, name)]);
  return Object.fromEntries(mapped.filter(([, field]) => field)) as Result;
}

const bare = ({ default: _, ...field }: Schema): Schema => field;
const isState = (entity: Entity, name: string) => Object.hasOwn(entity.transitions ?? {}, name);

/** Bounds and `required` are left out: a record may be older than the rule. */
export function recordOf<E extends Entity>(entity: E) {
  const fields = mapFields<Bare<E["fields"]>>(entity, ({ type, enum: values, items }) => {
    return { type, enum: values, items: items && { type: items.type } };
  });
  const timestamp = { type: "string" } as const;
  const stamps = { id: { type: "integer" }, created_at: timestamp, updated_at: timestamp } as const;
  return object({ ...fields, ...stamps }, ["id", "created_at", "updated_at"]);
}

export function pageOf<E extends Entity>(entity: E) {
  const items = { type: "array", items: recordOf(entity) } as const;
  return object({ items, nextCursor: { type: "string" } }, ["items"]);
}

/** A list's filter takes one of its items. */
export function filtersOf<E extends Entity>(entity: E) {
  return mapFields<Bare<Single<Pick<E["fields"], E["filters"][number]>>>>(
    entity,
    (field, name) => entity.filters.includes(name) && bare({ ...(field.items ?? field) }),
  );
}

/** The fields of a new record. A state starts at its default and moves only by a transition. */
export function draftOf<E extends Entity>(entity: E) {
  return mapFields<Writable<E>>(entity, (field, name) => !isState(entity, name) && field);
}

export function stateOf<E extends Entity>(entity: E) {
  return mapFields<Bare<Omit<E["fields"], keyof Writable<E>>>>(
    entity,
    (field, name) => isState(entity, name) && bare(field),
  );
}

export function changesOf<E extends Entity>(entity: E) {
  const fields = mapFields<Bare<Writable<E>>>(
    entity,
    (f, name) => !isState(entity, name) && bare(f),
  );
  const optional = Object.keys(fields).filter((name) => !entity.required.includes(name));
  const items = { type: "string", enum: optional as (keyof E["fields"] & string)[] } as const;
  const clear = { type: "array", description: "Fields to empty", items, maxItems: 100 } as const;
  return { ...fields, ...(optional.length > 0 && { clear }) } as typeof fields & {
    clear: typeof clear;
  };
}
