import { locate, writeAtomically } from "../files/index.ts";
import { destructiveIdempotent, object, Refusal, tool } from "../mcp/index.ts";

export default tool({
  title: "Write a file",
  description:
    "Create a text file and any missing folders, or replace a whole file if overwrite is true. Use files_edit to change part of one.",
  annotations: destructiveIdempotent,
  inputSchema: object(
    {
      path: { type: "string", description: "Relative to the root", minLength: 0, maxLength: 4096 },
      // With minLength 0, a blank string is a value and not an absence.
      content: { type: "string", minLength: 0, maxLength: 1_000_000 },
      overwrite: { type: "boolean", default: false },
    },
    ["path", "content"],
  ),
  outputSchema: {
    type: "object",
    properties: {
      path: { type: "string" },
      size: { type: "integer", description: "In bytes" },
      created: { type: "boolean" },
    },
    required: ["path", "size", "created"],
  },

  run({ path, content, overwrite }) {
    const file = locate(path);
    if (file.stats?.isDirectory() || path.endsWith("/")) {
      throw new Refusal(`${file.path} is a folder. Name a file in it.`);
    }
    if (file.stats && !overwrite) {
      throw new Refusal(`${file.path} exists. Use files_edit, or set overwrite to replace it.`);
    }

    const bytes = Buffer.from(content);
    writeAtomically(file, bytes);
    return { path: file.path, size: bytes.length, created: !file.stats };
  },
});
