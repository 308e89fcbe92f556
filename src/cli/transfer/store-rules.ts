// The rules that hold between records: ids and unique values are not shared, and refs lead somewhere.
import type { Entity, Field } from "../../settings/spec/domain.ts";
import { columnsOf } from "./columns.ts";
import { batchesOf, type Engine } from "./engine.ts";
import { type Mistakes, shown } from "./mistakes.ts";
import type { NewRecord, RecordFile } from "./records.ts";
import { toStored } from "./stored-values.ts";

interface Check {
  engine: Engine;
  /** All the files of the import. */
  files: RecordFile[];
  mistakes: Mistakes;
}

interface Place {
  file: string;
  row: number;
  column: string;
}

const BATCH_SIZE = 5000;

const filesOf = ({ files }: Check, entityName: string): RecordFile[] =>
  files.filter(({ entity }) => entity.name === entityName);

/** Email addresses are the same in any case. */
function keyOf(fields: Field[], stored: unknown[]): unknown[] {
  return stored.map((value, index) =>
    fields[index]?.type === "email" && typeof value === "string" ? value.toLowerCase() : value,
  );
}

/** Reports rows that share these columns' values. Gives the first row to have each key, as JSON. */
function claimKeys(check: Check, entity: Entity, names: string[]): Map<string, Place> {
  const columns = columnsOf(entity);
  const positions = names.map((name) => columns.findIndex((column) => column.name === name));
  const fields = positions.flatMap((position) => columns[position] ?? []);
  const storedValues = ({ values }: NewRecord): unknown[] =>
    fields.map((field, index) => toStored(field, values[positions[index] ?? 0]));

  const claims = new Map<string, Place>();
  for (const { file, headings, records } of filesOf(check, entity.name)) {
    const column = positions.map((position) => headings[position]).join(" and ");
    for (const record of records) {
      const stored = storedValues(record);
      if (stored.includes(null)) continue;
      const key = JSON.stringify(keyOf(fields, stored));
      const place = { file, row: record.row, column };
      const first = claims.get(key);
      if (!first) {
        claims.set(key, place);
        continue;
      }
      const other = `Row ${first.row}${first.file === file ? "" : ` of ${first.file}`}`;
      const values = positions.map((position) => shown(record.values[position])).join(" and ");
      const message = `${other} already has this ${names.join(" and ")}, ${values}, which must be unique.`;
      check.mistakes.add({ ...place, message });
    }
  }
  return claims;
}

async function findExisting({ engine }: Check, entityName: string, ids: number[]) {
  const found: number[][] = [];
  for (const batch of batchesOf(ids, BATCH_SIZE)) {
    found.push(await engine.existingIds(entityName, batch));
  }
  return new Set(found.flat());
}

async function checkIds(check: Check, entity: Entity): Promise<void> {
  const claims = claimKeys(check, entity, ["id"]);
  const ids = [...claims.keys()].map((key): number => JSON.parse(key)[0]);
  const taken = await findExisting(check, entity.name, ids);
  for (const id of ids.filter((each) => taken.has(each))) {
    const place = claims.get(JSON.stringify([id]));
    const message = `${entity.name} ${id} already exists. To add the rows as new records, add --skip-column id.`;
    if (place) check.mistakes.add({ ...place, message });
  }
}

async function checkUnique(check: Check, entity: Entity, group: string[]): Promise<void> {
  const [first, ...rest] = group.flatMap((name) =>
    entity.fields.filter((each) => each.name === name),
  );
  if (!first) return;
  const claims = claimKeys(check, entity, group);
  const firstValues = new Set([...claims.keys()].map((key): unknown => JSON.parse(key)[0]));

  for (const batch of batchesOf([...firstValues], BATCH_SIZE)) {
    for (const [id, ...stored] of await check.engine.holders(entity, [first, ...rest], batch)) {
      const place = claims.get(JSON.stringify(keyOf([first, ...rest], stored)));
      const message = `${entity.name} ${id} already has this ${group.join(" and ")}, which must be unique.`;
      if (place) check.mistakes.add({ ...place, message });
    }
  }
}

/** A ref may point to a stored record, or to any row of the import that has an id. */
async function checkReferences(check: Check, source: RecordFile, position: number, target: string) {
  const { file, headings, records } = source;
  const idsIn = ({ values }: NewRecord): number[] => [values[position] ?? []].flat().map(Number);
  const targetFiles = filesOf(check, target);
  const arriving = new Set(
    targetFiles.flatMap((each) => each.records.map(({ values }) => values[0])),
  );
  const sought = [...new Set(records.flatMap(idsIn))].filter((id) => !arriving.has(id));
  const stored = await findExisting(check, target, sought);

  const advice =
    targetFiles.length > 0
      ? "A row can be referred to only if its id is in the file."
      : "Import that first, or name both files in one import.";
  for (const record of records) {
    for (const id of idsIn(record).filter((each) => !arriving.has(each) && !stored.has(each))) {
      const message = `There is no ${target} with id ${id}. ${advice}`;
      check.mistakes.add({ file, row: record.row, column: headings[position], message });
    }
  }
}

export async function checkAgainstStore(check: Check, entity: Entity): Promise<void> {
  await checkIds(check, entity);
  for (const group of entity.unique) {
    await checkUnique(check, entity, group);
  }
  for (const source of filesOf(check, entity.name)) {
    for (const [position, { to }] of columnsOf(entity).entries()) {
      if (to) await checkReferences(check, source, position, to);
    }
  }
}
