import { readOnly, tool } from "../mcp/index.ts";
import { queryInputSchema, queryOutputSchema, tables } from "../store/index.ts";

const table = tables.comments;

export default tool({
  title: "Query comments",
  description:
    "Filter, sort, count, group or total comments by any field. Use it to answer a question in one call.",
  annotations: readOnly,
  inputSchema: queryInputSchema(table),
  outputSchema: queryOutputSchema,
  run: (query) => table.query(query),
});
