// What the tools, resources and prompts do.
import { type Args, type Result, resources } from "./catalog.ts";
import { read } from "./engine.ts";
import { RESULT_SIZE, SAMPLE_SIZE, STRUCTURE_SIZE } from "./limits.ts";
import { type Content, type Context, type Page, Refusal, type Values } from "./mcp/types.ts";
import { checkStatement, READING } from "./statement.ts";
import { DEFINITIONS, FIND_TABLE, TABLE_PARTS, TABLES } from "./structure.ts";

type Table = { name: string; type: string };
type Part = ["columns" | "primary_key" | "foreign_keys" | "indexes", unknown];

const tableUri = (name: string): string => `database://tables/${encodeURIComponent(name)}`;

/** One page of a query from structure.ts. */
async function pageOf<Item>(
  sql: string,
  params: string[],
  cursor = "0",
  signal?: AbortSignal,
): Promise<Page<Item>> {
  if (!/^\d{1,9}$/.test(cursor)) throw new Refusal("Unknown cursor. Start again without one.");
  const paged = { sql: `${sql} LIMIT ${STRUCTURE_SIZE.rows + 1} OFFSET ${cursor}`, params };
  const { rows, truncated } = await read(paged, STRUCTURE_SIZE, signal);
  const items = rows.flatMap(([json]) => (typeof json === "string" ? [JSON.parse(json)] : []));
  return { items, ...(truncated && { nextCursor: String(Number(cursor) + rows.length) }) };
}

export function listTables({ cursor }: Args<"database_tables">, { signal }: Context) {
  return pageOf<Table>(TABLES, [""], cursor, signal);
}

export async function describeTable(
  { table, cursor }: Args<"database_describe">,
  { signal }: Context,
): Promise<Result<"database_describe">> {
  const { items } = await pageOf<Table & { sql_name: string }>(FIND_TABLE, [table], "0", signal);
  const [found] = items;
  if (!found) throw new Refusal(`There is no table or view "${table}". See database_tables.`);

  const page = await pageOf<Part>(TABLE_PARTS, [found.name], cursor, signal);
  const only = (kind: Part[0]) => page.items.flatMap((part) => (part[0] === kind ? part[1] : []));
  return {
    ...found,
    columns: only("columns"),
    primary_key: only("primary_key").map(String),
    foreign_keys: only("foreign_keys"),
    indexes: only("indexes"),
    ...(await sampleOf(found.sql_name, signal)),
    ...(page.nextCursor && { nextCursor: page.nextCursor }),
  };
}

/** A table whose rows cannot be read is still worth describing. */
async function sampleOf(sqlName: string, signal: AbortSignal) {
  const sql = `SELECT * FROM ${sqlName} LIMIT ${SAMPLE_SIZE.rows}`;
  try {
    return { sample: await read({ sql, params: [] }, SAMPLE_SIZE, signal) };
  } catch (error) {
    if (error instanceof Refusal) return { note: `No sample rows. ${error.message}` };
    throw error;
  }
}

export function query(args: Args<"database_query">, { signal }: Context) {
  return read(checkStatement(args, READING), RESULT_SIZE, signal);
}

export async function readSchema(_: Values, { signal }: Context) {
  const { items, nextCursor } = await pageOf(DEFINITIONS, [], "0", signal);
  const note = nextCursor && "Cut for size. database_tables and database_describe have the rest.";
  return { text: JSON.stringify({ tables: items, truncated: Boolean(note), note }) };
}

export async function readTable({ name = "" }: Values, context: Context) {
  return { text: JSON.stringify(await describeTable({ table: name }, context)) };
}

export async function listTableResources(cursor?: string) {
  const { items, nextCursor } = await pageOf<Table>(TABLES, [""], cursor);
  return { items: items.map(({ name }) => ({ uri: tableUri(name), name })), nextCursor };
}

export async function completeTable(typed: string): Promise<string[]> {
  return (await pageOf<Table>(TABLES, [typed])).items.map(({ name }) => name);
}

function embedded(uri: string, { text }: { text: string }): Content {
  return { type: "resource", resource: { uri, mimeType: "application/json", text } };
}

export async function exploreTablePrompt({ table = "" }: Values, context: Context) {
  const text =
    "Explore this table with database_query. Say what one row stands for, how many there are, " +
    "how it joins to other tables, and which values look missing or wrong.";
  const description = embedded(tableUri(table), await readTable({ name: table }, context));
  return [{ type: "text", text } as const, description];
}

export async function answerQuestionPrompt({ question }: Values, context: Context) {
  const text = `Answer with database_query, and show the SQL that you ran: ${question}`;
  const schema = embedded(resources.schema.uri, await readSchema({}, context));
  return [{ type: "text", text } as const, schema];
}
