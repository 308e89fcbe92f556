// Names the server, and serves every file in tools/, resources/ and prompts/.
import { loadServer } from "../vendor/mcp/load.ts";
import { serve } from "./mcp/serve.ts";

const server = await loadServer({
  name: "notes",
  instructions: "Personal notes that can be tagged, searched and revised",
});

serve(server);
