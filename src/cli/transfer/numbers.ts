// Numbers as spreadsheets write them. A point or a comma may end the whole part or group its digits.
import { Unreadable } from "./unreadable.ts";

export type DecimalMark = "point" | "comma";

/** What is known of how a column writes its numbers. */
export interface NumberStyle {
  /** From the user. A number that contradicts it is refused. */
  declared?: DecimalMark | undefined;
  /** What the column's other numbers show: for "." and for ",", the decimal mark that goes with it. */
  seen: Partial<Record<string, DecimalMark>>;
}

const MARKS: DecimalMark[] = ["point", "comma"];
const PLAIN_INTEGER = /^-?\d+$/;

/** Groups have three digits. In India, all but the last have two. */
function formOf(mark: string, otherMark: string): RegExp {
  const grouped = `[1-9]\\d{0,2}(?<gap>[${otherMark} '’])(?:(?:\\d{3}\\k<gap>)*|(?:\\d\\d\\k<gap>)*)\\d{3}`;
  return new RegExp(
    `^(?<sign>[+-]?)(?=[${mark}]?\\d)(?<whole>\\d*|${grouped})(?:[${mark}](?<places>\\d+))?(?<exponent>e[+-]?\\d+)?$`,
    "i",
  );
}

const FORMS = { point: formOf(".", ","), comma: formOf(",", ".") };

/** Accountants write -5 as (5) or 5-. */
function withPlainSigns(cell: string): string {
  return cell
    .replace(/\s/g, " ")
    .replace("−", "-")
    .replace(/^\((.+)\)$|^(.+)-$/, "-$1$2");
}

/** The number as JSON would write it, if the cell is one with this decimal mark. */
function readWith(mark: DecimalMark, cell: string): string | undefined {
  const parts = FORMS[mark].exec(withPlainSigns(cell))?.groups;
  if (!parts) return;
  const { sign, whole = "", places, exponent = "" } = parts;
  const digits = whole.replace(/\D/g, "") || "0";
  return `${sign === "-" ? sign : ""}${digits}${places ? `.${places}` : ""}${exponent}`;
}

/** A mark's meaning counts as seen if some cells allow only that one, and none the other. */
export function marksSeenIn(cells: string[]): NumberStyle["seen"] {
  const meanings = { ".": new Set<DecimalMark>(), ",": new Set<DecimalMark>() };
  for (const cell of cells.filter((each) => /[.,]/.test(each))) {
    const [only, other] = MARKS.filter((mark) => readWith(mark, cell) !== undefined);
    for (const [sign, seen] of Object.entries(meanings)) {
      if (only && !other && cell.includes(sign)) seen.add(only);
    }
  }
  const agreed = Object.entries(meanings).filter(([, seen]) => seen.size === 1);
  return Object.fromEntries(agreed.map(([sign, [mark]]) => [sign, mark]));
}

/** Gives the number as JSON would write it, so that a decimal keeps all of its digits. */
export function readNumber(cell: string, { declared, seen }: NumberStyle): string | Unreadable {
  if (PLAIN_INTEGER.test(cell)) return cell;
  if (declared) {
    return (
      readWith(declared, cell) ??
      new Unreadable(cell, `is not a number with a decimal ${declared}.`)
    );
  }

  const readings = { point: readWith("point", cell), comma: readWith("comma", cell) };
  const { point = readings.comma, comma = point } = readings;
  if (point === undefined) {
    return new Unreadable(
      cell,
      "is not a number. Write it without a unit, or leave the cell empty.",
    );
  }
  if (point === comma) return point;

  const mark = seen[cell.includes(",") ? "," : "."];
  return (
    (mark && readings[mark]) ??
    new Unreadable(
      cell,
      `is ambiguous: it is ${point} with --decimal point, and ${comma} with --decimal comma. Add one of those.`,
    )
  );
}
