import { listTables } from "../database/index.ts";
import { readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "List tables",
  description: "List the tables and views. Start here, since the other tools need their names.",
  annotations: readOnly,
  inputSchema: {
    type: "object",
    properties: {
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

  run: ({ cursor }, { signal }) => listTables(cursor, signal),
});
