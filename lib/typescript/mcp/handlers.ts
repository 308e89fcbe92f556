// Runs the project's tools, resources and prompts, and shapes what they return for the wire.
import { checkArguments } from "./arguments.ts";
import type { InputRequired } from "./asking.ts";
import { type Round, withContext } from "./context.ts";
import { INTERNAL_ERROR, invalidParams, Refusal, RpcError, shorten } from "./errors.ts";
import {
  type Awaitable,
  type Body,
  type Content,
  type Context,
  type Prompt,
  Reply,
  type Resource,
  type Values,
} from "./index.ts";
import type { ServedTool, Server } from "./load.ts";
import { wasUpdated } from "./project.ts";
import { isText, object, type Schema } from "./schema.ts";
import { checkAsJson } from "./validate.ts";

export type ToolResult = { content: Content[]; structuredContent?: unknown; isError?: true };
type ResourceResult = { contents: ({ uri: string } & Body)[] };
type PromptResult = { description: string; messages: { role: "user"; content: Content }[] };
type ListedResource = { uri: string; name: string; [more: string]: unknown };

const UNEXPECTED = "The server failed unexpectedly. Its log has the details.";
const OUTDATED = "This server was updated while it ran, and the call failed. Restart the server.";
const MAX_REFUSAL_LENGTH = 16_000;

/** Only what the server really has. Tools are always there. */
export function capabilitiesOf(server: Server) {
  const resources = Object.values(server.resources);
  const prompts = Object.values(server.prompts);
  const subscribe = resources.some((resource) => resource.watch);
  const listChanged = resources.some((resource) => resource.watchList);
  return {
    tools: { listChanged: false },
    ...(resources.length > 0 && { resources: { subscribe, listChanged } }),
    ...(prompts.length > 0 && { prompts: { listChanged: false } }),
    ...([...resources, ...prompts].some((each) => each.complete) && { completions: {} }),
  };
}

// Errors. A client reads a Refusal's message, and learns nothing of any other error.

function explainError(error: unknown, context?: Context): string {
  if (error instanceof Refusal) {
    return shorten(error.message, MAX_REFUSAL_LENGTH);
  }
  if (!context?.signal.aborted) {
    console.error(error);
  }
  // A module that loads only now may be gone, or no longer fit those that are loaded.
  return wasUpdated() ? OUTDATED : UNEXPECTED;
}

export function toolError(error: unknown, context?: Context): ToolResult {
  return { content: [{ type: "text", text: explainError(error, context) }], isError: true };
}

export function toRpcError(error: unknown, context?: Context, data?: object): RpcError {
  if (error instanceof RpcError) {
    return error;
  }
  const message = explainError(error, context);
  if (error instanceof Refusal) {
    return invalidParams(message, data);
  }
  return new RpcError(INTERNAL_ERROR, message);
}

/** Runs code of the project's. Whatever it throws becomes an error that a client may see. */
async function guard<T>(work: () => Awaitable<T>, context?: Context, data?: object): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw toRpcError(error, context, data);
  }
}

// Tools

/** A failure is a result too, so that the model reads it. Only the protocol's errors are thrown. */
export function callTool(
  name: string,
  tool: ServedTool,
  given: unknown,
  round: Round,
): Promise<ToolResult | InputRequired> {
  const work = (context: Context) =>
    runTool(name, tool, given, context).catch((error) => toolError(error, context));

  return withContext(round, { method: "tools/call", name, args: given }, work).catch((error) => {
    if (error instanceof RpcError) {
      throw error;
    }
    return toolError(error);
  });
}

async function runTool(
  name: string,
  tool: ServedTool,
  given: unknown,
  context: Context,
): Promise<ToolResult> {
  const args = tool.checkInput
    ? await tool.checkInput(given)
    : checkArguments(tool.inputSchema, given);
  if (args.problems.length > 0) {
    throw new Refusal(`Invalid arguments: ${args.problems.join("; ")}`);
  }

  const returned = await tool.run(args.value, context);
  const { data, content } = returned instanceof Reply ? returned : new Reply(returned, []);
  if (!tool.outputSchema) {
    if (typeof data !== "string") {
      throw new Error(`${name} has no outputSchema, so it must return a string.`);
    }
    return { content: [{ type: "text", text: data }, ...content] };
  }

  const { value, json, problems } = tool.checkResult
    ? await tool.checkResult(data)
    : checkAsJson(tool.outputSchema, data);
  if (problems.length > 0) {
    throw new Error(`The result of ${name} breaks its outputSchema: ${problems.join("; ")}`);
  }
  return { content: [{ type: "text", text: json }, ...content], structuredContent: value };
}

// Resources

export function isTemplate(resource: Resource): boolean {
  return resource.uri.includes("{");
}

/** What the lists say about a resource or a prompt, apart from its name and address. */
export function describe(definition: Resource | Prompt) {
  return {
    title: definition.title,
    description: definition.description,
    ...("mimeType" in definition && { mimeType: definition.mimeType }),
    ...(definition.external && { _meta: { "create-mcp-server/external": true } }),
  };
}

/** The resource that a URI belongs to, with the values of its template's variables. */
export function findResource(
  server: Server,
  uri: unknown,
): { resource: Resource; variables: Values } {
  if (!isText(uri)) {
    throw invalidParams("uri must be text");
  }
  const resources = Object.values(server.resources);
  const fixed = resources.find((resource) => resource.uri === uri && !isTemplate(resource));
  if (fixed) {
    return { resource: fixed, variables: {} };
  }
  for (const resource of resources.filter(isTemplate)) {
    const variables = patternOf(resource.uri).exec(uri)?.groups;
    if (variables) {
      return { resource, variables: decodeVariables(variables, uri) };
    }
  }
  throw invalidParams(`Resource not found: ${shorten(uri)}`, { uri });
}

function patternOf(template: string): RegExp {
  const source = template
    .replace(/(?<!\{)[.*+?^$()|[\]\\]/g, "\\$&")
    .replace(/\{\+(\w+)\}/g, "(?<$1>.+)")
    .replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
  return new RegExp(`^${source}$`, "s");
}

export function decodeVariables(encoded: Record<string, string | string[]>, uri: string): Values {
  const variables: Values = {};
  for (const [name, value] of Object.entries(encoded)) {
    try {
      variables[name] = decodeURIComponent(String(value));
    } catch {
      throw invalidParams(`Malformed percent-encoding in ${shorten(uri)}`, { uri });
    }
  }
  return variables;
}

export function readResource(
  resource: Resource,
  uri: string,
  variables: Values,
  round: Round,
): Promise<ResourceResult | InputRequired> {
  return withContext(round, { method: "resources/read", name: uri }, async (context) => {
    const returned = await guard(() => resource.read(variables, context), context, { uri });
    const body = typeof returned === "string" ? { text: returned } : returned;
    return { contents: [{ uri, mimeType: resource.mimeType, ...body }] };
  });
}

/** A cursor is a resource's position among all, a colon, and that resource's own cursor. */
export async function listResources(
  server: Server,
  cursor: unknown,
): Promise<{ resources: ListedResource[]; nextCursor?: string }> {
  const all = Object.entries(server.resources);
  const parts = typeof cursor === "string" ? /^(\d+):(.+)$/s.exec(cursor) : null;
  const first = Number(parts?.[1] ?? 0);
  if (cursor !== undefined && !(parts && all[first]?.[1].list)) {
    throw invalidParams("Unknown cursor");
  }

  const resources: ListedResource[] = [];
  for (const [position, [name, resource]] of [...all.entries()].slice(first)) {
    const ownCursor = position === first ? parts?.[2] : undefined;
    const about = describe(resource);
    if (!isTemplate(resource) && !resource.unlisted && !ownCursor) {
      resources.push({ uri: resource.uri, name, ...about });
    }

    const page = await guard(() => resource.list?.(ownCursor));
    for (const item of page?.items ?? []) {
      resources.push({ mimeType: about.mimeType, _meta: about._meta, ...item });
    }
    if (page?.nextCursor) {
      return { resources, nextCursor: `${position}:${page.nextCursor}` };
    }
  }
  return { resources };
}

// Prompts

export function getPrompt(
  name: string,
  prompt: Prompt,
  given: unknown,
  round: Round,
): Promise<PromptResult | InputRequired> {
  return withContext(round, { method: "prompts/get", name, args: given }, async (context) => {
    const { value, problems } = checkArguments(argumentSchemaOf(prompt), given);
    if (problems.length > 0) {
      throw invalidParams(problems.join("; "), { problems });
    }

    const returned = await guard(() => prompt.get(value as Values, context), context);
    const blocks: Content[] =
      typeof returned === "string" ? [{ type: "text", text: returned }] : returned;
    const messages = blocks.map((content) => ({ role: "user" as const, content }));
    return { description: prompt.description, messages };
  });
}

function argumentSchemaOf(prompt: Prompt): Schema {
  const names = Object.keys(prompt.arguments);
  const properties = Object.fromEntries(names.map((name) => [name, { type: "string" } as const]));
  const required = names.filter((name) => prompt.arguments[name]?.required);
  return object(properties, required);
}

/** The values that could follow from what is typed so far for a variable or an argument. */
export async function completeValue(
  { complete = {} }: Resource | Prompt,
  name: string,
  typed: string,
): Promise<string[]> {
  const completer = Object.hasOwn(complete, name) ? complete[name] : undefined;
  return completer && isText(typed) ? guard(() => completer(typed)) : [];
}
