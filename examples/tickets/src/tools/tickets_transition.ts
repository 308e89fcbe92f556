import { destructiveIdempotent, object, tool } from "../mcp/index.ts";
import {
  checkMove,
  describeMoves,
  idSchema,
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
  inputSchema: object({ id: idSchema, ...stateArgument(table) }, ["id", stateField(table)]),
  outputSchema: recordSchema(table),
  async run({ id, ...move }, { signal }) {
    const record = await table.update(
      id,
      // The record is locked while this runs, so its state cannot change after the check.
      (current) => {
        checkMove(table, current, move);
        return move;
      },
      { signal },
    );
    return shorten(table, record);
  },
});
