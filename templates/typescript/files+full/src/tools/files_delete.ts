import { deleteEntry, locateExisting } from "../files/index.ts";
import { destructiveIdempotent, object, tool } from "../mcp/index.ts";

export default tool({
  title: "Delete a file",
  description:
    "Delete a file or an empty folder for good. Use it only when asked to; files_move can set one aside instead.",
  annotations: destructiveIdempotent,
  inputSchema: object(
    {
      path: { type: "string", description: "Relative to the root", minLength: 0, maxLength: 4096 },
    },
    ["path"],
  ),
  outputSchema: {
    type: "object",
    properties: { path: { type: "string" }, deleted: { type: "boolean" } },
    required: ["path", "deleted"],
  },

  run({ path }) {
    const entry = locateExisting(path);
    deleteEntry(entry);
    return { path: entry.path, deleted: true };
  },
});
