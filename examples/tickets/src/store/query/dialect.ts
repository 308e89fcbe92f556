// The parts of a query's SQL that are particular to PostgreSQL. Each `stored` is the SQL for a value.
import { numberPlaceholders, wordConditions } from "../reads.ts";
import type { Condition, Entity } from "../types.ts";

/** How the database says that a sum is too large. */
export const OVERFLOW = /bigint out of range|out of range: overflow/;

/** Added to the minutes since 1970, it gives ten digits in any year from 0000 to 9999. */
const MINUTE_SHIFT = 3_000_000_000;

/** A field that was once a string may hold other text, which must not fail the query. */
const DATETIME = "^[0-9]{4}(-[0-9]{2}){2}[Tt][0-9]{2}:[0-9]{2}:[0-9.]+([Zz]|[+-][0-9:]{5})$";

export const withPlaceholders = numberPlaceholders;

/** By code point, whatever the database's locale. */
export const inTextOrder = (stored: string): string => `(${stored} COLLATE "C")`;

/**
 * Digits that sort as the instants do: the minute in UTC, then the seconds without trailing zeros.
 * PostgreSQL's own parser knows neither the year 0000 nor every offset.
 */
export function instantKey(stored: string): string {
  const digits = (start: number, length: number) => `substr(${stored}, ${start}, ${length})::int`;
  // The calendar repeats after 400 years.
  const date = `make_date(${digits(1, 4)} + 400, ${digits(6, 2)}, ${digits(9, 2)})`;
  const day = `(${date} - date '2370-01-01')::bigint`;
  const zone = `CASE WHEN right(${stored}, 1) IN ('Z', 'z') THEN '0' ELSE right(${stored}, 6) END`;
  const offset = `date_part('epoch', (${zone})::interval)::int / 60`;
  const minute = `${day} * 1440 + ${digits(12, 2)} * 60 + ${digits(15, 2)} - ${offset}`;
  const seconds = `left(substr(${stored}, 18), -length(${zone}))`;
  const key = `(${minute} + ${MINUTE_SHIFT}) || rtrim(replace(${seconds}, '.', ''), '0')`;
  return `CASE WHEN ${stored} ~ '${DATETIME}' THEN ${key} END`;
}

/** The same key for `created_at` and `updated_at`, which are not stored as text. */
export function timestampKey(stored: string): string {
  const minute = `floor(date_part('epoch', ${stored}) / 60)::bigint`;
  return `((${minute} + ${MINUTE_SHIFT}) || rtrim(to_char(${stored}, 'SSMS'), '0'))`;
}

export function timestampText(stored: string): string {
  return `to_char(${stored} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}

export const readList = (selected: unknown): string[] => selected as string[];

export const listIsEmpty = (stored: string): string => `coalesce(cardinality(${stored}), 0) = 0`;

export const listHas = (stored: string): string => `? = ANY(${stored})`;

/** Gives a record a row for each distinct `item.value` of a list, or one in which that is NULL. */
export function joinListItems(stored: string): string {
  return `LEFT JOIN LATERAL (SELECT DISTINCT unnest(${stored}) AS value) item ON true`;
}

export function holdsWords(_entity: Entity, words: string[]): Condition[] {
  return wordConditions(words);
}
