import { object, readOnly, tool } from "../mcp/index.ts";
import { foundSchema, pagingArguments, querySchema, searchFields, tables } from "../store/index.ts";

const table = tables.notes;

export default tool({
  title: "Search notes",
  description: `Find notes by words in their ${searchFields(table)}, best match first. Use it when you have no id.`,
  annotations: readOnly,
  inputSchema: object({ query: querySchema, ...pagingArguments }, ["query"]),
  outputSchema: foundSchema(table),
  run: ({ query, limit, cursor }) => table.find(query, { limit, cursor }),
});
