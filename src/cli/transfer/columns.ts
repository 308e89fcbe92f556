// The columns of an entity's file, and the headings that stand for them.
import { closest, distance } from "fastest-levenshtein";
import type { Entity, Field, Schema } from "../../settings/spec/domain.ts";
import { wireName } from "../../settings/spec/names.ts";

/** A server takes ids of up to 15 digits, and needs room for those that it gives out later. */
const MAX_ID = 10 ** 14;

function automatic(name: string, type: Field["type"], schema: Schema): Field {
  return { name, type, schema, required: false, search: false, filter: false };
}

const ID = automatic("id", "integer", { type: "integer", minimum: 1, maximum: MAX_ID });
const STAMPS = ["created_at", "updated_at"].map((name) =>
  automatic(name, "datetime", { type: "string", format: "date-time" }),
);

/** A row's cells and a record's values follow this order: the id, the fields, the timestamps. */
export function columnsOf(entity: Entity): Field[] {
  return [ID, ...entity.fields, ...STAMPS];
}

const loosely = (heading: string): string => wireName(heading).replaceAll("_", "");

export class Headings {
  readonly columns: Field[];
  readonly #positions = new Map<string, number | undefined>();
  readonly #skipped: Set<string>;

  constructor(entity: Entity, skipped: string[]) {
    this.columns = columnsOf(entity);
    this.#skipped = new Set(skipped.map(loosely));
  }

  isSkipped(heading: string): boolean {
    return this.#skipped.size > 0 && this.#skipped.has(loosely(heading));
  }

  /** The position of the column that has this name, title or earlier name, in any spelling. */
  positionOf(heading: string): number | undefined {
    if (!this.#positions.has(heading)) this.#positions.set(heading, this.#find(heading));
    return this.#positions.get(heading);
  }

  names(): string[] {
    return this.columns.map(({ name }) => name);
  }

  /** What to do about a heading that stands for no column. */
  adviceOn(heading: string): string {
    const nearest = closest(wireName(heading), this.names());
    const isTypo = distance(wireName(heading), nearest) <= nearest.length / 3;
    const rename = isTypo ? `Rename it ${nearest}` : `Use one of ${this.names().join(", ")}`;
    return `No field has this name. ${rename}, or add --skip-column ${JSON.stringify(heading)}.`;
  }

  #find(heading: string): number | undefined {
    const loose = loosely(heading);
    const tests: ((column: Field) => boolean)[] = [
      ({ name }) => name === heading,
      ({ name }) => name === wireName(heading),
      ({ name }) => loosely(name) === loose,
      ({ schema }) => schema.title !== undefined && loosely(schema.title) === loose,
      ({ renamedFrom }) => renamedFrom !== undefined && loosely(renamedFrom) === loose,
    ];
    for (const test of loose ? tests : []) {
      const [column, rival] = this.columns.filter(test);
      if (column && !rival) return this.columns.indexOf(column);
    }
  }
}
