// Names the server, and serves every file in tools/, resources/ and prompts/.
import { loadServer } from "../vendor/mcp/load.ts";
import { serve } from "./mcp/serve.ts";

const server = await loadServer({
  name: "tickets",
  instructions: "A ticket tracker with states, priorities and comments",
});

serve(server);
