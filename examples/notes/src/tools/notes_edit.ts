import { destructive, object, tool } from "../mcp/index.ts";
import { editArguments, idSchema, recordSchema, shorten, tables } from "../store/index.ts";

const table = tables.notes;

export default tool({
  title: "Edit note",
  description:
    "Replace one passage in a text of one note. Use it instead of sending a long text again.",
  annotations: destructive,
  inputSchema: object({ id: idSchema, ...editArguments(table) }, [
    "id",
    "field",
    "old_text",
    "new_text",
  ]),
  outputSchema: recordSchema(table),
  async run({ id, ...edit }, context) {
    const record = await table.edit(id, edit, context);
    return shorten(table, record);
  },
});
