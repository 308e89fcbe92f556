import { destructiveIdempotent, object, tool } from "../mcp/index.ts";
import {
  describeMoves,
  idSchema,
  ifUpdatedAtSchema,
  recordSchema,
  shorten,
  stateArgument,
  stateField,
  tables,
} from "../store/index.ts";

const table = tables.tickets;

export default tool({
  title: "Change ticket status",
  description: `Use it to move one ticket to another status.${describeMoves(table)}`,
  annotations: destructiveIdempotent,
  inputSchema: object({ id: idSchema, ...stateArgument(table), if_updated_at: ifUpdatedAtSchema }, [
    "id",
    stateField(table),
  ]),
  outputSchema: recordSchema(table),
  async run({ id, if_updated_at: ifUpdatedAt, ...move }, { signal }) {
    // The store refuses a move that the spec does not allow.
    const record = await table.update(id, move, { signal, ifUpdatedAt });
    return shorten(table, record);
  },
});
