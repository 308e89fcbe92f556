// Chooses the narrowest type that holds all of a column. Each is tried as an import would read it.
import { resolveField } from "../../../settings/spec/field.ts";
import { wireName } from "../../../settings/spec/names.ts";
import type { FieldSpec } from "../../../settings/spec/schema.ts";
import { type Conventions, columnReader, readBoolean } from "../sheets/cells.ts";
import { hasShortYear } from "../sheets/dates.ts";
import { brokenRule } from "../sheets/field-rules.ts";
import { shown } from "../sheets/mistakes.ts";
import type { Cell } from "../sheets/sheet.ts";
import { Amount, splitUnit } from "../sheets/units.ts";
import { Unreadable } from "../sheets/unreadable.ts";
import { isAbsent } from "./absent.ts";
import type { Column } from "./table.ts";

export interface Typed {
  spec: FieldSpec;
  reason: string;
  /** The cells that stand for no value. */
  absent?: string[];
}

/** What a trial gives: a type, the cell that rules it out, or one that has two readings. */
type Verdict = Typed | { misfit: Cell; why?: string } | Unreadable;

/** Gives the cells' values, the first that does not fit, or else the first that is ambiguous. */
type Reader = (spec: FieldSpec) => unknown[] | { misfit: Cell } | Unreadable;

const SHORT_TEXT = 200;
const LONG_TEXT = 16_000;
const LONGEST_TEXT = 1_000_000;
const MAX_SCALE = 8;
/** A number with more places than this is a measurement rather than an amount. */
const AMOUNT_PLACES = 4;

/** Next week's may start with a zero, or have a letter. */
const LABEL_HEADING =
  /(^|_)(zip|zip_?codes?|post_?code|postal|plz|phone|telephone|tel|fax|mobile|version|isbn|ean|upc)(_|$)|电话|電話|邮编|郵便|전화|우편/;

const NOT_AMOUNTS: [RegExp, string][] = [
  [/^0\d/, "starts with a zero"],
  [/^\+\d{7,}$|^\+\d+ /, "may be a phone number"],
  [/^\d+e\d+$/i, "may be a code"],
  [/^-?\d{16,}$/, "has more digits than a number keeps"],
  [/^\d{1,3}(\.\d{1,3}){3}$/, "may be an address"],
];

function readerOf(cells: Cell[], conventions: Conventions, separator: string | undefined): Reader {
  return (spec) => {
    const field = resolveField("value", spec, () => {});
    const reader = columnReader(field, conventions, separator);
    const fitting = (cell: Cell, read: (cell: Cell) => unknown): unknown => {
      const value = read(cell);
      const isMisfit = value instanceof Unreadable ? !value.settledBy : brokenRule(field, value);
      return isMisfit ? undefined : value;
    };

    // Most columns are ruled out by their first cell, which spares the survey.
    const [first = ""] = cells;
    if (fitting(first, reader.settle()) === undefined) return { misfit: first };
    for (const cell of cells) {
      if (typeof cell === "string") reader.survey?.see(cell);
    }

    const read = reader.settle();
    const values: unknown[] = [];
    for (const cell of cells) {
      const value = fitting(cell, read);
      if (value === undefined) return { misfit: cell };
      values.push(value);
    }
    return values.find((value) => value instanceof Unreadable) ?? values;
  };
}

function tryBoolean(cells: Cell[]): Verdict {
  const misfit = cells.find(
    (cell) => !/^\D+$/.test(String(cell)) || readBoolean(String(cell).trim()) instanceof Unreadable,
  );
  if (misfit !== undefined) return { misfit };
  // A lone letter may be anything, such as F for female.
  const letters = cells
    .map((cell) => String(cell).toLowerCase())
    .filter(({ length }) => length === 1);
  const isPair = ["ny", "ft"].includes([...new Set(letters)].sort().join(""));
  if (letters.length > 0 && !isPair) return { misfit: cells[0] ?? "" };
  return { spec: { type: "boolean" }, reason: "says yes or no" };
}

const unitOf = (cell: Cell): string | undefined =>
  cell instanceof Amount ? cell.unit : typeof cell === "string" ? splitUnit(cell).unit : undefined;

function placesIn(number: unknown): number {
  if (Number.isInteger(number)) return 0;
  const [digits = "", exponent = 0] = String(number).split("e");
  return Math.max((digits.split(".")[1]?.length ?? 0) - Number(exponent), 0);
}

function tryNumber(cells: Cell[], read: Reader): Verdict {
  const withUnit = cells.find(unitOf);
  const unit = withUnit === undefined ? undefined : unitOf(withUnit);
  const numbers = read({ type: "number", unit });
  if (!Array.isArray(numbers) && !(numbers instanceof Unreadable)) return numbers;
  for (const [pattern, why] of NOT_AMOUNTS) {
    const misfit = cells.find((cell) => typeof cell === "string" && pattern.test(cell));
    if (misfit !== undefined) return { misfit, why };
  }
  const bare = unit === "%" ? cells.find((cell) => !unitOf(cell) && Number(cell) !== 0) : undefined;
  if (bare !== undefined) return { misfit: bare, why: "lacks the % that other cells have" };
  if (numbers instanceof Unreadable) return numbers;

  const places = numbers.reduce<number>((most, number) => Math.max(most, placesIn(number)), 0);
  const what = unit === "%" ? "percentages" : unit ? `amounts in ${unit}` : "numbers";
  const about = unit
    ? { unit, description: unit === "%" ? "In percent, so 5 means 5%" : `In ${unit}` }
    : {};
  const hasCents = cells.some((cell) => typeof cell === "string" && /[.,]00$/.test(cell));
  const candidates: [boolean, FieldSpec, string][] = [
    [places === 0 && !unit && !hasCents, { type: "integer" }, "has only whole numbers"],
    [
      places <= (unit ? MAX_SCALE : AMOUNT_PLACES),
      { type: "decimal", ...(places > 2 && { scale: places }), ...about },
      `has ${what}, which are kept exactly`,
    ],
  ];
  for (const [isApt, spec, reason] of candidates) {
    if (isApt && Array.isArray(read(spec))) return { spec, reason };
  }
  return {
    spec: { type: "number", ...about },
    reason: `has ${what} with many places or digits`,
  };
}

function tryDate(cells: Cell[], read: Reader): Verdict {
  const dates = read({ type: "date" });
  const isTimed = "misfit" in dates && /:|[時时시]/.test(String(dates.misfit));
  const values = isTimed ? read({ type: "datetime" }) : dates;
  if (!Array.isArray(values)) return values;

  // One that shows the order and the century, if the column leaves those to be worked out.
  const telling = Math.max(
    cells.findIndex((cell) => hasShortYear(String(cell))),
    0,
  );
  const example = `${shown(cells[telling])} is ${values[telling]}`;
  const reason = `has only ${isTimed ? "times" : "dates"}; ${example}`;
  return { spec: { type: isTimed ? "datetime" : "date" }, reason };
}

function asText(cells: Cell[], reason: string): Typed {
  const texts = cells.map(String);
  const longest = texts.reduce((most, { length }) => Math.max(most, length), 0);
  const isLong = longest > SHORT_TEXT || texts.some((text) => text.includes("\n"));
  const maxLength = longest > LONG_TEXT / 2 ? LONGEST_TEXT : isLong ? undefined : LONG_TEXT;
  const search = texts.some((text) => /\p{L}/u.test(text)) || undefined;
  return { spec: { type: isLong ? "text" : "string", maxLength, search }, reason };
}

/** Gives the ambiguous cell instead, if the column would have a type once that is settled. */
export function chooseType(
  { heading, values }: Column,
  conventions: Conventions,
  separator: string | undefined,
): Typed | Unreadable {
  const all = [...values].map((cell) => (typeof cell === "string" ? cell.trim() : cell));
  const cells = all.filter((cell) => !isAbsent(cell));
  if (cells.length === 0) return asText(all, "has no values to go by");

  const read = readerOf(cells, conventions, separator);
  const isLabel = LABEL_HEADING.test(wireName(heading));
  const trials = isLabel ? [tryBoolean, tryDate] : [tryBoolean, tryNumber, tryDate];
  const misfits: { misfit: Cell; why?: string }[] = [];
  for (const trial of trials) {
    const verdict = trial(cells, read);
    if (verdict instanceof Unreadable) return verdict;
    if ("misfit" in verdict) {
      misfits.push(verdict);
      continue;
    }
    const absent = all.filter(isAbsent).map(String);
    const note = absent.length > 0 ? `; no value where it says ${absent.join(" or ")}` : "";
    return { ...verdict, reason: verdict.reason + note, absent };
  }

  if (isLabel) return asText([...values], "is named like a code, whose zeros matter");
  // The type that got furthest explains best why none fits.
  const reach = ({ misfit, why }: (typeof misfits)[number]) =>
    why ? Infinity : cells.indexOf(misfit);
  const [{ misfit = "", why = "is text" } = {}] = misfits.sort((a, b) => reach(b) - reach(a));
  return asText([...values], `has ${shown(misfit)}, which ${why}`);
}
