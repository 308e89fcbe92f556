// Names the server, and serves every file in tools/, resources/ and prompts/.
import { loadDefinitions, packageVersion } from "./mcp/load.ts";
import { serve } from "./mcp/serve.ts";

const { tools, resources, prompts } = await loadDefinitions();

serve({
  info: {
    name: "notes",
    version: packageVersion(),
  },
  instructions: "Personal notes that can be tagged, searched and revised",
  tools,
  resources,
  prompts,
});
