// Serves each page in src/views/ as the view of the tool that it is named after (MCP Apps).
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Resource, Server, Tool } from "./index.ts";

// The compiler does not copy pages, so a build in dist/ reads them from src/ too.
const FOLDER = path.join(import.meta.dirname, "..", "..", "src", "views");
const PAGE_FILE = /^[^_.].*\.html$/;

export function withViews(server: Server): Server {
  const tools = { ...server.tools };
  const resources = { ...server.resources };
  const files = existsSync(FOLDER) ? readdirSync(FOLDER) : [];

  for (const file of files.filter((each) => PAGE_FILE.test(each))) {
    const name = path.basename(file, ".html");
    const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
    if (!tool) {
      console.error(`views/${file} is not served, since there is no tool ${name}.`);
      continue;
    }

    const view = viewOf(name, tool);
    const linkedTool = { ...tool, _meta: { ui: { resourceUri: view.uri } } };
    tools[name] = linkedTool;
    resources[file] = view;
  }
  return { ...server, tools, resources };
}

function viewOf(name: string, tool: Tool): Resource {
  return {
    uri: `ui://views/${name}.html`,
    title: tool.title,
    description: `Shows the result of ${name}.`,
    mimeType: "text/html;profile=mcp-app",
    unlisted: true,
    read: () => readPage(name, tool),
  };
}

/** The page calls the tool again for more rows, but only if it is told that this writes nothing. */
function readPage(name: string, tool: Tool): string {
  const bytes = readFileSync(path.join(FOLDER, `${name}.html`));
  return new TextDecoder()
    .decode(bytes)
    .replaceAll("%TOOL%", name)
    .replaceAll("%READ_ONLY%", String(tool.annotations?.readOnlyHint === true));
}
