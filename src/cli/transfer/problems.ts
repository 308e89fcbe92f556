// Words the rules between records that the store found broken.
import type { Problem } from "../../../lib/typescript/store/transfer/messages.ts";
import type { Entity } from "../../settings/spec/domain.ts";
import { shown } from "../../sources/records/sheets/mistakes.ts";

export interface Circumstances {
  entity: Entity;
  /** The row at fault. */
  record: Record<string, unknown>;
  /** Such as "Row 2 of items.csv". */
  describePlace(place: number): string;
  headingOf(name: string): string;
  isImported(entityName: string): boolean;
}

export function describeProblem(
  problem: Problem,
  { entity, record, describePlace, headingOf, isImported }: Circumstances,
): { column: string; message: string } {
  if (problem.rule === "ref") {
    const { to = "", by } = entity.fields.find(({ name }) => name === problem.field) ?? {};
    const advice = isImported(to)
      ? `A row can be referred to only if its ${by?.name ?? "id"} is in the file.`
      : "Import that first, or name both files in one import.";
    const message = `There is no ${to} with ${by?.name ?? "id"} ${shown(problem.value)}. ${advice}`;
    return { column: headingOf(problem.field), message };
  }

  const skipId = `add --skip-column ${headingOf("id")}`;
  if (problem.rule === "same id") {
    const message = `The row updates ${entity.name} ${problem.id}, whose id cannot change. Correct the id, or ${skipId}.`;
    return { column: headingOf("id"), message };
  }

  const { fields, holder } = problem;
  const column = fields.map(headingOf).join(" and ");
  const names = fields.join(" and ");
  if (holder.place !== undefined) {
    const values = fields
      .flatMap((name) => (Object.hasOwn(record, name) ? shown(record[name]) : []))
      .join(" and ");
    const message = `${describePlace(holder.place)} already has this ${names}, ${values}, which must be unique.`;
    return { column, message };
  }
  const message =
    names === "id"
      ? `${entity.name} ${holder.id} already exists. To add the rows as new records, ${skipId}.`
      : `${entity.name} ${holder.id} already has this ${names}, which must be unique.`;
  return { column, message };
}
