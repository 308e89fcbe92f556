// What importing and exporting need of a database. Both engines follow format 1 of the store.
import type { Entity, Field } from "../../settings/spec/domain.ts";
import type { Row } from "./bridge.ts";

/** What a store remembers of an entity. */
export interface Layout {
  /** Removed fields stay in here and in `defaults`, as their columns do. */
  types: Record<string, string>;
  defaults?: Record<string, unknown>;
  search: string[];
  filters: string[];
}

/** A row to add, with what the indexes hold of it. */
export interface NewRow {
  id: number;
  /** For `created_at`, `updated_at` and each field of the layout, in its order. */
  values: unknown[];
  searchText: string;
  /** The items of those lists that are filters. */
  items: { field: string; value: string }[];
}

export interface Engine {
  /** Keeps others from writing the entity until the transaction ends. */
  lock(entity: Entity): Promise<Layout>;
  /** The highest id that was ever given out. */
  lastId(entity: Entity): Promise<number>;
  /** Those of the ids that exist. Their records stay until the transaction ends. */
  existingIds(entityName: string, ids: number[]): Promise<number[]>;
  /** The id and the fields of each record whose first field has one of the values. */
  holders(entity: Entity, fields: [Field, ...Field[]], values: unknown[]): Promise<Row[]>;
  insert(entity: Entity, layout: Layout, rows: NewRow[]): Promise<void>;
  /** Makes later ids follow `lastId`, and tells running servers that the list has changed. */
  finishInserting(entity: Entity, lastId: number): Promise<void>;
  count(entity: Entity): Promise<number>;
  /** Rows of the id, the fields and the timestamps, in the order of their ids. */
  rowsAfter(entity: Entity, id: number, limit: number): Promise<Row[]>;
}

export function* batchesOf<Item>(items: Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) {
    yield items.slice(start, start + size);
  }
}
