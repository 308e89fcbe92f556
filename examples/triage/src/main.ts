// Names the server, and serves every file in tools/, resources/ and prompts/.
import { loadServer } from "../vendor/mcp/load.ts";
import { serve } from "./mcp/serve.ts";

const server = await loadServer({
  name: "triage",
  instructions: "Tools for the Tracker API.",
});

serve(server);
