import { listTables, searchTables } from "../database/index.ts";
import { readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "List tables",
  description:
    "List the tables and views, or find those that fit a query. Start here, since the other tools need their names.",
  annotations: readOnly,
  inputSchema: {
    type: "object",
    properties: {
      query: {
        type: "string",
        maxLength: 1000,
        description: "Words to find in names, columns and comments",
      },
      cursor: { type: "string", maxLength: 20, description: "The nextCursor of the page before" },
    },
    additionalProperties: false,
  },
  outputSchema: {
    type: "object",
    properties: {
      items: {
        type: "array",
        items: {
          type: "object",
          properties: { name: { type: "string" }, type: { type: "string" } },
          required: ["name", "type"],
        },
      },
      nextCursor: { type: "string" },
    },
    required: ["items"],
  },

  run({ query, cursor }, { signal }) {
    return query ? searchTables(query, cursor, signal) : listTables(cursor, signal);
  },
});
