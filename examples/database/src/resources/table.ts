import { completeTable, describeTable, listTables, tableUri } from "../database/index.ts";
import { resource } from "../mcp/index.ts";

export default resource({
  uri: "database://tables/{name}",
  title: "Table",
  description: "A table's columns, keys, indexes and sample rows",
  mimeType: "application/json",
  complete: { name: completeTable },

  async read({ name }, { signal }) {
    return JSON.stringify(await describeTable(name, undefined, signal));
  },

  async list(cursor) {
    const { items, nextCursor } = await listTables(cursor);
    return { items: items.map(({ name }) => ({ uri: tableUri(name), name })), nextCursor };
  },
});
