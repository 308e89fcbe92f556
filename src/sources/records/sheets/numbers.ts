// Numbers as spreadsheets write them. A point or a comma may end the whole part or group its digits.
import type { Cell, Survey } from "./sheet.ts";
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
/** With three places, the point could also group the digits. */
const PLAIN_FRACTION = /^-?\d+\.(\d\d?|\d{4,})$/;
const LOOKS_NUMERIC = /^[\d\s.,'’()+−\p{Sc}-]+$/u;

/** A floating-point number holds any 15 digits, and never needs more than 17. */
const SAFE_DIGITS = 15;
const FLOAT_DIGITS = 17;
/** A spreadsheet shortens a number of more than nine digits, to six or fewer. */
const UNSHORTENED_DIGITS = 9;
const SHOWN_DIGITS = 6;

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

/** Learns what a column's points and commas mean from the cells that allow only one reading. */
export class MarkSurvey implements Survey {
  hasComma = false;
  readonly #meanings = { ".": new Set<DecimalMark>(), ",": new Set<DecimalMark>() };

  isOpen(cell: string): boolean {
    return /[.,]\d{3}(?!\d)/.test(cell);
  }

  see(cell: string): void {
    if (!/[.,]/.test(cell)) return;
    this.hasComma ||= cell.includes(",");
    if (this.#meanings["."].has("point") && PLAIN_FRACTION.test(cell)) return;

    const [only, other] = MARKS.filter((mark) => readWith(mark, cell) !== undefined);
    for (const [sign, seen] of Object.entries(this.#meanings)) {
      if (only && !other && cell.includes(sign)) seen.add(only);
    }
  }

  /** A meaning counts if some cells need it, and none needs the other. */
  seen(): NumberStyle["seen"] {
    const agreed = Object.entries(this.#meanings).filter(([, seen]) => seen.size === 1);
    return Object.fromEntries(agreed.map(([sign, [mark]]) => [sign, mark]));
  }
}

/** Roughly what a cell adds to its column's sum, whatever its currency. Text adds nothing. */
export function amountIn(cell: Cell): number {
  if (typeof cell !== "string") return typeof cell === "number" ? cell : cell.value;
  if (PLAIN_INTEGER.test(cell) || PLAIN_FRACTION.test(cell)) return Number(cell);
  if (!LOOKS_NUMERIC.test(cell)) return 0;
  const bare = cell.replace(/\s?\p{Sc}\s?/u, "");
  return Number(readWith("point", bare) ?? readWith("comma", bare) ?? 0);
}

/** Without its sign, point and exponent, and the zeros at either end. */
const significantDigits = (number: string): string =>
  number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

/** Whether a floating-point number keeps all of these digits. */
export function fitsFloat(number: string): boolean {
  if (number.length <= SAFE_DIGITS && !/e/i.test(number)) return true;
  const digits = significantDigits(number);
  const float = Number(number);
  if (digits === significantDigits(String(float))) return true;
  // Some programs write 0.1 with every digit that it takes to tell it from its neighbours.
  const isSpelledOut = digits.length <= FLOAT_DIGITS && !Number.isInteger(float);
  return isSpelledOut && digits === significantDigits(float.toPrecision(digits.length));
}

/**
 * 1.2E+3 as 1200. Gives nothing where zeros would stand in for digits that a spreadsheet may have
 * dropped, as it does to show a long number such as 1.23457E+11.
 */
export function withoutExponent(number: string): string | undefined {
  const parts = /^(-?)(\d+)\.?(\d*)e(.+)$/i.exec(number);
  if (!parts) return number;
  const [, sign, whole = "", places, exponent] = parts;
  const digits = whole + places;
  const point = whole.length + Number(exponent);
  const isShortened = point > UNSHORTENED_DIGITS || digits.length >= SHOWN_DIGITS;
  if ((point > digits.length && isShortened) || point < -FLOAT_DIGITS) return;

  const padded = "0".repeat(Math.max(1 - point, 0)) + digits.padEnd(point, "0");
  const end = Math.max(point, 1);
  return `${sign}${padded.slice(0, end)}.${padded.slice(end)}`.replace(/\.$/, "");
}

/** Gives the number as JSON would write it, so that a decimal keeps all of its digits. */
export function readNumber(cell: string, { declared, seen }: NumberStyle): string | Unreadable {
  if (PLAIN_INTEGER.test(cell) || (declared !== "comma" && PLAIN_FRACTION.test(cell))) return cell;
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
      "decimal",
    )
  );
}
