// Reads the text of a cell as a value of its field's type.
import type { Field } from "../../settings/spec/domain.ts";
import { type DateOrder, type DateStyle, orderSeenIn, readDate, readDateTime } from "./dates.ts";
import { type DecimalMark, marksSeenIn, type NumberStyle, readNumber } from "./numbers.ts";
import { Unreadable } from "./unreadable.ts";

/** What the user says of a file, where its cells do not. */
export interface Conventions {
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
  timeZone?: Intl.DateTimeFormat;
}

export interface ColumnSource {
  /** The column's cells that hold text. They may show how it writes its dates or numbers. */
  texts(): string[];
  /** What separates the file's cells, and nothing for JSON. */
  separator: string | undefined;
  conventions: Conventions;
}

/** Gives a value, which may yet break the field's rules, or an `Unreadable`. */
export type CellReader = (text: string) => unknown;

/** A spreadsheet writes its truth values in its user's language. */
const TRUE = /^(true|yes|y|t|1|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const FALSE = /^(false|no|n|f|0|falsch|faux|falso|onwaar)$/i;

const LIST_SEPARATORS = ["\n", ";", "|", ","];

function readBoolean(text: string): boolean | Unreadable {
  if (TRUE.test(text)) return true;
  return FALSE.test(text) ? false : new Unreadable(text, "is neither true nor false.");
}

/** `In Progress` is `in_progress`, unless another value is spelled much like it too. */
function enumReader(values: string[]): CellReader {
  const loosely = (text: string): string =>
    text
      .trim()
      .toLowerCase()
      .normalize("NFC")
      .replace(/(?<=.)[\s_-]+(?=.)/g, "_");
  const spellings = values.map(loosely);
  return (text) => {
    if (values.includes(text)) return text;
    const spelling = loosely(text);
    const index = spellings.indexOf(spelling);
    return index !== -1 && index === spellings.lastIndexOf(spelling) ? values[index] : text;
  };
}

function readList(text: string): unknown {
  if (text.startsWith("[") && text.endsWith("]")) {
    try {
      return JSON.parse(text);
    } catch {
      return new Unreadable(text, 'is not a JSON list. Write it like ["a", "b"], or like a, b.');
    }
  }
  const separator = LIST_SEPARATORS.find((each) => text.includes(each)) ?? ",";
  return text.split(separator).map((item) => item.trim());
}

function readIds(text: string): unknown {
  const items = readList(text);
  if (!Array.isArray(items)) return items;
  return items.map((item) =>
    typeof item === "string" && /^\d+$/.test(item) ? Number(item) : item,
  );
}

function numberStyleOf({ type, scale = 0 }: Field, source: ColumnSource): NumberStyle {
  const { texts, separator, conventions } = source;
  if (conventions.decimal) return { declared: conventions.decimal, seen: {} };

  const cells = texts();
  const seen = marksSeenIn(cells);
  // Where a comma ends the whole part, spreadsheets separate their cells with something else.
  const isPlainFile = separator === undefined || separator === ",";
  const takesThreePlaces = type === "number" || scale >= 3;
  if (isPlainFile && takesThreePlaces && !cells.some((cell) => cell.includes(","))) {
    seen["."] ??= "point";
  }
  return { seen };
}

function numberReader(field: Field, source: ColumnSource): CellReader {
  const style = numberStyleOf(field, source);
  return (text) => {
    const number = readNumber(text, style);
    if (number instanceof Unreadable) return number;
    if (field.type === "number") return Number(number);
    if (/e/i.test(number)) {
      return new Unreadable(text, "may have lost digits. Format the column to show them all.");
    }
    return field.type === "decimal" ? number : Number(number);
  };
}

function dateStyleOf({ texts, conventions }: ColumnSource): DateStyle {
  return { order: conventions.dateOrder ?? orderSeenIn(texts()), zone: conventions.timeZone };
}

function typedReader(field: Field, source: ColumnSource): CellReader {
  switch (field.type) {
    case "integer":
    case "number":
    case "decimal":
    case "ref":
      return numberReader(field, source);
    case "date":
    case "datetime": {
      const style = dateStyleOf(source);
      const read = field.type === "date" ? readDate : readDateTime;
      return (text) => read(text, style);
    }
    case "boolean":
      return readBoolean;
    case "list":
      return readList;
    case "refs":
      return readIds;
    default:
      return (text) => text;
  }
}

export const isFreeText = ({ type }: Field): boolean => type === "string" || type === "text";

export function cellReader(field: Field, source: ColumnSource): CellReader {
  if (isFreeText(field)) return (text) => text;
  if (field.type === "enum") return enumReader((field.schema.enum ?? []).map(String));
  const read = typedReader(field, source);
  return (text) => read(text.trim());
}
