// Dates and times as spreadsheets write them.
import { formats } from "../../../../lib/typescript/mcp/formats.ts";
import type { Survey } from "./sheet.ts";
import { Unreadable } from "./unreadable.ts";

export type DateOrder = "dmy" | "mdy";

export interface DateStyle {
  /** From the user, or from the column's other dates. */
  order: DateOrder | undefined;
  /** Knows the offsets of the zone that times without one are in. */
  zone: Intl.DateTimeFormat | undefined;
}

const MONTHS = `january february march april may june july august september october november
  december`.split(/\s+/);

const YEAR_FIRST = /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)$/;
const DAY_THEN_NAME = /^(?<day>\d\d?)\.?[ -](?<month>[a-z]{3,})\.?,?[ -](?<year>\d{4})$/i;
const NAME_THEN_DAY = /^(?<month>[a-z]{3,})\.? (?<day>\d\d?),? (?<year>\d{4})$/i;
const YEAR_LAST = /^(?<first>\d\d?)[-/.] ?(?<second>\d\d?)[-/.] ?(?<year>\d{4})$/;
const SHORT_YEAR = /^\d\d?[-/. ]\w+[-/. ]\d\d$/;
const TIME =
  /(?:T|,?\s)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?<fraction>\.\d+)?)?(?:\s?(?<half>[ap])m)?\s?(?<offset>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;

const MIDNIGHT = "00:00:00";
const DAY_MS = 86_400_000;

const twoDigits = (value: unknown): string => String(value).padStart(2, "0");

function calendarDay({
  year,
  month = "",
  day,
}: Partial<Record<string, string>>): string | undefined {
  const number =
    Number(month) || MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;
  const date = `${year}-${twoDigits(number)}-${twoDigits(day)}`;
  return formats.date.test(date) ? date : undefined;
}

/** The day that a text such as 01/02/2030 is in each order, where that is a real day. */
function readingsOf(text: string): Record<DateOrder, string | undefined> | undefined {
  const { first, second, year } = YEAR_LAST.exec(text)?.groups ?? {};
  if (!year) return;
  return {
    dmy: calendarDay({ year, month: second, day: first }),
    mdy: calendarDay({ year, month: first, day: second }),
  };
}

/** Finds the order that some of a column's cells need, if none needs another. */
export class OrderSurvey implements Survey {
  readonly #needed = new Set<DateOrder>();

  isOpen(cell: string): boolean {
    return /^\d\d?[-/.] ?\d/.test(cell);
  }

  see(cell: string): void {
    if (!this.isOpen(cell)) return;
    const { dmy, mdy } = readingsOf(cell.replace(TIME, "")) ?? {};
    if (dmy && !mdy) this.#needed.add("dmy");
    if (mdy && !dmy) this.#needed.add("mdy");
  }

  seen(): DateOrder | undefined {
    return this.#needed.size === 1 ? [...this.#needed][0] : undefined;
  }
}

/** Throws if there is no such zone. */
export const offsetFormat = (timeZone: string): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });

function readDay(cell: string, order: DateOrder | undefined): string | Unreadable {
  const text = cell.replace(TIME, "");
  const readings = readingsOf(text);
  const { dmy, mdy } = readings ?? {};
  if (!order && dmy && mdy && dmy !== mdy) {
    const choices = `it is ${dmy} with --date-order dmy, and ${mdy} with --date-order mdy`;
    return new Unreadable(cell, `is ambiguous: ${choices}. Add one of those.`, "dateOrder");
  }
  if (order && (dmy ?? mdy)) {
    return readings?.[order] ?? new Unreadable(cell, `is not a date in the order ${order}.`);
  }

  const parts = YEAR_FIRST.exec(text) ?? DAY_THEN_NAME.exec(text) ?? NAME_THEN_DAY.exec(text);
  const problem = SHORT_YEAR.test(text)
    ? "is ambiguous, as its year has two digits"
    : "is not a date";
  return (
    dmy ??
    mdy ??
    (parts?.groups && calendarDay(parts.groups)) ??
    new Unreadable(cell, `${problem}. Write it like 2030-01-31.`)
  );
}

/** The time of day and its offset, as RFC 3339 writes them. Without a time, it is midnight. */
function readTime(cell: string): { time: string; offset: string | undefined } {
  const parts = TIME.exec(cell)?.groups ?? {};
  const { hour = "0", minute = "00", second = "00", fraction = "", half, offset } = parts;
  const isOnDial = half !== undefined && Number(hour) <= 12;
  const hours = isOnDial ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  const digits = offset?.replace(":", "").padEnd(5, "0");
  return {
    time: `${twoDigits(hours)}:${minute}:${second}${fraction}`,
    offset: digits && (/^[+-]/.test(digits) ? `${digits.slice(0, 3)}:${digits.slice(3)}` : "Z"),
  };
}

/** The offsets that a zone's clocks had when they showed this time: two or none as they change. */
function offsetsIn(zone: Intl.DateTimeFormat, local: string): string[] {
  const offsetAt = (moment: number): string => zone.format(moment).split("GMT")[1] || "+00:00";
  const roughly = Date.parse(`${local}Z`);
  const nearby = [...new Set([roughly - DAY_MS, roughly + DAY_MS].map(offsetAt))];
  if (nearby.length === 1) return nearby;
  return nearby.filter((offset) => {
    const moment = Date.parse(local + offset);
    return !Number.isNaN(moment) && offsetAt(moment) === offset;
  });
}

export function readDate(cell: string, { order }: DateStyle): string | Unreadable {
  if (formats.date.test(cell)) return cell;
  if (readTime(cell).time.replace(/\.0+$/, "") !== MIDNIGHT) {
    return new Unreadable(cell, "has a time of day, which a date cannot hold. Remove the time.");
  }
  return readDay(cell, order);
}

export function readDateTime(cell: string, { order, zone }: DateStyle): string | Unreadable {
  if (formats["date-time"].test(cell)) return cell;
  const day = readDay(cell, order);
  if (day instanceof Unreadable) return day;

  const { time, offset } = readTime(cell);
  const local = `${day}T${time}`;
  if (offset) return local + offset;
  if (Number.isNaN(Date.parse(`${local}Z`)))
    return new Unreadable(cell, "has no real time of day.");
  if (!zone) {
    const fix = "Add --time-zone with a name such as UTC or Europe/Paris.";
    return new Unreadable(cell, `is ambiguous, as it has no time zone. ${fix}`, "timeZone");
  }

  const [only, other] = offsetsIn(zone, local);
  if (only && !other) return local + (only === "+00:00" ? "Z" : only);
  const problem = only ? "is ambiguous: it came twice" : "was skipped";
  return new Unreadable(cell, `${problem} as the clocks changed. Give it an offset, like +01:00.`);
}
