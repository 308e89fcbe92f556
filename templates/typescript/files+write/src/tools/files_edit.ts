import { locateFile, replacePassage } from "../files/index.ts";
import { destructive, object, Refusal, tool } from "../mcp/index.ts";

export default tool({
  title: "Edit a file",
  description:
    "Replace one passage of a text file and leave the rest as it is. Use it after files_read, since old_text must occur exactly once.",
  annotations: destructive,
  inputSchema: object(
    {
      path: { type: "string", description: "Relative to the root", minLength: 0, maxLength: 4096 },
      old_text: { type: "string", minLength: 0, maxLength: 100_000 },
      new_text: { type: "string", minLength: 0, maxLength: 1_000_000 },
    },
    ["path", "old_text", "new_text"],
  ),
  outputSchema: {
    type: "object",
    properties: {
      path: { type: "string" },
      size: { type: "integer", description: "In bytes" },
      line: { type: "integer", description: "Where the passage starts" },
    },
    required: ["path", "size", "line"],
  },

  run({ path, old_text, new_text }) {
    if (!old_text) {
      throw new Refusal("old_text is empty. Quote the passage to replace.");
    }

    const file = locateFile(path);
    const { size, line } = replacePassage(file, old_text, new_text);
    return { path: file.path, size, line };
  },
});
