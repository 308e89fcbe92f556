import { readOnly, tool } from "../mcp/index.ts";
import { history, historyInputSchema, historyOutputSchema } from "../store/index.ts";

export default tool({
  title: "List changes",
  description:
    "List the recent changes to records, newest first. Use it to see who changed what, or to find a change to undo.",
  annotations: readOnly,
  inputSchema: historyInputSchema,
  outputSchema: historyOutputSchema,
  run: (query) => history.list(query),
});
