// What a group says of its records: their count, and the sum, average, least and most of a field.
import { Refusal } from "../../mcp/index.ts";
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
    return kind === "integer" || kind === "number";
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

function sumOf(field: Field): string {
  const stored = storedIn(field);
  return field.kind === "number" ? sumOfFloats(stored) : `CAST(sum(${stored}) AS bigint)`;
}

function sumColumn(name: string, field: Field): Column {
  const sum = `coalesce(${sumOf(field)}, 0)`;
  return field.kind === "number" ? floatColumn(name, sum) : exactColumn(name, sum, readInteger);
}

function averageColumn(name: string, field: Field): Column {
  const sum = sumOf(field);
  const count = `count(${storedIn(field)})`;
  return floatColumn(name, `CAST(${sum} AS double precision) / ${count}`);
}

function extremeColumn(name: string, field: Field, aggregate: "min" | "max"): Column {
  const column = columnOf(field);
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

export function aggregateColumn(aggregate: Aggregate, field: Field): Column {
  const name = `${aggregate}_${field.name}`;
  switch (aggregate) {
    case "sum":
      return sumColumn(name, field);
    case "avg":
      return averageColumn(name, field);
    default:
      return extremeColumn(name, field, aggregate);
  }
}
