// Names the server, and serves every file in tools/, resources/ and prompts/.
import { loadDefinitions, packageVersion } from "./mcp/load.ts";
import { serve } from "./mcp/serve.ts";

const { tools, resources, prompts } = await loadDefinitions();

serve({
  info: {
    name: "database",
    version: packageVersion(),
  },
  instructions: "A SQL database. Look at its tables before you query them.",
  tools,
  resources,
  prompts,
});
