// The columns of an entity's file, and the headings that stand for them.
import { closest, distance } from "fastest-levenshtein";
import type { Entity, Field, Schema } from "../../../settings/spec/domain.ts";
import { wireName } from "../../../settings/spec/names.ts";
import { isBlank } from "./sheet.ts";

/** A server takes ids of up to 15 digits, and needs room for those that it gives out later. */
export const MAX_ID = 10 ** 14;

const MAX_TITLE_LENGTH = 100;

function automatic(name: string, type: Field["type"], schema: Schema): Field {
  return { name, type, schema, required: false, search: false, filter: false };
}

const ID = automatic("id", "integer", { type: "integer", minimum: 1, maximum: MAX_ID });
const STAMPS = ["created_at", "updated_at"].map((name) =>
  automatic(name, "datetime", { type: "string", format: "date-time" }),
);
const AUTOMATIC = [ID, ...STAMPS];

/** A row's cells and a record's values follow this order: the id, the fields, the timestamps. */
export function columnsOf(entity: Entity): Field[] {
  return [ID, ...entity.fields.map(asWritten), ...STAMPS];
}

/** A ref by a key is read and written as that key is. */
function asWritten(field: Field): Field {
  if (!field.by) return field;
  const { default: _, ...schema } = field.by.schema;
  return { ...field, type: field.by.type, schema: { ...schema, title: field.schema.title } };
}

/** A heading as a field's title holds it. One that is missing goes by its number, from 1. */
export function headingOf(cell: string, number: number): string {
  return cell.trim().slice(0, MAX_TITLE_LENGTH).toWellFormed() || `Column ${number}`;
}

/** A row with an id and both timestamps is a record that was stored before. */
export function isExported(cells: unknown[], width: number): boolean {
  return !isBlank(cells[0]) && !isBlank(cells[width - 2]) && !isBlank(cells[width - 1]);
}

/** In any case and with any spacing. `Tax` and `Tax %` still differ. */
const plainly = (heading: string): string =>
  heading
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s_-]+/g, "");

const loosely = (heading: string): string => wireName(heading).replaceAll("_", "");

/** Whether this field would take the heading of the id or a timestamp, unless it has its own. */
export const isTitledAsAutomatic = ({ schema: { title = "" } }: Field): boolean =>
  AUTOMATIC.some(({ name }) => plainly(name) === plainly(title));

/** A way to compare a heading with something that a column is called. */
type Comparison = [spell: (text: string) => string, nameOf: (column: Field) => string | undefined];

/** The closest first. A field's title comes before the names of the id and the timestamps. */
const COMPARISONS: Comparison[] = [
  [String, (column) => (AUTOMATIC.includes(column) ? undefined : column.name)],
  [String, ({ schema }) => schema.title],
  [plainly, (column) => (AUTOMATIC.includes(column) ? undefined : column.name)],
  [plainly, ({ schema }) => schema.title],
  [wireName, ({ name }) => name],
  [loosely, ({ name }) => name],
  [loosely, ({ schema }) => schema.title],
  [loosely, ({ renamedFrom }) => renamedFrom],
];

/** What a heading stands for: the position of a column, nothing, or a mistake. */
export interface Match {
  position?: number;
  isSkipped?: boolean;
  problem?: string;
}

export class Headings {
  readonly columns: Field[];
  readonly #skipped: string[];
  /** For each comparison, the positions of the columns by their spelling. */
  readonly #indexes: Map<string, number[]>[];
  readonly #candidates = new Map<string, number[][]>();

  constructor(entity: Entity, skipped: string[]) {
    this.columns = columnsOf(entity);
    this.#skipped = skipped.map((heading) => heading.trim());
    this.#indexes = COMPARISONS.map(([spell, nameOf]) => {
      const index = new Map<string, number[]>();
      for (const [position, column] of this.columns.entries()) {
        const spelling = spell(nameOf(column) ?? "");
        if (spelling) index.set(spelling, [...(index.get(spelling) ?? []), position]);
      }
      return index;
    });
  }

  names(): string[] {
    return this.columns.map(({ name }) => name);
  }

  /** The column that a heading stands for if no other heading is closer to it. */
  positionOf(heading: string): number | undefined {
    return isBlank(heading) ? undefined : this.#candidatesFor(headingOf(heading, 0)).flat()[0];
  }

  /** Gives each column to the heading that is closest to it. */
  match(headings: string[]): Match[] {
    const skipped = skippedAmong(headings, this.#skipped);
    const matches = headings.map((heading): Match => ({ isSkipped: skipped.has(heading.trim()) }));
    const taken = new Set<number>();

    for (const step of COMPARISONS.keys()) {
      for (const [index, match] of matches.entries()) {
        if (match.isSkipped || match.position !== undefined) continue;
        const candidates = this.#candidatesFor(headingOf(headings[index] ?? "", index + 1))[step];
        match.position = candidates?.find((position) => !taken.has(position));
        if (match.position !== undefined) taken.add(match.position);
      }
    }
    return matches.map((match, index) => {
      const heading = headings[index] ?? "";
      const isSettled = match.isSkipped || match.position !== undefined || isBlank(heading);
      return isSettled ? match : { problem: this.#adviceOn(heading) };
    });
  }

  /** By comparison. Fields of the very same title are taken in order; other rivals are no match. */
  #candidatesFor(heading: string): number[][] {
    const known = this.#candidates.get(heading);
    if (known) return known;
    const candidates = COMPARISONS.map(([spell], step) => {
      const positions = this.#indexes[step]?.get(spell(heading)) ?? [];
      return spell === String || positions.length === 1 ? positions : [];
    });
    this.#candidates.set(heading, candidates);
    return candidates;
  }

  #adviceOn(heading: string): string {
    const skip = `add --skip-column ${JSON.stringify(heading)}`;
    const rival = this.columns[this.positionOf(heading) ?? -1];
    if (rival) return `Another column is also ${rival.name}. Remove one, or ${skip}.`;

    const nearest = closest(wireName(heading), this.names());
    const isTypo = distance(wireName(heading), nearest) <= nearest.length / 3;
    const rename = isTypo ? `Rename it ${nearest}` : `Use one of ${this.names().join(", ")}`;
    return `No field has this name. ${rename}, or ${skip}.`;
  }
}

/** A heading that is given exactly as the file has it stands for no other. */
export function skippedAmong(headings: string[], given: string[]): Set<string> {
  const all = headings.map((heading) => heading.trim());
  const alike = (wanted: string): string[] =>
    all.filter((heading) => heading && plainly(heading) === plainly(wanted));
  return new Set(given.flatMap((wanted) => (all.includes(wanted) ? wanted : alike(wanted))));
}
