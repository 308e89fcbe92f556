import { destructiveIdempotent, object, tool } from "../mcp/index.ts";
import {
  idSchema,
  ifUpdatedAtSchema,
  recordSchema,
  shorten,
  tables,
  updateArguments,
} from "../store/index.ts";

const table = tables.notes;

export default tool({
  title: "Update note",
  description:
    "Change one note. Use it to replace or clear fields; the rest are kept. A list is replaced whole, so [] empties it.",
  annotations: destructiveIdempotent,
  inputSchema: object(
    { id: idSchema, ...updateArguments(table), if_updated_at: ifUpdatedAtSchema },
    ["id"],
  ),
  outputSchema: recordSchema(table),
  async run({ id, if_updated_at: ifUpdatedAt, ...changes }, { signal }) {
    const record = await table.update(id, changes, { signal, ifUpdatedAt });
    return shorten(table, record);
  },
});
