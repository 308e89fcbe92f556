// Dates and times as spreadsheets write them.
import { formats } from "../../../../lib/typescript/mcp/formats.ts";
import type { Survey } from "./sheet.ts";
import { Unreadable } from "./unreadable.ts";

export type DateOrder = "dmy" | "mdy" | "ymd";

export interface DateStyle {
  /** Those that the user, or the column's other dates, leave possible. */
  orders: DateOrder[];
  /** The earliest that a year of two digits can be. */
  firstYear: number | undefined;
  /** Knows the offsets of the zone that times without one are in. */
  zone: Intl.DateTimeFormat | undefined;
}

const MONTHS = `january february march april may june july august september october november
  december`.split(/\s+/);

const ORDERS: DateOrder[] = ["dmy", "mdy", "ymd"];

const YEAR = String.raw`(?<year>\d{4}|\d\d)`;
const CLEAR_FORMS = [
  /^(?<year>\d{4})[-/.] ?(?<month>\d\d?)[-/.] ?(?<day>\d\d?)\.?$/,
  new RegExp(String.raw`^${YEAR} ?[年년] ?(?<month>\d\d?) ?[月월] ?(?<day>\d\d?) ?[日号일]$`),
  new RegExp(String.raw`^(?<day>\d\d?)\.?[ -](?<month>[a-z]{3,})\.?,?[ -]${YEAR}$`, "i"),
  new RegExp(String.raw`^(?<month>[a-z]{3,})\.? (?<day>\d\d?),? ${YEAR}$`, "i"),
];
/** With points, 1.2.30 is more likely a version. */
const UNORDERED =
  /^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})$|^(\d\d?)[-/](\d\d?)[-/](\d\d?)$|^(\d\d)\.(\d\d)\.(\d\d)$/;

/** The year before the first of each era of Japan and Taiwan. */
const ERAS: Record<string, number> = {
  令和: 2018,
  平成: 1988,
  昭和: 1925,
  大正: 1911,
  民國: 1911,
  民国: 1911,
};
const ERA = new RegExp(String.raw`^(${Object.keys(ERAS).join("|")}) ?(\d{1,3}|元)`);

/** Without --first-year, 69 to 99 are of the last century, 00 to 39 of this one, and the rest open. */
const USUAL_FIRST_YEAR = 1969;
const LAST_SURE_YEAR = 2039;

const TIME =
  /(?:T|,?\s)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?<fraction>\.\d+)?)?(?:\s?(?<half>[ap])m)?\s?(?<offset>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;

const MIDNIGHT = "00:00:00";
const DAY_MS = 86_400_000;

const twoDigits = (value: unknown): string => String(value).padStart(2, "0");

type Parts = Partial<Record<string, string>>;

function calendarDay(
  { year = "", month = "", day }: Parts,
  firstYear = USUAL_FIRST_YEAR,
): string | undefined {
  const isNamed = /^\D/.test(month);
  const number = isNamed
    ? MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1
    : month;
  const whole =
    year.length === 2 ? firstYear + ((Number(year) + 100 - (firstYear % 100)) % 100) : year;
  const date = `${whole}-${twoDigits(number)}-${twoDigits(day)}`;
  return formats.date.test(date) ? date : undefined;
}

/** With East Asian digits, eras and times in the forms that the rest of this file knows. */
function plainly(cell: string): string {
  if (/^[ -~]*$/.test(cell)) return cell;
  return cell
    .normalize("NFKC")
    .replace(ERA, (_, era: string, year: string) => String((ERAS[era] ?? 0) + (Number(year) || 1)))
    .replace(/ ?\([月火水木金土日월화수목금토일]\)| ?(星期|周)[一二三四五六日天]/, "")
    .replace(/ ?(\d\d?)[時时시] ?(\d\d?)[分분] ?(?:(\d\d?)[秒초])?$/, (_, ...units: string[]) => {
      const [hour, minute, second = 0] = units;
      return ` ${hour}:${twoDigits(minute)}:${twoDigits(second)}`;
    })
    .replace(
      / ?(?:(上午|午前|오전)|下午|午後|오후) ?([\d:]+)$/,
      (_, am, time) => ` ${time} ${am ? "AM" : "PM"}`,
    );
}

/** The day that a text such as 01/02/2030 is in each order that makes it a real one. */
function readingsOf(text: string, firstYear?: number): Map<DateOrder, string> | undefined {
  const [a, b, c] = UNORDERED.exec(text)?.slice(1).filter(Boolean) ?? [];
  if (!c) return;
  const parts = {
    dmy: { day: a, month: b, year: c },
    mdy: { month: a, day: b, year: c },
    ymd: { year: a, month: b, day: c },
  };
  const days = ORDERS.map((order) => [order, calendarDay(parts[order], firstYear)] as const);
  return new Map(days.flatMap(([order, day]) => (day ? [[order, day]] : [])));
}

export const hasShortYear = (cell: string): boolean =>
  !/\d{4}/.test(plainly(cell).replace(TIME, ""));

/** Finds the orders in which all of a column's cells are dates. */
export class OrderSurvey implements Survey {
  #possible = ORDERS;

  isOpen(cell: string): boolean {
    return /^\p{Nd}{1,2}[-/.／．－] ?\p{Nd}/u.test(cell);
  }

  see(cell: string): void {
    const readings = this.isOpen(cell) && readingsOf(plainly(cell).replace(TIME, ""));
    if (readings && readings.size > 0)
      this.#possible = this.#possible.filter((order) => readings.has(order));
  }

  /** Cells that contradict each other settle nothing. */
  seen(): DateOrder[] {
    return this.#possible.length > 0 ? this.#possible : ORDERS;
  }
}

/** Throws if there is no such zone. */
export const offsetFormat = (timeZone: string): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });

function readUnordered(
  cell: string,
  readings: Map<DateOrder, string>,
  orders: DateOrder[],
): string | Unreadable {
  const possible = [...readings].filter(([order]) => orders.includes(order));
  const [day, ...others] = new Set(possible.map(([, each]) => each));
  if (!day) return new Unreadable(cell, `is not a date in the order ${orders.join(" or ")}.`);
  if (others.length === 0) return day;
  const choices = possible
    .map(([order, each]) => `${each} with --date-order ${order}`)
    .join(", and ");
  return new Unreadable(cell, `is ambiguous: it is ${choices}. Add one of those.`, "dateOrder");
}

function readDay(cell: string, { orders, firstYear }: DateStyle): string | Unreadable {
  const text = plainly(cell).replace(TIME, "");
  const readings = readingsOf(text, firstYear);
  const parts = CLEAR_FORMS.find((form) => form.test(text))?.exec(text)?.groups;
  const day = readings?.size
    ? readUnordered(cell, readings, orders)
    : parts && calendarDay(parts, firstYear);
  if (day instanceof Unreadable) return day;
  if (!day) return new Unreadable(cell, "is not a date. Write it like 2030-01-31.");

  const year = Number(day.slice(0, 4));
  if (firstYear || year <= LAST_SURE_YEAR || !hasShortYear(cell)) return day;
  const fix = "Add --first-year with the earliest that the file can mean, such as 1930.";
  return new Unreadable(
    cell,
    `is ambiguous: its year is ${year - 100} or ${year}. ${fix}`,
    "firstYear",
  );
}

/** The time of day and its offset, as RFC 3339 writes them. Without a time, it is midnight. */
function readTime(cell: string): { time: string; offset: string | undefined } {
  const parts = TIME.exec(plainly(cell))?.groups ?? {};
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

export function readDate(cell: string, style: DateStyle): string | Unreadable {
  if (formats.date.test(cell)) return cell;
  if (readTime(cell).time.replace(/\.0+$/, "") !== MIDNIGHT) {
    return new Unreadable(cell, "has a time of day, which a date cannot hold. Remove the time.");
  }
  return readDay(cell, style);
}

export function readDateTime(cell: string, style: DateStyle): string | Unreadable {
  const { zone } = style;
  if (formats["date-time"].test(cell)) return cell;
  const day = readDay(cell, style);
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
