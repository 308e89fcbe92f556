import { destructiveIdempotent, object, tool } from "../mcp/index.ts";
import { deletionSchema, describeDependants, idSchema, tables } from "../store/index.ts";

const table = tables.comments;

export default tool({
  title: "Delete comment",
  description: `Delete one comment for good. Use it only when asked to.${describeDependants(table)}`,
  annotations: destructiveIdempotent,
  inputSchema: object({ id: idSchema }, ["id"]),
  outputSchema: deletionSchema(table),
  run: ({ id }, { signal }) => table.delete(id, { signal }),
});
