import { object, readOnly, tool } from "../mcp/index.ts";
import { idSchema, recordSchema, shorten, tables } from "../store/index.ts";

const table = tables.tickets;

export default tool({
  title: "Get ticket",
  description: "Get one ticket. Use it when you know the id.",
  annotations: readOnly,
  inputSchema: object({ id: idSchema }, ["id"]),
  outputSchema: recordSchema(table),
  async run({ id }) {
    const record = await table.get(id);
    return shorten(table, record);
  },
});
