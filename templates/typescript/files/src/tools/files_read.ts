import { locateFile, readPart, uriOf } from "../files/index.ts";
import { type Content, object, Reply, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Read a file",
  description:
    "Read a file, or a range of its lines. Use it once you know the path. A long file comes in parts. An image or other binary file is attached.",
  annotations: readOnly,
  inputSchema: object(
    {
      path: { type: "string", description: "Relative to the root", minLength: 0, maxLength: 4096 },
      start_line: { type: "integer", minimum: 1, maximum: 2_000_000_000, default: 1 },
      max_lines: { type: "integer", minimum: 1, maximum: 2_000_000_000 },
      cursor: { type: "string", description: "The nextCursor of the last result", maxLength: 4200 },
    },
    ["path"],
  ),
  outputSchema: {
    type: "object",
    properties: {
      path: { type: "string" },
      size: { type: "integer", description: "In bytes" },
      mimeType: { type: "string" },
      start_line: { type: "integer" },
      text: { type: "string", description: "Absent if the content is attached" },
      truncated: { type: "boolean", description: "Whether the file goes on" },
      nextCursor: { type: "string", description: "Pass it as cursor for the rest" },
      note: { type: "string" },
    },
    required: ["path", "size", "mimeType", "truncated"],
  },

  async run({ path, start_line, max_lines, cursor }, { signal }) {
    const file = locateFile(path);
    const range = { startLine: start_line, maxLines: max_lines, cursor };
    const part = await readPart(file, range, signal);

    const { size, mimeType, nextCursor } = part;
    const about = { path: file.path, size, mimeType, truncated: Boolean(nextCursor), nextCursor };
    if ("text" in part) {
      return { ...about, start_line: part.startLine, text: part.text, note: part.note };
    }

    const { bytes, offset } = part;
    const data = bytes.toString("base64");
    const isWholeImage = mimeType.startsWith("image/") && bytes.length === size;
    const attachment: Content = isWholeImage
      ? { type: "image", data, mimeType }
      : { type: "resource", resource: { uri: uriOf(file), mimeType, blob: data } };
    const attached = `${bytes.length} bytes from offset ${offset} are attached.`;
    const note = `${part.note ?? "Not UTF-8 text, so"} ${attached}`;
    return new Reply({ ...about, note }, [attachment]);
  },
});
