import { destructiveIdempotent, object, tool } from "../mcp/index.ts";
import {
  deletionSchema,
  describeDependants,
  idSchema,
  ifUpdatedAtSchema,
  tables,
} from "../store/index.ts";

const table = tables.tickets;

export default tool({
  title: "Delete ticket",
  description: `Delete one ticket. Use it only when asked to.${describeDependants(table)}`,
  annotations: destructiveIdempotent,
  inputSchema: object({ id: idSchema, if_updated_at: ifUpdatedAtSchema }, ["id"]),
  outputSchema: deletionSchema(table),
  run: ({ id, if_updated_at: ifUpdatedAt }, { signal }) =>
    table.delete(id, { signal, ifUpdatedAt }),
});
