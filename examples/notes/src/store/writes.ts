// The rules of each write. Each takes the `sql` of a transaction, so several can share one.
// They follow the stored layout too, in case a server with a newer spec runs beside this one.
import { Refusal } from "../mcp/index.ts";
import {
  fieldType,
  fitsIn,
  type Layout,
  layoutsAtStart,
  readLayouts,
  referenceType,
} from "./layout.ts";
import { readRecord } from "./reads.ts";
import { checkAgainstSpec, cutNotice, ownValue } from "./records.ts";
import { announceChange, deleteRow, insertRow, lockLayout, lockRow, updateRow } from "./rows.ts";
import { indexRecord, unindexRecord } from "./search-index.ts";
import type { Deletion, Entity, Fields, Sql, StoredRecord } from "./types.ts";

function changedByNewerVersion(entityName: string, field: string): Refusal {
  return new Refusal(`A newer version has changed ${entityName}.${field}. Restart this server.`);
}

function isAllowedByLayout(entity: Entity, layout: Layout, name: string, value: unknown): boolean {
  if (value === null) {
    return entity.required.includes(name) || !layout.required.includes(name);
  }
  if (!Object.hasOwn(entity.fields, name)) {
    return true;
  }
  const rule = ownValue(layout.rules, name);
  if (rule && rule !== layoutsAtStart.get(entity.name)?.rules[name]) {
    return false;
  }
  const isOurValue = entity.fields[name]?.enum?.includes(String(value)) ?? true;
  const isTheirValue = ownValue(layout.enums, name)?.includes(String(value)) ?? true;
  // A value that our own spec rules out is refused when the record is read back.
  return fitsIn(fieldType(entity, name), layout.types[name]) && (isTheirValue || !isOurValue);
}

function checkAgainstLayout(entity: Entity, layout: Layout, values: Fields): void {
  for (const [name, value] of Object.entries(values)) {
    if (!isAllowedByLayout(entity, layout, name, value)) {
      throw changedByNewerVersion(entity.name, name);
    }
  }
}

/** This server cannot tell what a delete would break for a reference that it has never heard of. */
async function checkNoNewReferences(sql: Sql, entity: Entity): Promise<void> {
  const reference = referenceType(entity.name);
  for (const [other, { types, filters }] of await readLayouts(sql)) {
    const before = layoutsAtStart.get(other);
    // Every reference that is still in a spec is also a filter.
    for (const name of filters.filter((name) => types[name]?.endsWith(reference))) {
      if (!before?.filters.includes(name) || before.types[name] !== types[name]) {
        throw changedByNewerVersion(other, name);
      }
    }
  }
}

/** A value for every column; an absent one is null. */
function withDefaults(entity: Entity, layout: Layout, given: Fields): Fields {
  const values: Fields = {};
  for (const name of Object.keys(layout.types)) {
    const field = ownValue(entity.fields, name);
    const own = field && (ownValue(given, name) ?? field.default);
    values[name] = own ?? ownValue(layout.defaults, name) ?? null;
  }
  return values;
}

/** The fields whose values differ after `changes`; a cleared one is null. */
function changedValues(entity: Entity, record: StoredRecord, changes: Fields): Fields {
  const { clear = [], ...wanted } = changes as Fields & { clear?: string[] };
  for (const name of new Set(clear)) {
    if (Object.hasOwn(wanted, name)) {
      throw new Refusal(`${name} is both given and named in clear. Choose one.`);
    }
    wanted[name] = null;
  }

  const changed: Fields = {};
  for (const [name, value] of Object.entries(wanted)) {
    const current = ownValue(record, name) ?? null;
    if (value === undefined || JSON.stringify(value) === JSON.stringify(current)) {
      continue;
    }
    // A model that edits what `shorten` showed it would otherwise store the stump.
    if (String(value).includes(cutNotice(entity, record.id))) {
      throw new Refusal(`${name} was cut when you read it. Start from the whole resource.`);
    }
    changed[name] = value;
  }
  return changed;
}

export async function createRecord(sql: Sql, entity: Entity, given: Fields): Promise<StoredRecord> {
  const layout = await lockLayout(sql, entity);
  const values = withDefaults(entity, layout, given);
  checkAgainstLayout(entity, layout, values);

  const record = await insertRow(sql, entity, values);
  await indexRecord(sql, entity, layout, record.id, Object.keys(values));
  await announceChange(sql, entity, record.id, { isListChanged: true });
  return checkAgainstSpec(entity, record);
}

export async function updateRecord(
  sql: Sql,
  entity: Entity,
  id: number,
  changesFor: (current: StoredRecord) => Fields,
): Promise<StoredRecord> {
  const layout = await lockLayout(sql, entity);
  await lockRow(sql, entity, id, "update");
  const current = await readRecord(sql, entity, id);
  const values = changedValues(entity, current, changesFor(current));
  const names = Object.keys(values);
  if (names.length === 0) {
    return checkAgainstSpec(entity, current);
  }
  checkAgainstLayout(entity, layout, values);

  const record = await updateRow(sql, entity, current, values);
  await indexRecord(sql, entity, layout, id, names);
  await announceChange(sql, entity, id, { isListChanged: names.includes(entity.label ?? "") });
  return checkAgainstSpec(entity, record);
}

export async function deleteRecord(sql: Sql, entity: Entity, id: number): Promise<Deletion> {
  await lockRow(sql, entity, id, "delete");
  await checkNoNewReferences(sql, entity);

  await deleteRow(sql, entity, id);
  await unindexRecord(sql, entity, id);
  await announceChange(sql, entity, id, { isListChanged: true });
  return { id, deleted: true };
}
