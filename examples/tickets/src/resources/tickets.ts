import { resource } from "../mcp/index.ts";
import { completeId, listResources, parseId, tables } from "../store/index.ts";

const table = tables.tickets;

export default resource({
  uri: "tickets://{id}",
  title: "Ticket",
  description: "One ticket, whole, as JSON",
  mimeType: "application/json",
  async read({ id }) {
    const record = await table.get(parseId(table, id));
    return JSON.stringify(record);
  },
  list: (cursor) => listResources(table, cursor),
  complete: { id: completeId(table) },
  watch: ({ id }, changed) => table.watch(parseId(table, id), changed),
  watchList: (changed) => table.watchList(changed),
});
