// Records as resources: read, listed, watched, completed and embedded in prompts.
import type { Content, Resource } from "./mcp/types.ts";
import { type Fields, notFound, own, type Table } from "./records.ts";

type Readable = Omit<Table, "create" | "update">;

const PAGE_SIZE = 50;
/** One more than a client is sent, so that it learns that there are more. */
const COMPLETIONS = 101;

function parseId({ entity }: Readable, text = ""): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw notFound(entity.name, text);
}

export async function embedRecord(table: Readable, id: string): Promise<Content> {
  const text = JSON.stringify(await table.get(parseId(table, id)));
  const uri = `${table.entity.scheme}://${id}`;
  return { type: "resource", resource: { uri, mimeType: "application/json", text } };
}

/** Completes digits to ids that start with them, and words to the ids of records that hold them. */
export function completeId(table: Readable): (typed: string) => Promise<string[]> {
  return async (typed) => {
    if (/^\d*$/.test(typed)) return (await table.idsStartingWith(typed, COMPLETIONS)).map(String);
    const { items } = await table.search([...typed].slice(0, 200).join(""), { limit: COMPLETIONS });
    return items.map(({ id }) => String(id));
  };
}

export function recordResource(table: Readable): Omit<Resource, "uri" | "title" | "description"> {
  const { name, scheme, label = "" } = table.entity;
  return {
    mimeType: "application/json",
    read: async ({ id }) => ({ text: JSON.stringify(await table.get(parseId(table, id))) }),
    async list(cursor) {
      const { items, nextCursor } = await table.list({}, { limit: PAGE_SIZE, cursor });
      const listed = items.map((record: Fields) => ({
        uri: `${scheme}://${record.id}`,
        name: String(own(record, label) ?? `${name} ${record.id}`),
      }));
      return { items: listed, nextCursor };
    },
    complete: { id: completeId(table) },
    watch: ({ id }, changed) => table.watch(parseId(table, id), changed),
    watchList: (changed) => table.watchList(changed),
  };
}
