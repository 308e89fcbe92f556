import { shown } from "./mistakes.ts";

/** The option that says which of a cell's readings is meant. */
export type Convention = "decimal" | "dateOrder" | "firstYear" | "timeZone";

/** Stands in for the value of a cell that has none. It is returned, as a file may have very many. */
export class Unreadable {
  readonly message: string;
  /** Absent unless the cell has several readings. */
  readonly settledBy: Convention | undefined;

  /** `problem` continues a sentence that starts with the cell. */
  constructor(cell: unknown, problem: string, settledBy?: Convention) {
    this.message = `${shown(cell)} ${problem}`;
    this.settledBy = settledBy;
  }
}
