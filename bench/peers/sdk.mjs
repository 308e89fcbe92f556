// An SDK 2 server with one trivial tool.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

serveStdio(() => {
  const server = new McpServer({ name: "trivial", version: "1.0.0" });
  server.registerTool("double", { inputSchema: z.object({ id: z.number() }) }, ({ id }) => ({
    content: [{ type: "text", text: String(id * 2) }],
  }));
  return server;
});
