import {
  collectPage,
  type Entry,
  entriesIn,
  locateExisting,
  resumeAt,
  type Step,
  startOf,
} from "../files/index.ts";
import { Refusal, readOnly, tool } from "../mcp/index.ts";

interface Item {
  path: string;
  type: "file" | "folder";
  size?: number;
}

export default tool({
  title: "List a folder",
  description:
    "List what is directly in a folder, by name. Use it to look around; files_search looks in all subfolders.",
  annotations: readOnly,
  inputSchema: {
    type: "object",
    properties: {
      path: {
        type: "string",
        description: "The folder; the root if left out",
        minLength: 0,
        maxLength: 4096,
      },
      cursor: { type: "string", description: "The nextCursor of the last result", maxLength: 4200 },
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
          properties: {
            path: { type: "string" },
            type: { type: "string", enum: ["file", "folder"] },
            size: { type: "integer", description: "In bytes" },
          },
          required: ["path", "type"],
        },
      },
      nextCursor: { type: "string", description: "Pass it as cursor for the rest" },
      hidden: { type: "integer", description: "Entries left out: off limits or unreadable" },
    },
    required: ["items"],
  },

  async run({ path = ".", cursor }, { signal }) {
    const folder = locateExisting(path);
    if (folder.stats.isFile()) {
      throw new Refusal(`${folder.path} is a file. Use files_read.`);
    }

    let hidden = 0;
    const page = await collectPage(
      itemsIn(folder, cursor, () => hidden++),
      signal,
    );
    return hidden > 0 ? { ...page, hidden } : page;
  },
});

async function* itemsIn(
  folder: Entry,
  cursor: string | undefined,
  leftOut: () => void,
): AsyncGenerator<Step<Item>> {
  const firstName = resumeAt(folder, cursor).names[folder.names.length];

  for await (const entry of entriesIn(folder, firstName, leftOut)) {
    const { path, stats } = entry;
    const item: Item = stats.isFile()
      ? { path, type: "file", size: stats.size }
      : { path, type: "folder" };
    yield { position: startOf(entry), item };
  }
}
