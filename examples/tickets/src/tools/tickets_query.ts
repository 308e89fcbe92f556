import { readOnly, tool } from "../mcp/index.ts";
import { queryInputSchema, queryOutputSchema, tables } from "../store/index.ts";

const table = tables.tickets;

export default tool({
  title: "Query tickets",
  description:
    "Filter, sort, count, group or total tickets by any field. Use it to answer a question in one call.",
  annotations: readOnly,
  inputSchema: queryInputSchema(table),
  outputSchema: queryOutputSchema,
  run: (query) => table.query(query),
});
