import { object, readOnly, tool } from "../mcp/index.ts";
import { idSchema, recordSchema, shorten, tables } from "../store/index.ts";

const table = tables.notes;

export default tool({
  title: "Get note",
  description: "Get one note. Use it when you know the id.",
  annotations: readOnly,
  inputSchema: object({ id: idSchema }, ["id"]),
  outputSchema: recordSchema(table),
  async run({ id }) {
    const record = await table.get(id);
    return shorten(table, record);
  },
});
