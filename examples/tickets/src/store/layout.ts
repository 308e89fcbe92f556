// What a store remembers of the spec that it last followed, so that it can tell what has changed.
import { LAYOUTS_TABLE } from "./database.ts";
import { ownValue } from "./records.ts";
import type { Entity, Fields, Sql } from "./types.ts";

export interface Layout {
  /** Removed fields stay in here and in `defaults`, as their columns do. */
  types: Record<string, string>;
  enums: Record<string, readonly string[]>;
  search: readonly string[];
  filters: readonly string[];
  required: readonly string[];
  defaults: Fields;
  /** The groups of fields that have a unique index. */
  unique: readonly (readonly string[])[];
  /** The format and pattern of each field that has one. */
  rules: Record<string, string>;
}

/** By the name of the entity. */
export type Layouts = Map<string, Layout>;

/** Another process may migrate the store later, while this one runs. */
export let layoutsAtStart: Layouts = new Map();

export function rememberLayouts(layouts: Layouts): void {
  layoutsAtStart = layouts;
}

export function parseLayout(json: unknown): Layout {
  // The stores of version 0.1.0 lack these.
  return { required: [], defaults: {}, unique: [], rules: {}, ...JSON.parse(String(json)) };
}

export async function readLayouts(sql: Sql): Promise<Layouts> {
  const rows = await sql(`SELECT name, CAST(layout AS text) AS json FROM ${LAYOUTS_TABLE}`);
  return new Map(rows.map((row) => [String(row.name), parseLayout(row.json)]));
}

export const referenceType = (entityName: string): string => `reference to ${entityName}`;

export function fieldType(entity: Entity, name: string): string {
  const target = ownValue(entity.references ?? {}, name);
  return target ? referenceType(target) : String(entity.fields[name]?.type);
}

/** The first word of a type decides how it is stored. */
export const baseType = (type: unknown): string => String(type).replace(/\W.*/, "");

/** Whether a column of type `to` can hold every value of type `from`. */
export function fitsIn(from: string, to: string | undefined): boolean {
  return from === to || (from === "integer" && to === "number");
}

/** The filters that have an entry for each item of a list. */
export function listFilters({ filters, types }: Layout): string[] {
  return filters.filter((name) => baseType(types[name]) === "array");
}

export function wantedLayout(entity: Entity, stored: Layout | undefined): Layout {
  const { search, filters, required } = entity;
  const types = { ...stored?.types };
  const enums: Layout["enums"] = {};
  const defaults = { ...stored?.defaults };
  for (const [name, field] of Object.entries(entity.fields)) {
    types[name] = fieldType(entity, name);
    defaults[name] = field.default;
    if (field.enum) {
      enums[name] = field.enum.map(String);
    }
  }
  return { types, enums, search, filters, required, defaults, unique: [], rules: {} };
}

/** The same text for equal layouts, in whichever order the database keeps their keys. */
function fingerprint(layout: Layout): string {
  const { types, enums, search, filters, required, defaults, unique, rules } = layout;
  const fields = Object.keys(types)
    .sort()
    .map((name) => [name, ...[types, enums, defaults, rules].map((each) => ownValue(each, name))]);
  return JSON.stringify([fields, search, filters, required, unique]);
}

export function outdatedEntities(entities: Entity[], layouts: Layouts): Entity[] {
  return entities.filter((entity) => {
    const stored = layouts.get(entity.name);
    return !stored || fingerprint(stored) !== fingerprint(wantedLayout(entity, stored));
  });
}
