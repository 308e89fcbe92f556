// Reads the text of a cell as a value of its field's type.
import type { Field } from "../../../settings/spec/domain.ts";
import { type DateOrder, OrderSurvey, offsetFormat, readDate, readDateTime } from "./dates.ts";
import { brokenRule } from "./field-rules.ts";
import { readList, SeparatorSurvey } from "./lists.ts";
import {
  type DecimalMark,
  fitsFloat,
  MarkSurvey,
  type NumberStyle,
  readNumber,
  withoutExponent,
} from "./numbers.ts";
import { type Cell, isBlank, type Survey } from "./sheet.ts";
import { Unreadable } from "./unreadable.ts";

/** What the user says of a file, where its cells do not. */
export interface Conventions {
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
  /** A name such as Europe/Paris. */
  timeZone?: string;
}

/** Gives a value, which may yet break the field's rules, or an `Unreadable`. */
type Read = (text: string) => unknown;

/** One cell may show how another of its column is to be read. */
export interface ColumnReader {
  /** It takes cells without the spaces around them. */
  survey?: Survey | undefined;
  /** Gives the way to read a cell, by what the survey has seen. */
  settle(): Read;
}

/** A spreadsheet writes its truth values in its user's language. */
const TRUE = /^(true|yes|y|t|1|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const FALSE = /^(false|no|n|f|0|falsch|faux|falso|onwaar)$/i;

export function readBoolean(text: string): boolean | Unreadable {
  if (TRUE.test(text)) return true;
  return FALSE.test(text) ? false : new Unreadable(text, "is neither true nor false.");
}

/** `In Progress` is `in_progress`, unless another value is spelled much like it too. */
function enumReader(values: string[]): Read {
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

function toIds(items: unknown[] | Unreadable): unknown {
  if (items instanceof Unreadable) return items;
  return items.map((item) =>
    typeof item === "string" && /^\d+$/.test(item) ? Number(item) : item,
  );
}

function listReader({ type }: Field): ColumnReader {
  const survey = new SeparatorSurvey();
  return {
    survey,
    settle() {
      const separator = survey.seen();
      return (text) =>
        type === "refs" ? toIds(readList(text, separator)) : readList(text, separator);
    },
  };
}

function readAmount({ type }: Field, text: string, style: NumberStyle): unknown {
  const number = readNumber(text, style);
  if (number instanceof Unreadable) return number;
  if (type === "number") {
    const problem =
      "has more digits than a number keeps. Round it, or give the field the type string.";
    return fitsFloat(number) ? Number(number) : new Unreadable(text, problem);
  }
  const plain = withoutExponent(number);
  if (plain === undefined) {
    return new Unreadable(text, "may have lost digits. Format the column to show them all.");
  }
  // A whole number that was rounded on its way here must not pass for one.
  return type === "decimal" || !fitsFloat(plain) ? plain : Number(plain);
}

function numberReader(
  field: Field,
  declared: DecimalMark | undefined,
  separator = ",",
): ColumnReader {
  const survey = new MarkSurvey();
  return {
    survey: declared ? undefined : survey,
    settle() {
      const seen = survey.seen();
      const takesThreePlaces = field.type === "number" || (field.scale ?? 0) >= 3;
      // Where a comma ends the whole part, spreadsheets separate their cells with something else.
      if (separator === "," && takesThreePlaces && !survey.hasComma) seen["."] ??= "point";
      return (text) => readAmount(field, text, { declared, seen });
    },
  };
}

function dateReader({ type }: Field, { dateOrder, timeZone }: Conventions): ColumnReader {
  const survey = new OrderSurvey();
  const read = type === "date" ? readDate : readDateTime;
  return {
    survey: dateOrder ? undefined : survey,
    settle() {
      const style = {
        order: dateOrder ?? survey.seen(),
        zone: timeZone ? offsetFormat(timeZone) : undefined,
      };
      return (text) => read(text, style);
    },
  };
}

function typedReader(field: Field, conventions: Conventions, separator?: string): ColumnReader {
  switch (field.type) {
    case "integer":
    case "number":
    case "decimal":
    case "ref":
      return numberReader(field, conventions.decimal, separator);
    case "date":
    case "datetime":
      return dateReader(field, conventions);
    case "boolean":
      return { settle: () => readBoolean };
    case "list":
    case "refs":
      return listReader(field);
    default:
      return { settle: () => String };
  }
}

export const isFreeText = ({ type }: Field): boolean => type === "string" || type === "text";

/** `separator` is the one between the cells of a CSV file. */
export function columnReader(
  field: Field,
  conventions: Conventions,
  separator?: string,
): ColumnReader {
  if (isFreeText(field)) return { settle: () => String };
  if (field.type === "enum")
    return { settle: () => enumReader((field.schema.enum ?? []).map(String)) };

  const { survey, settle } = typedReader(field, conventions, separator);
  return {
    survey,
    settle() {
      const read = settle();
      return (text) => read(text.trim());
    },
  };
}

/** Gives a test of whether some reading of a cell, taken alone, suits the field. */
export function mayBeValueOf(field: Field, conventions: Conventions): (cell?: Cell) => boolean {
  const read = columnReader(field, conventions).settle();
  return (cell) => {
    const value = isBlank(cell) ? field.schema.default : read(String(cell));
    return value instanceof Unreadable ? value.settledBy !== undefined : !brokenRule(field, value);
  };
}
