// Registers the server's table with the SDK.
import {
  type CallToolResult,
  McpServer,
  type RequestMethod,
  type ServerContext,
  type StandardSchemaWithJSON,
} from "@modelcontextprotocol/server";
import type { Context, Server } from "./index.ts";
import { callTool, capabilitiesOf, type Method, methodsOf } from "./methods.ts";
import type { Params } from "./protocol.ts";
import type { Schema } from "./schema.ts";
import { registerSdkTools } from "./sdk-tools.ts";

/** Publishes a schema as written. `callTool` checks it, since the SDK would apply no defaults. */
function published(schema: Schema): StandardSchemaWithJSON {
  const jsonSchema = { input: () => ({ ...schema }), output: () => ({ ...schema }) };
  const validate = (value: unknown) => ({ value });
  return { "~standard": { version: 1, vendor: "catalog", jsonSchema, validate } };
}

function contextOf({ mcpReq }: ServerContext): Context {
  const progressToken = mcpReq._meta?.progressToken;
  return {
    signal: mcpReq.signal,
    progress(progress, total, message) {
      if (progressToken === undefined || mcpReq.signal.aborted) return;
      const params = { progressToken, progress, total, message };
      mcpReq.notify({ method: "notifications/progress", params }).catch(console.error);
    },
  };
}

export function createApp(server: Server, moreMethods: Record<string, Method> = {}): McpServer {
  const app = new McpServer(server.info, { instructions: server.instructions });
  app.server.registerCapabilities(capabilitiesOf(server));

  for (const [name, tool] of Object.entries(server.tools)) {
    const { title, description, annotations } = tool;
    const inputSchema = published(tool.inputSchema as Schema);
    const outputSchema = tool.outputSchema && published(tool.outputSchema as Schema);
    app.registerTool(
      name,
      { title, description, annotations, inputSchema, outputSchema },
      (args, context) => callTool(tool, args, contextOf(context)) as Promise<CallToolResult>,
    );
  }
  registerSdkTools(app);

  // The SDK's own resource list cannot page, so resources and prompts are served one level down.
  for (const [name, method] of Object.entries({ ...methodsOf(server), ...moreMethods })) {
    app.server.setRequestHandler(name as RequestMethod, async ({ params = {} }, context) => {
      return (await method(params as Params, contextOf(context))) as Params;
    });
  }
  return app;
}
