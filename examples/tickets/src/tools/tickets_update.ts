import { destructiveIdempotent, object, tool } from "../mcp/index.ts";
import { idSchema, recordSchema, shorten, tables, updateArguments } from "../store/index.ts";

const table = tables.tickets;

export default tool({
  title: "Update ticket",
  description:
    "Change one ticket. Use it to replace or clear fields; the rest are kept. A list is replaced whole, so [] empties it.",
  annotations: destructiveIdempotent,
  inputSchema: object({ id: idSchema, ...updateArguments(table) }, ["id"]),
  outputSchema: recordSchema(table),
  async run({ id, ...changes }, { signal }) {
    const record = await table.update(id, changes, { signal });
    return shorten(table, record);
  },
});
