// Keeps every reference pointing at a record that exists.
import { entities } from "../entities.ts";
import { Refusal } from "../mcp/index.ts";
import { quote } from "./database.ts";
import { notFound, ownValue } from "./records.ts";
import type { Entity, Fields, Sql } from "./types.ts";

/** A field of `entity` that holds the id of a record of the entity named `target`. */
interface Reference {
  entity: Entity;
  field: string;
  target: string;
}

/** The records that refer to something by one field. */
interface Dependants extends Reference {
  ids: number[];
}

const NAMED_DEPENDANTS = 10;

const references: Reference[] = Object.values<Entity>(entities).flatMap((entity) =>
  Object.entries(entity.references ?? {}).map(([field, target]) => ({ entity, field, target })),
);

export async function checkReferences(sql: Sql, entity: Entity, values: Fields): Promise<void> {
  for (const [field, target] of Object.entries(entity.references ?? {})) {
    const ids = [ownValue(values, field) ?? []].flat();
    for (const id of ids) {
      // The lock keeps the target from being deleted until the transaction ends.
      const [found] = await sql(`SELECT 1 FROM ${quote(target)} WHERE id = $1 FOR KEY SHARE`, id);
      if (!found) {
        throw new Refusal(`${field}: ${notFound(target, id).message}`);
      }
    }
  }
}

/** The ids, in order, of the records that refer to any of `targetIds`. */
async function findReferring(
  sql: Sql,
  { entity, field }: Reference,
  targetIds: number[],
): Promise<number[]> {
  const idsWhere = async (condition: string, ...values: unknown[]) => {
    const query = `SELECT id FROM ${quote(entity.name)} WHERE ${condition} ORDER BY id + 0`;
    const rows = await sql(query, ...values);
    return rows.map((row) => Number(row.id));
  };

  return idsWhere(`${quote(field)} = ANY($1)`, targetIds);
}

function wouldOrphan(target: Entity, id: number, dependants: Dependants[]): Refusal {
  const phrases = dependants.map(({ entity, field, ids }) => {
    const named = ids.slice(0, NAMED_DEPENDANTS).join(", ");
    return `${ids.length} in ${entity.scheme} by ${field} (ids ${named})`;
  });
  return new Refusal(
    `Deleting ${target.name} ${id} would orphan ${phrases.join("; ")}. ` +
      "Delete those first, or point them elsewhere.",
  );
}

export async function checkNoDependants(sql: Sql, target: Entity, id: number): Promise<void> {
  const dependants: Dependants[] = [];
  for (const reference of references.filter((each) => each.target === target.name)) {
    const referring = await findReferring(sql, reference, [id]);
    // A record that refers to itself goes with itself.
    const ids = referring.filter((other) => other !== id || reference.entity.name !== target.name);
    if (ids.length > 0) {
      dependants.push({ ...reference, ids });
    }
  }

  if (dependants.length > 0) {
    throw wouldOrphan(target, id, dependants);
  }
}
