// What a store remembers of the catalog, so that it can tell what has changed since.
import type { Entity } from "./entity.ts";
import { Refusal } from "./mcp/types.ts";
import { own } from "./records.ts";

/** `types` also holds the fields that were removed. */
export interface Layout {
  types: Record<string, string>;
  enums: Record<string, readonly string[]>;
  search: readonly string[];
  filters: readonly string[];
}

export function wantedLayout(entity: Entity, stored: Layout | undefined): Layout {
  const { fields, references = {}, search, filters } = entity;
  const layout: Layout = { types: { ...stored?.types }, enums: {}, search, filters };
  for (const [name, field] of Object.entries(fields)) {
    const target = own(references, name);
    layout.types[name] = target ? `reference to ${target}` : String(field.type);
    if (field.enum) layout.enums[name] = field.enum;
  }
  return layout;
}

/** Whether a column of type `to` can hold every value of type `from`. */
export const fitsIn = (from: string, to: unknown): boolean =>
  from === to || (from === "integer" && to === "number");

function cannotChange(entity: Entity, name: string, reason: string): Refusal {
  const fix = "Nothing was changed. Undo that, or add a field with a new name.";
  return new Refusal(`Cannot change ${entity.name}.${name}: ${reason}. ${fix}`);
}

export const holdsType = (entity: Entity, name: string, from: string, to: Layout): Refusal =>
  cannotChange(entity, name, `its stored values are ${from}, not ${to.types[name]}`);

export const holdsValue = (entity: Entity, name: string, value: unknown): Refusal =>
  cannotChange(entity, name, `records still hold "${value}", which is no longer among its values`);
