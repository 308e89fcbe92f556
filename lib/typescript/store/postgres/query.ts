// The parts of a query's SQL that are particular to PostgreSQL.
import type { QueryDialect } from "../engine.ts";

/** Added to the minutes since 1970, it gives ten digits in any year from 0000 to 9999. */
const MINUTE_SHIFT = 3_000_000_000;

/** A field that was once a string may hold other text, which must not fail the query. */
const DATETIME = "^[0-9]{4}(-[0-9]{2}){2}[Tt][0-9]{2}:[0-9]{2}:[0-9.]+([Zz]|[+-][0-9:]{5})$";

export const queryDialect: Omit<QueryDialect, "holdsWords"> = {
  overflow: /bigint out of range|out of range: overflow/,
  inTextOrder: (stored) => `(${stored} COLLATE "C")`,

  // PostgreSQL's own parser knows neither the year 0000 nor every offset.
  instantKey(stored) {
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
  },

  timestampKey(stored) {
    const minute = `floor(date_part('epoch', ${stored}) / 60)::bigint`;
    return `((${minute} + ${MINUTE_SHIFT}) || rtrim(to_char(${stored}, 'SSMS'), '0'))`;
  },

  timestampText: (stored) =>
    `to_char(${stored} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`,
  listIsEmpty: (stored) => `coalesce(cardinality(${stored}), 0) = 0`,
  listHas: (stored) => `? = ANY(${stored})`,
  joinListItems: (stored) =>
    `LEFT JOIN LATERAL (SELECT DISTINCT unnest(${stored}) AS value) item ON true`,
};
