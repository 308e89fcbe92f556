// A delete follows each reference's `onDelete`, and reports what else it changed.
import { Refusal } from "../mcp/index.ts";
import { checkAsShown, versionOf } from "./agreements.ts";
import type { Db } from "./engine.ts";
import { unindexRecords } from "./indexes.ts";
import { checkSameReferences, lockLayout } from "./newer-spec.ts";
import { readRecord, timeOf } from "./reads.ts";
import { ownValue } from "./records.ts";
import type { Affected, Deletion, DeletionPreview, Entity, StoredRecord } from "./types.ts";
import { isListOfIds } from "./values.ts";
import { storeChanges } from "./writes.ts";

/** A field of `entity` that holds the id of a record of the entity named `target`. */
interface Reference {
  entity: Entity;
  field: string;
  target: string;
  action: "cascade" | "clear" | "refuse";
}

/** The version of each of some records of one entity, by its id. */
type Found = Map<number, string>;

interface Plan {
  record: StoredRecord;
  /** The records to delete, by the name of their entity. */
  doomed: Map<string, Found>;
  /** The records that stay, and refer to one that goes. */
  survivors: (Reference & { found: Found })[];
}

const REPORTED_IDS = 50;
const NAMED_DEPENDANTS = 10;

function referencesOf({ entities }: Db): Reference[] {
  return entities.flatMap((entity) =>
    Object.entries(entity.references ?? {}).map(([field, target]): Reference => {
      return { entity, field, target, action: ownValue(entity.onDelete ?? {}, field) ?? "refuse" };
    }),
  );
}

/** The records that refer to any of `targets`, in the order of their ids. */
async function findReferring(
  { sql, dialect }: Db,
  { entity, field }: Reference,
  targets: Found,
  lock: string,
): Promise<Found> {
  const ids = [...targets.keys()];
  const select = (condition: string, ...values: unknown[]) => {
    const query = `SELECT id, updated_at FROM ${dialect.quote(entity.name)} WHERE ${condition}`;
    return sql(`${query} ORDER BY id + 0${lock}`, ...values);
  };
  const holders = `SELECT id FROM ${dialect.listItemsTable}
    WHERE entity = ? AND field = ? AND ${dialect.isAmong("value")}`;
  const rows = isListOfIds(entity, field)
    ? await select(`id IN (${holders})`, entity.name, field, ids.map(String))
    : await select(dialect.isAmong(dialect.quote(field)), ids);

  const found = rows.map((row) => ({ id: Number(row.id), updated_at: timeOf(row.updated_at) }));
  return new Map(found.map((each) => [each.id, versionOf(entity, each)]));
}

function except(found: Found, others: Found | undefined): Found {
  return new Map([...found].filter(([id]) => !others?.has(id)));
}

function wouldOrphan(target: Entity, id: number, dependants: Plan["survivors"]): Refusal {
  const phrases = dependants.map(({ entity, field, found }) => {
    const named = [...found.keys()].slice(0, NAMED_DEPENDANTS).join(", ");
    return `${found.size} in ${entity.scheme} by ${field} (ids ${named})`;
  });
  return new Refusal(
    `Deleting ${target.name} ${id} would orphan ${phrases.join("; ")}. ` +
      "Delete those first, or point them elsewhere.",
  );
}

/** Finds all that a delete reaches. References may form a circle. */
async function planDeletion(db: Db, entity: Entity, id: number, lock: string): Promise<Plan> {
  const record = await readRecord(db, entity, id, lock);
  const references = referencesOf(db);
  const first: Found = new Map([[id, versionOf(entity, record)]]);
  const doomed = new Map([[entity.name, new Map(first)]]);

  const batches = [{ name: entity.name, found: first }];
  for (const batch of batches) {
    const cascades = references.filter((r) => r.target === batch.name && r.action === "cascade");
    for (const reference of cascades) {
      const { name } = reference.entity;
      const known: Found = doomed.get(name) ?? new Map();
      const found = except(await findReferring(db, reference, batch.found, lock), known);
      for (const [each, version] of found) {
        known.set(each, version);
      }
      if (found.size > 0) {
        doomed.set(name, known);
        batches.push({ name, found });
      }
    }
  }
  await checkSameReferences(db, [...doomed.keys()]);

  const survivors: Plan["survivors"] = [];
  for (const reference of references.filter(({ action }) => action !== "cascade")) {
    const targets = doomed.get(reference.target);
    const referring = targets ? await findReferring(db, reference, targets, lock) : new Map();
    const found = except(referring, doomed.get(reference.entity.name));
    if (found.size > 0) {
      survivors.push({ ...reference, found });
    }
  }
  const refusing = survivors.filter(({ action }) => action === "refuse");
  if (refusing.length > 0) {
    throw wouldOrphan(entity, id, refusing);
  }
  return { record, doomed, survivors };
}

function summarize(entity: Entity, ids: number[]): Affected {
  const lowest = ids.toSorted((one, other) => one - other).slice(0, REPORTED_IDS);
  return { entity: entity.name, count: ids.length, ids: lowest };
}

function previewOf(db: Db, entity: Entity, { record, doomed, survivors }: Plan): DeletionPreview {
  const cleared = survivors.map(({ entity, field, found }) => {
    return { ...summarize(entity, [...found.keys()]), field };
  });
  const takenAlong = db.entities.flatMap((other) => {
    const all = [...(doomed.get(other.name)?.keys() ?? [])];
    const ids = all.filter((id) => id !== record.id || other !== entity);
    return ids.length > 0 ? [summarize(other, ids)] : [];
  });
  const deletion: Deletion = {
    id: record.id,
    deleted: true,
    ...(cleared.length > 0 && { cleared }),
    ...(takenAlong.length > 0 && { also_deleted: takenAlong }),
  };
  const reached = [...doomed.values(), ...survivors.map(({ found }) => found)];
  return { record, deletion, versions: reached.flatMap((found) => [...found.values()]) };
}

export async function previewDeletion(
  db: Db,
  entity: Entity,
  id: number,
): Promise<DeletionPreview> {
  return previewOf(db, entity, await planDeletion(db, entity, id, ""));
}

async function clearReferences(db: Db, { doomed, survivors }: Plan): Promise<void> {
  for (const { entity, field, target, found } of survivors) {
    const layout = await lockLayout(db, entity);
    for (const id of found.keys()) {
      const current = await readRecord(db, entity, id);
      const held = current[field];
      const kept = Array.isArray(held)
        ? held.filter((each) => !doomed.get(target)?.has(each))
        : null;
      await storeChanges(db, entity, layout, current, { [field]: kept });
    }
  }
}

/** The caller has locked the records, and dealt with those that refer to them. */
export async function removeRecords(db: Db, entity: Entity, ids: number[]): Promise<void> {
  const { sql, dialect } = db;
  await sql(`DELETE FROM ${dialect.quote(entity.name)} WHERE ${dialect.isAmong("id")}`, ids);
  await unindexRecords(db, entity, ids);
  await dialect.announce(sql, entity, ids, true);
}

export async function deleteRecord(db: Db, entity: Entity, id: number): Promise<Deletion> {
  await lockLayout(db, entity);
  const plan = await planDeletion(db, entity, id, db.dialect.rowLocks.delete);
  const { deletion, versions } = previewOf(db, entity, plan);
  checkAsShown("delete", entity, id, versions);

  await clearReferences(db, plan);
  for (const other of db.entities) {
    const found = plan.doomed.get(other.name);
    if (found) {
      await removeRecords(db, other, [...found.keys()]);
    }
  }
  return deletion;
}
