// What a migration makes of the difference between two layouts, on either database.
import { Refusal } from "../mcp/index.ts";
import { quote } from "./database.ts";
import { type Layout, listFilters } from "./layout.ts";
import { ownValue } from "./records.ts";
import type { Entity, Sql } from "./types.ts";

export interface LayoutChange {
  entity: Entity;
  from: Layout;
  to: Layout;
}

export function indexName(entity: Pick<Entity, "name">, field: string): string {
  return quote(`${entity.name}.${field}`);
}

export function uniqueIndexName(table: string, position: number): string {
  return quote(`${table}:unique:${position}`);
}

/** A migration starts without them, and ends with those that the spec has now. */
export async function dropUniqueIndexes(sql: Sql, table: string, layout: Layout): Promise<void> {
  for (const position of layout.unique.keys()) {
    await sql(`DROP INDEX IF EXISTS ${uniqueIndexName(table, position)}`);
  }
}

/** The names that are in `names` and not in `others`. */
export function without(names: readonly string[], others: readonly string[]): string[] {
  return names.filter((name) => !others.includes(name));
}

/** The filters that have an index on their column. */
export function columnFilters(layout: Layout): string[] {
  return without(layout.filters, listFilters(layout));
}

/** The fields that have joined the search or left it. */
export function changedSearchFields({ from, to }: LayoutChange): string[] {
  return [...without(to.search, from.search), ...without(from.search, to.search)];
}

/** The values of an enum, if the field may hold others from before. */
export function narrowedEnum({ from, to }: LayoutChange, name: string): string[] | undefined {
  const before = ownValue(from.enums, name);
  const after = ownValue(to.enums, name);
  if (!after || (before && without(before, after).length === 0)) {
    return undefined;
  }
  return [...after];
}

function cannotChange(entity: Entity, name: string, reason: string): Refusal {
  const fix = "Nothing was changed. Undo that, or add a field with a new name.";
  return new Refusal(`Cannot change ${entity.name}.${name}: ${reason}. ${fix}`);
}

export function holdsOtherType({ entity, from, to }: LayoutChange, name: string): Refusal {
  const reason = `its stored values are ${from.types[name]}, not ${to.types[name]}`;
  return cannotChange(entity, name, reason);
}

export function holdsRemovedValue({ entity }: LayoutChange, name: string, value: unknown): Refusal {
  const reason = `records still hold "${value}", which is no longer among its values`;
  return cannotChange(entity, name, reason);
}
