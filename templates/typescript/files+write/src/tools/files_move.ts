import { locate, locateExisting, moveEntry } from "../files/index.ts";
import { destructiveIdempotent, object, Refusal, tool } from "../mcp/index.ts";

export default tool({
  title: "Move a file or folder",
  description:
    "Move a file or a folder to a path that is free, creating any missing folders. Use it also to rename one.",
  annotations: destructiveIdempotent,
  inputSchema: object(
    {
      from: { type: "string", description: "Relative to the root", minLength: 0, maxLength: 4096 },
      to: { type: "string", description: "The whole new path", minLength: 0, maxLength: 4096 },
    },
    ["from", "to"],
  ),
  outputSchema: {
    type: "object",
    properties: { from: { type: "string" }, to: { type: "string" } },
    required: ["from", "to"],
  },

  run({ from, to }) {
    const source = locateExisting(from);
    const destination = locate(to);
    if (source.stats.isFile() && to.endsWith("/")) {
      throw new Refusal(`${destination.path} is a folder. Name a file in it.`);
    }

    moveEntry(source, destination);
    return { from: source.path, to: destination.path };
  },
});
