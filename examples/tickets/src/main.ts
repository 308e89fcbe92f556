// Names the server, and serves every file in tools/, resources/ and prompts/.
import { loadDefinitions, packageVersion } from "./mcp/load.ts";
import { serve } from "./mcp/serve.ts";

const { tools, resources, prompts } = await loadDefinitions();

serve({
  info: {
    name: "tickets",
    version: packageVersion(),
  },
  instructions: "A ticket tracker with states, priorities and comments",
  tools,
  resources,
  prompts,
});
