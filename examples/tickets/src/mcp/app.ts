// Registers the project's tools, resources and prompts with the SDK.
import {
  completable,
  McpServer,
  ResourceTemplate,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import {
  capabilitiesOf,
  completeValue,
  decodeVariables,
  describe,
  getPrompt,
  guard,
  isTemplate,
  listResources,
  readResource,
  runTool,
  toolError,
} from "./handlers.ts";
import type { Context, Prompt, Resource, Server, Tool, Values } from "./index.ts";
import { ASKING_OPTIONS, runRound } from "./rounds.ts";
import { sdkInputSchema, sdkOutputSchema } from "./tool-schema.ts";

export function createApp(server: Server): McpServer {
  const capabilities = capabilitiesOf(server);
  const app = new McpServer(server.info, {
    instructions: server.instructions,
    capabilities,
    ...ASKING_OPTIONS,
  });

  for (const [name, tool] of Object.entries(server.tools)) {
    registerTool(app, name, tool);
  }
  for (const [name, resource] of Object.entries(server.resources)) {
    registerResource(app, name, resource);
  }
  for (const [name, prompt] of Object.entries(server.prompts)) {
    registerPrompt(app, name, prompt);
  }

  if (capabilities.resources) {
    // The SDK's own list drops a resource's `nextCursor`, and with it every page but the first.
    app.server.setRequestHandler("resources/list", ({ params }) =>
      listResources(server, params?.cursor),
    );
  }
  return app;
}

function registerTool(app: McpServer, name: string, tool: Tool): void {
  const { run, inputSchema, outputSchema, ...about } = tool;
  const config = {
    ...about,
    inputSchema: sdkInputSchema(inputSchema),
    outputSchema: outputSchema && sdkOutputSchema(outputSchema),
  };
  app.registerTool(name, config, ({ given, parsed }, request) => {
    const subject = { method: "tools/call", name, args: given };
    const work = (context: Context) => runTool(name, tool, parsed, context);
    return runRound(app, request, subject, work).catch(toolError);
  });
}

function registerResource(app: McpServer, name: string, resource: Resource): void {
  function read(uri: string, variables: Values, request: ServerContext) {
    const subject = { method: "resources/read", name: uri };
    const work = (context: Context) => readResource(resource, uri, variables, context);
    return guard(() => runRound(app, request, subject, work));
  }

  if (!isTemplate(resource)) {
    app.registerResource(name, resource.uri, describe(resource), (_url, request) =>
      read(resource.uri, {}, request),
    );
    return;
  }

  const complete: Record<string, (typed: string) => Promise<string[]>> = {};
  for (const variable of Object.keys(resource.complete ?? {})) {
    complete[variable] = (typed) => completeValue(resource, variable, typed);
  }
  const template = new ResourceTemplate(resource.uri, { list: undefined, complete });
  app.registerResource(name, template, describe(resource), ({ href }, variables, request) =>
    read(href, decodeVariables(variables, href), request),
  );
}

function registerPrompt(app: McpServer, name: string, prompt: Prompt): void {
  const shape: Record<string, z.ZodType> = {};
  for (const [argument, { description, required }] of Object.entries(prompt.arguments)) {
    const text = z.string().describe(description);
    if (prompt.complete?.[argument]) {
      completable(text, (typed) => completeValue(prompt, argument, typed));
    }
    shape[argument] = required ? text : text.optional();
  }

  const config = { ...describe(prompt), argsSchema: z.looseObject(shape) };
  app.registerPrompt(name, config, (args, request) => {
    const subject = { method: "prompts/get", name, args };
    const work = (context: Context) => getPrompt(prompt, args, context);
    return guard(() => runRound(app, request, subject, work));
  });
}
