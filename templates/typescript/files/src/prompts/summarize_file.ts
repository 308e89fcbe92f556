import { completePath, locateFile, readResource, uriOf } from "../files/index.ts";
import { prompt } from "../mcp/index.ts";

export default prompt({
  title: "Summarize a file",
  description: "Summarize one file",
  arguments: { path: { description: "Relative to the root", required: true } },
  complete: { path: completePath },

  async get({ path }, { signal }) {
    const file = locateFile(path);
    const body = await readResource(file, signal);
    const text = `Summarize ${file.path}: what it is for, its main points, and anything left open.`;
    return [
      { type: "resource", resource: { uri: uriOf(file), ...body } },
      { type: "text", text },
    ];
  },
});
