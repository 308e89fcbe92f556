import { shown } from "./mistakes.ts";

/** Stands in for the value of a cell that has none. It is returned, as a file may have very many. */
export class Unreadable {
  readonly message: string;

  /** `problem` continues a sentence that starts with the cell. */
  constructor(cell: unknown, problem: string) {
    this.message = `${shown(cell)} ${problem}`;
  }
}
