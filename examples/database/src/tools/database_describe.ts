import { describeTable } from "../database/index.ts";
import { object, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Describe a table",
  description:
    "Show the columns, keys and indexes of a table or view, with a few sample rows. Use it before writing SQL.",
  annotations: readOnly,
  inputSchema: object(
    {
      table: {
        type: "string",
        minLength: 0,
        maxLength: 1000,
        description: "A name from database_tables",
      },
      cursor: { type: "string", maxLength: 20, description: "The nextCursor of the page before" },
    },
    ["table"],
  ),
  outputSchema: {
    type: "object",
    properties: {
      name: { type: "string" },
      type: { type: "string" },
      sql_name: { type: "string", description: "How to write the name in SQL" },
      columns: { type: "array", items: { type: "object" } },
      primary_key: { type: "array", items: { type: "string" } },
      foreign_keys: { type: "array", items: { type: "object" } },
      indexes: { type: "array", items: { type: "object" } },
      sample: { type: "object" },
      note: { type: "string" },
      nextCursor: { type: "string" },
    },
    required: ["name", "type", "sql_name", "columns", "primary_key", "foreign_keys", "indexes"],
  },

  run: ({ table, cursor }, { signal }) => describeTable(table, cursor, signal),
});
