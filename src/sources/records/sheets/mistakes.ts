// What is wrong with the files of an import, and where.
import { UsageError } from "../../../system/errors.ts";

export interface Mistake {
  file: string;
  /** As a spreadsheet counts: the file's first row is 1, and empty rows count. */
  row: number;
  /** The heading as the file spells it. Absent where the whole row is at fault. */
  column?: string | undefined;
  message: string;
}

/** A mistake that repeats down a column would otherwise hide the others. */
const LISTED_FOR_A_COLUMN = 20;
const MAX_LISTED = 1000;
const SHOWN_LENGTH = 60;

/** A value from a file, as a message quotes it. */
export function shown(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text;
}

export class Mistakes {
  #count = 0;
  readonly #listed: Mistake[] = [];
  readonly #countsByColumn = new Map<string, number>();

  add(mistake: Mistake): void {
    const place = JSON.stringify([mistake.file, mistake.column]);
    const earlier = this.#countsByColumn.get(place) ?? 0;
    this.#countsByColumn.set(place, earlier + 1);
    this.#count += 1;
    if (earlier < LISTED_FOR_A_COLUMN && this.#listed.length < MAX_LISTED) {
      this.#listed.push(mistake);
    }
  }

  refuseIfAny(): void {
    if (this.#count === 0) return;
    const inOrder = this.#listed.toSorted((a, b) => a.file.localeCompare(b.file) || a.row - b.row);
    throw new MistakesFound(inOrder, this.#count);
  }
}

function describe({ file, row, column, message }: Mistake): string {
  // A heading is the file's own text, and must not be able to steer a terminal.
  const inColumn = column === undefined ? "" : `, column ${column.replace(/\p{Cc}/gu, " ")}`;
  return `${file}, row ${row}${inColumn}: ${message}`;
}

export class MistakesFound extends UsageError {
  constructor(mistakes: Mistake[], count: number) {
    const total = count === 1 ? "1 mistake" : `${count.toLocaleString("en")} mistakes`;
    const listed = count > mistakes.length ? `, of which ${mistakes.length} are listed` : "";
    super([...mistakes.map(describe), `Found ${total}${listed}. Nothing was stored.`].join("\n"));
    this.details = { mistakes, mistakeCount: count };
  }
}
