// Serves each page in src/views/ as the view of the tool that it is named after (MCP Apps).
import path from "node:path";
import type { Resource, Tool } from "./index.ts";
import type { Server } from "./load.ts";
import { fs } from "./project.ts";

const PAGE_FILE = /^[^_.].*\.html$/;

export function withViews(server: Server, folder: string): Server {
  const tools = { ...server.tools };
  const resources = { ...server.resources };

  for (const file of fs.readdirSync(folder).filter((each) => PAGE_FILE.test(each))) {
    const name = path.basename(file, ".html");
    const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
    if (!tool) {
      console.error(`views/${file} is not served, since there is no tool ${name}.`);
      continue;
    }

    const view = viewOf(name, tool, folder);
    const linkedTool = { ...tool, _meta: { ui: { resourceUri: view.uri } } };
    tools[name] = linkedTool;
    resources[file] = view;
  }
  return { ...server, tools, resources };
}

function viewOf(name: string, tool: Tool, folder: string): Resource {
  return {
    uri: `ui://views/${name}.html`,
    title: tool.title,
    description: `Shows the result of ${name}.`,
    mimeType: "text/html;profile=mcp-app",
    unlisted: true,
    read: () => readPage(name, tool, folder),
  };
}

/** The page calls the tool again for more rows, but only if it is told that this writes nothing. */
function readPage(name: string, tool: Tool, folder: string): string {
  const bytes = fs.readFileSync(path.join(folder, `${name}.html`));
  return new TextDecoder()
    .decode(bytes)
    .replaceAll("%TOOL%", name)
    .replaceAll("%READ_ONLY%", String(tool.annotations?.readOnlyHint === true));
}
