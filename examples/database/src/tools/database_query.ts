import { checkQuery, paramsSchema, readRows, rowsSchema } from "../database/index.ts";
import { object, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Query the database",
  description:
    "Run one SQLite statement that only reads, with ? for each value in params. Results are capped, so filter and aggregate in SQL.",
  annotations: readOnly,
  inputSchema: object(
    {
      sql: { type: "string", maxLength: 100_000, examples: ["SELECT 1"] },
      params: paramsSchema,
    },
    ["sql"],
  ),
  outputSchema: rowsSchema,

  run({ sql, params }, { signal }) {
    const statement = checkQuery(sql, params);
    return readRows(statement, signal);
  },
});
