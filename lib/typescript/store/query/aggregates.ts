// What a group says of its records: their count, and the sum, average, least and most of a field.
import { Refusal } from "../../mcp/index.ts";
import type { Dialect } from "../engine.ts";
import { type Column, columnOf, fragment, type Key, storedIn } from "./columns.ts";
import type { Field } from "./fields.ts";
import type { Aggregate } from "./schemas.ts";

/** Adding this to a float and taking it away again rounds it to a multiple of 2^-16. */
const SPLITTER = "1e11";

export const COUNT: Column = {
  name: "count",
  shown: fragment("count(*)"),
  key: { text: "count(*)", values: [], type: "bigint" },
  read: Number,
};

export function canAggregate(aggregate: Aggregate, { kind, isList }: Field): boolean {
  if (aggregate === "sum" || aggregate === "avg") {
    return kind === "integer" || kind === "number" || kind === "decimal";
  }
  return !isList && kind !== "boolean";
}

export function sumTooLarge(): Refusal {
  return new Refusal("A sum is too large for the database. Add up fewer records at a time.");
}

/**
 * A plain sum of floats depends on the order of the rows and on the database's version. Their
 * rounded parts add up exactly, and the remainders are too small for their error to show.
 */
function sumOfFloats(stored: string): string {
  const rounded = `(${stored} + ${SPLITTER} - ${SPLITTER})`;
  return `(sum(${rounded}) + sum(${stored} - ${rounded}))`;
}

function floatColumn(name: string, text: string): Column {
  function read(selected: unknown): unknown {
    if (!Number.isFinite(selected)) {
      throw sumTooLarge();
    }
    return selected;
  }
  return { name, shown: fragment(text), key: { text, values: [], type: "double precision" }, read };
}

/** It is selected as text, as it may have more digits than a number holds. */
function exactColumn(name: string, text: string, read: Column["read"]): Column {
  const key: Key = { text, values: [], type: "bigint" };
  return { name, shown: fragment(`CAST(${text} AS text)`), key, read };
}

function readInteger(digits: unknown): unknown {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : digits;
}

function sumOf(dialect: Dialect, field: Field): string {
  const stored = storedIn(dialect, field);
  return field.kind === "number" ? sumOfFloats(stored) : `CAST(sum(${stored}) AS bigint)`;
}

function sumColumn(dialect: Dialect, name: string, field: Field): Column {
  const sum = `coalesce(${sumOf(dialect, field)}, 0)`;
  if (field.kind === "decimal") {
    return exactColumn(name, sum, columnOf(dialect, field).read);
  }
  return field.kind === "number" ? floatColumn(name, sum) : exactColumn(name, sum, readInteger);
}

function averageColumn(dialect: Dialect, name: string, field: Field): Column {
  const sum = sumOf(dialect, field);
  const count = `count(${storedIn(dialect, field)})`;
  if (field.kind === "decimal") {
    // Whole numbers divide towards zero, so this rounds a half away from it.
    const remainder = `(${sum} - ${sum} / ${count} * ${count})`;
    const average = `${sum} / ${count} + 2 * ${remainder} / ${count}`;
    return exactColumn(name, average, columnOf(dialect, field).read);
  }
  return floatColumn(name, `CAST(${sum} AS double precision) / ${count}`);
}

function extremeColumn(
  dialect: Dialect,
  name: string,
  field: Field,
  aggregate: "min" | "max",
): Column {
  const column = columnOf(dialect, field);
  const key = { ...column.key, text: `${aggregate}(${column.key.text})` };
  if (field.kind === "enum") {
    return { name, shown: key, key, read: (position) => field.choices?.[Number(position)] };
  }
  if (field.kind === "datetime") {
    // The instant chooses the value, and the text after it is the value as it was written.
    const shown = fragment(`${aggregate}(${column.key.text} || ' ' || ${column.shown.text})`);
    return { name, shown, key, read: (both) => String(both).split(" ")[1] };
  }
  return { name, shown: key, key, read: column.read };
}

export function aggregateColumn(dialect: Dialect, aggregate: Aggregate, field: Field): Column {
  const name = `${aggregate}_${field.name}`;
  switch (aggregate) {
    case "sum":
      return sumColumn(dialect, name, field);
    case "avg":
      return averageColumn(dialect, name, field);
    default:
      return extremeColumn(dialect, name, field, aggregate);
  }
}
