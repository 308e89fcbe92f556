import { additive, object, tool } from "../mcp/index.ts";
import { createArguments, recordSchema, requiredNames, shorten, tables } from "../store/index.ts";

const table = tables.tickets;

export default tool({
  title: "Create ticket",
  description: "Save a new ticket. Use it once for each: a repeat makes a second one.",
  annotations: additive,
  inputSchema: object(createArguments(table), requiredNames(table)),
  outputSchema: recordSchema(table),
  async run(fields, context) {
    const record = await table.create(fields, context);
    return shorten(table, record);
  },
});
