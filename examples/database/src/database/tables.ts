// Lists and describes the tables and views.
import { type Page, Refusal } from "../mcp/index.ts";
import { readRows } from "./engine.ts";
import { SAMPLE_SIZE, STRUCTURE_SIZE } from "./limits.ts";
import type { Rows } from "./rows.ts";
import { DEFINITIONS, FIND_TABLE, TABLE_PARTS, TABLES } from "./structure.ts";

type Table = { name: string; type: string };
type FoundTable = Table & { sql_name: string };
type Details = Record<string, unknown>;

/** A row of TABLE_PARTS. */
type Part =
  | { kind: "columns" | "foreign_keys" | "indexes"; value: Details }
  | { kind: "primary_key" | "definition"; value: string };

export type TableDescription = FoundTable & {
  /** Only where it has a CHECK or a comment, which SQLite keeps nowhere else. */
  definition?: string;
  columns: Details[];
  primary_key: string[];
  foreign_keys: Details[];
  indexes: Details[];
  sample?: Rows;
  note?: string;
  nextCursor?: string;
};

export interface SchemaDescription {
  tables: (Table & { definition: string })[];
  truncated: boolean;
  note?: string;
}

/** One page of a query from structure.ts. */
async function readPage<Item>(
  sql: string,
  params: string[],
  cursor = "0",
  signal?: AbortSignal,
): Promise<Page<Item>> {
  if (!/^\d{1,9}$/.test(cursor)) {
    throw new Refusal("Unknown cursor. Start again without one.");
  }

  const statement = { sql: `${sql} LIMIT ${STRUCTURE_SIZE.rows + 1} OFFSET ${cursor}`, params };
  const { rows, truncated } = await readRows(statement, signal, STRUCTURE_SIZE);
  // A value too large for a page of its own arrives cut, and not as a string.
  const items = rows.flatMap(([json]) => (typeof json === "string" ? [JSON.parse(json)] : []));
  return truncated ? { items, nextCursor: String(Number(cursor) + rows.length) } : { items };
}

export function tableUri(name: string): string {
  return `database://tables/${encodeURIComponent(name)}`;
}

export function listTables(cursor?: string, signal?: AbortSignal): Promise<Page<Table>> {
  return readPage(TABLES, [""], cursor, signal);
}

/** The names that hold what is typed. */
export async function completeTable(typed: string): Promise<string[]> {
  const { items } = await readPage<Table>(TABLES, [typed]);
  return items.map(({ name }) => name);
}

export async function describeSchema(signal?: AbortSignal): Promise<SchemaDescription> {
  const page = await readPage<Table & { definition: string }>(DEFINITIONS, [], "0", signal);
  if (!page.nextCursor) {
    return { tables: page.items, truncated: false };
  }
  const note = "Cut for size. database_tables and database_describe have the rest.";
  return { tables: page.items, truncated: true, note };
}

async function findTable(name: string, signal?: AbortSignal): Promise<FoundTable> {
  const [table] = (await readPage<FoundTable>(FIND_TABLE, [name], "0", signal)).items;
  if (!table) {
    throw new Refusal(`There is no table or view "${name}". See database_tables.`);
  }
  return table;
}

function addPart(description: TableDescription, { kind, value }: Part): void {
  switch (kind) {
    case "definition":
      description[kind] = value;
      break;
    case "primary_key":
      description[kind].push(value);
      break;
    default:
      description[kind].push(value);
  }
}

async function addSample(description: TableDescription, signal?: AbortSignal): Promise<void> {
  const sql = `SELECT * FROM ${description.sql_name} LIMIT ${SAMPLE_SIZE.rows}`;
  try {
    description.sample = await readRows({ sql }, signal, SAMPLE_SIZE);
  } catch (error) {
    if (!(error instanceof Refusal)) {
      throw error;
    }
    // A table whose rows cannot be read is still worth describing.
    description.note = `No sample rows. ${error.message}`;
  }
}

/** The columns, keys and indexes of a table, in pages if they are many, with a few of its rows. */
export async function describeTable(
  name: string,
  cursor?: string,
  signal?: AbortSignal,
): Promise<TableDescription> {
  const table = await findTable(name, signal);
  const page = await readPage<Part>(TABLE_PARTS, [table.name], cursor, signal);

  const description: TableDescription = {
    ...table,
    columns: [],
    primary_key: [],
    foreign_keys: [],
    indexes: [],
  };
  for (const part of page.items) {
    addPart(description, part);
  }
  await addSample(description, signal);
  return { ...description, nextCursor: page.nextCursor };
}
