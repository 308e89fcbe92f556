// The SQL that shows a field and the SQL that orders it, written to agree on every database.
import type { Dialect, Fragment } from "../engine.ts";
import { formatDecimal } from "../values.ts";
import { type Field, TIMESTAMPS } from "./fields.ts";

/** What is compared in place of a value, such as the position of an enum's. */
export interface Key extends Fragment {
  type: "text" | "bigint" | "double precision";
}

/** One member of each item in a result. */
export interface Column {
  name: string;
  shown: Fragment;
  key: Key;
  /** Turns what `shown` selected, unless that is NULL, into the member's value. */
  read(selected: unknown): unknown;
}

export const fragment = (text: string, ...values: unknown[]): Fragment => ({ text, values });

export function joinFragments(fragments: Fragment[], separator: string): Fragment {
  return {
    text: fragments.map(({ text }) => text).join(separator),
    values: fragments.flatMap(({ values }) => values),
  };
}

/** The field's column in a table called `record`. */
export const storedIn = ({ quote }: Dialect, { name }: Field): string => `record.${quote(name)}`;

export function keyOf(dialect: Dialect, field: Field, stored = storedIn(dialect, field)): Key {
  const { inTextOrder, instantKey, timestampKey } = dialect;
  switch (field.kind) {
    case "text":
    case "date":
      return { text: inTextOrder(stored), values: [], type: "text" };
    case "datetime": {
      const text = TIMESTAMPS.includes(field) ? timestampKey(stored) : instantKey(stored);
      return { text: inTextOrder(text), values: [], type: "text" };
    }
    case "enum": {
      const values = [...(field.choices ?? [])];
      const positions = values.map((_, position) => `WHEN ? THEN ${position}`);
      return { text: `CASE ${stored} ${positions.join(" ")} END`, values, type: "bigint" };
    }
    case "boolean":
      return { text: `CAST(${stored} AS integer)`, values: [], type: "bigint" };
    case "number":
      return { text: stored, values: [], type: "double precision" };
    default:
      return { text: stored, values: [], type: "bigint" };
  }
}

function readValue(dialect: Dialect, field: Field, selected: unknown): unknown {
  if (field.isList) {
    const items = dialect.readList(selected);
    return field.kind === "id" ? items.map(Number) : items;
  }
  if (field.scale !== undefined) {
    return formatDecimal(String(selected), field.scale);
  }
  return field.kind === "boolean" ? Boolean(selected) : selected;
}

export function columnOf(
  dialect: Dialect,
  field: Field,
  stored = storedIn(dialect, field),
): Column {
  return {
    name: field.name,
    shown: fragment(TIMESTAMPS.includes(field) ? dialect.timestampText(stored) : stored),
    key: keyOf(dialect, field, stored),
    read: (selected) => readValue(dialect, field, selected),
  };
}
