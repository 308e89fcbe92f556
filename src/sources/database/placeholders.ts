// Turns the `:name` placeholders of a saved query into the engine's numbered ones.
import type { Field } from "../../settings/spec/domain.ts";
import { wireName } from "../../settings/spec/names.ts";
import { type Edit, instantEdits } from "./instants.ts";
import type { Engine, Token } from "./sql.ts";

export interface BoundStatement {
  sql: string;
  /** The argument for each number, from 1 on. A list is bound as JSON text. */
  params: Field[];
}

/** Where a placeholder stands, if that changes what it becomes. */
type Setting = "in a list" | "tested for null" | "cast to text or a day" | "elsewhere";

const OTHER_PLACEHOLDER: Record<Engine, RegExp> = { sqlite: /^[?@$]/, postgres: /^\$\d+$/ };

/** PostgreSQL's `items[1:size]` has a colon before a name too. */
function isInSlice(tokens: Token[], index: number): boolean {
  const lastBracket = tokens.slice(0, index).findLast(({ text }) => text === "[" || text === "]");
  const previous = tokens[index - 1];
  const isAttached = previous?.end === tokens[index]?.start && /[\w)]$/.test(previous?.text ?? "");
  return lastBracket?.text === "[" && isAttached;
}

function settingAt(tokens: Token[], index: number): Setting {
  const word = (offset: number) => tokens[index + offset]?.word;
  if (word(-2) === "IN" && word(-1) === "(" && word(1) === ")") {
    return "in a list";
  }
  if (word(1) === "::" && /^(TEXT|VARCHAR|DATE)$/.test(word(2) ?? "")) {
    return "cast to text or a day";
  }
  const isTested =
    word(1) === "IS" && (word(2) === "NULL" || (word(2) === "NOT" && word(3) === "NULL"));
  return isTested ? "tested for null" : "elsewhere";
}

function sqlitePlaceholder(field: Field, mark: string, setting: Setting): string {
  // It is bound as text, which SQLite would take for greater than any sum.
  if (field.type === "decimal" && setting !== "tested for null") {
    return `CAST(${mark} AS NUMERIC)`;
  }
  const isExpanded = field.schema.type === "array" && setting === "in a list";
  return isExpanded ? `SELECT value FROM json_each(${mark})` : mark;
}

function postgresPlaceholder(field: Field, mark: string, setting: Setting): string {
  if (setting === "tested for null") {
    return `${mark}::text`;
  }
  // Beside an integer, PostgreSQL would expect one, and refuse a fraction.
  if (field.type === "decimal" || field.type === "number") {
    return `${mark}::numeric`;
  }
  // Beside a timestamp without a time zone, PostgreSQL would drop the offset.
  if (field.type === "datetime" && setting !== "cast to text or a day") {
    return `${mark}::timestamptz`;
  }
  if (field.schema.type !== "array") {
    return mark;
  }
  const items = `SELECT json_array_elements_text(${mark})${field.type === "refs" ? "::bigint" : ""}`;
  return setting === "in a list" ? items : `ARRAY(${items})`;
}

function placeholderFor(field: Field, number: number, setting: Setting, engine: Engine): string {
  return engine === "sqlite"
    ? sqlitePlaceholder(field, `?${number}`, setting)
    : postgresPlaceholder(field, `$${number}`, setting);
}

function edited(sql: string, edits: Edit[]): string {
  const lastFirst = edits.toSorted((a, b) => b.start - a.start || b.end - a.end);
  return lastFirst.reduce(
    (rest, { start, end, text }) => rest.slice(0, start) + text + rest.slice(end),
    sql,
  );
}

export function bindArguments(
  sql: string,
  tokens: Token[],
  fields: Field[],
  engine: Engine,
  report: (message: string) => void,
): BoundStatement {
  const params: Field[] = [];
  const numbers = new Map<string, number>();
  const edits: Edit[] = [];
  const times: number[] = [];

  for (const [index, token] of tokens.entries()) {
    if (OTHER_PLACEHOLDER[engine].test(token.text)) {
      report(`has the placeholder ${token.text}; write it as :name, with an argument of that name`);
    }
    if (!/^:[^:]/.test(token.text) || isInSlice(tokens, index)) {
      continue;
    }

    const name = token.text.slice(1);
    const field = fields.find((each) => each.name === wireName(name));
    if (!field) {
      report(`has the placeholder :${name}, but no such argument; add it under arguments`);
      continue;
    }

    // PostgreSQL cannot tell the type of `$1 IS NULL`, and a cast there would hold for every $1.
    const setting = settingAt(tokens, index);
    const needsOwnNumber = engine === "postgres" && setting === "tested for null";
    const key = needsOwnNumber ? `${field.name} IS NULL` : field.name;
    const number = numbers.get(key) ?? params.push(field);
    numbers.set(key, number);

    edits.push({ ...token, text: placeholderFor(field, number, setting, engine) });
    if (engine === "sqlite" && field.type === "datetime" && setting !== "tested for null") {
      times.push(index);
    }
  }

  const end = tokens.find((token) => token.text === ";")?.start;
  const allEdits = [...edits, ...instantEdits(tokens, times, report)];
  return { sql: edited(sql.slice(0, end), allEdits).trim(), params };
}
