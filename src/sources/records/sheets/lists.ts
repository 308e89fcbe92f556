// Lists in one cell: a JSON array, or items with a separator between them.
import type { Survey } from "./sheet.ts";
import { Unreadable } from "./unreadable.ts";

/** The later ones are more likely to be part of an item. */
const SEPARATORS = ["\n", ";", "|", ","];

const isJson = (text: string): boolean => text.startsWith("[") && text.endsWith("]");

/** Finds the one separator of a column. */
export class SeparatorSurvey implements Survey {
  readonly #seen = new Set<string>();

  isOpen(cell: string): boolean {
    return !isJson(cell) && SEPARATORS.some((each) => cell.includes(each));
  }

  see(cell: string): void {
    const separator = isJson(cell) ? undefined : SEPARATORS.find((each) => cell.includes(each));
    if (separator) this.#seen.add(separator);
  }

  seen(): string {
    return SEPARATORS.find((each) => this.#seen.has(each)) ?? ",";
  }
}

export function readList(text: string, separator: string): unknown[] | Unreadable {
  if (!isJson(text)) return text.split(separator).map((item) => item.trim());
  try {
    return JSON.parse(text);
  } catch {
    return new Unreadable(text, 'is not a JSON list. Write it like ["a", "b"], or like a, b.');
  }
}
