import { destructiveIdempotent, object, tool } from "../mcp/index.ts";
import { changeSchema, history, idSchema } from "../store/index.ts";

export default tool({
  title: "Undo a change",
  description:
    "Put the records of one change back as they were, deleted ones too. Use it to correct a mistake; history_list has the number.",
  annotations: destructiveIdempotent,
  inputSchema: object({ change: idSchema }, ["change"]),
  outputSchema: changeSchema,
  run: ({ change }, { signal }) => history.undo(change, { signal }),
});
