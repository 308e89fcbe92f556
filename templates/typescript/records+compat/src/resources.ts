// Kept for your files that import it. Import from "./store/index.ts" instead.
import type { Resource } from "./mcp/index.ts";
import { completeId, listResources, parseId } from "./store/index.ts";
import type { ReadableTable } from "./store/resources.ts";

export { completeId, embedRecord } from "./store/index.ts";

type RecordResource = Omit<Resource, "uri" | "title" | "description">;

export function recordResource(table: ReadableTable): RecordResource {
  return {
    mimeType: "application/json",
    read: async ({ id = "" }) => ({ text: JSON.stringify(await table.get(parseId(table, id))) }),
    list: (cursor) => listResources(table, cursor),
    complete: { id: completeId(table) },
    watch: ({ id = "" }, changed) => table.watch(parseId(table, id), changed),
    watchList: (changed) => table.watchList(changed),
  };
}
