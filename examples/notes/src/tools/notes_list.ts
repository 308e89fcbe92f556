import { object, readOnly, tool } from "../mcp/index.ts";
import {
  describeFilters,
  filterArguments,
  pageSchema,
  pagingArguments,
  tables,
} from "../store/index.ts";

const table = tables.notes;

export default tool({
  title: "List notes",
  description: `List notes, newest first. Use it to browse${describeFilters(table)}.`,
  annotations: readOnly,
  inputSchema: object({ ...filterArguments(table), ...pagingArguments }),
  outputSchema: pageSchema(table),
  run: ({ limit, cursor, ...filters }) => table.list(filters, { limit, cursor }),
});
