// What the protocol's methods do with a server's tools, resources and prompts, in either era.

import {
  type Content,
  type Context,
  Refusal,
  Reply,
  type Resource,
  type Server,
  type Tool,
  type Values,
} from "./index.ts";
import { INTERNAL_ERROR, invalidParams, type Params, RpcError } from "./protocol.ts";
import { check, isObject, isText, object, type Schema } from "./schema.ts";

export type Method = (params: Params, context: Context) => object | Promise<object>;
export type ToolResult = { content: Content[]; structuredContent?: unknown; isError?: true };

const MAX_COMPLETIONS = 100;
const MAX_PROBLEMS = 100;

/** The client learns nothing of an unexpected error: its stack goes to the log. */
function concealed(error: unknown, context: Context): string {
  if (!context.signal.aborted) console.error(error);
  return "The server failed unexpectedly. Its log has the details.";
}

export async function callTool(tool: Tool, args: unknown, context: Context): Promise<ToolResult> {
  try {
    const problems: string[] = [];
    const checked = check(tool.inputSchema as Schema, args, problems);
    if (problems.length > 0) {
      throw new Refusal(`Invalid arguments: ${problems.slice(0, MAX_PROBLEMS).join("; ")}`);
    }
    const result = await tool.run(checked, context);
    const { data, content } = result instanceof Reply ? result : { data: result, content: [] };
    if (!tool.outputSchema) return { content: [{ type: "text", text: String(data) }, ...content] };
    const text = JSON.stringify(data);
    return { content: [{ type: "text", text }, ...content], structuredContent: data };
  } catch (error) {
    const text = error instanceof Refusal ? error.message : concealed(error, context);
    return { content: [{ type: "text", text }], isError: true };
  }
}

export function find<Item>(items: Record<string, Item>, kind: string, name: unknown): Item {
  if (typeof name !== "string") throw invalidParams(`The ${kind} must be named by a string`);
  if (Object.hasOwn(items, name)) return items[name] as Item;
  throw invalidParams(`Unknown ${kind}: ${name}`, { name, known: Object.keys(items) });
}

/** The resource that a URI belongs to, with the values of its template's variables. */
export function locate(server: Server, uri: unknown): [Resource, Values] {
  if (!isText(uri)) throw invalidParams("uri must be text");
  for (const resource of Object.values(server.resources)) {
    const pattern = resource.uri
      .replace(/(?<!\{)[.*+?^$()|[\]\\]/g, "\\$&")
      .replace(/\{(\+?)(\w+)\}/g, (_, slashes, name) => `(?<${name}>${slashes ? "." : "[^/]"}+)`);
    const match = new RegExp(`^${pattern}$`, "s").exec(uri);
    if (!match) continue;
    try {
      const variables = Object.entries(match.groups ?? {});
      return [resource, Object.fromEntries(variables.map(([k, v]) => [k, decodeURIComponent(v)]))];
    } catch {
      throw invalidParams(`Malformed percent-encoding in ${uri}`, { uri });
    }
  }
  throw invalidParams(`Resource not found: ${uri}`, { uri });
}

const isTemplate = (resource: Resource): boolean => resource.uri.includes("{");

/** A cursor is the position of a resource in the table, a colon, and that resource's own cursor. */
async function listResources(server: Server, { cursor }: Params): Promise<object> {
  const all = Object.entries(server.resources);
  const [, first = "0", inner] =
    /^(\d+):(.+)$/s.exec(typeof cursor === "string" ? cursor : "") ?? [];
  if (cursor !== undefined && !(inner && all[Number(first)]?.[1].list)) {
    throw invalidParams("Unknown cursor");
  }
  const resources: object[] = [];
  for (const [index, [name, resource]] of all.entries()) {
    if (index < Number(first)) continue;
    const { uri, title, description, mimeType } = resource;
    if (!isTemplate(resource)) resources.push({ uri, name, title, description, mimeType });
    const page = await resource.list?.(index === Number(first) ? inner : undefined);
    resources.push(...(page?.items ?? []).map((item) => ({ mimeType, ...item })));
    if (page?.nextCursor) return { resources, nextCursor: `${index}:${page.nextCursor}` };
  }
  return { resources };
}

function listTemplates(server: Server): object {
  const resourceTemplates = Object.entries(server.resources)
    .filter(([, resource]) => isTemplate(resource))
    .map(([name, { uri, title, description, mimeType }]) => {
      return { uriTemplate: uri, name, title, description, mimeType };
    });
  return { resourceTemplates };
}

async function readResource(server: Server, { uri }: Params, context: Context): Promise<object> {
  const [resource, variables] = locate(server, uri);
  const read = await resource.read(variables, context);
  const body = typeof read === "string" ? { text: read } : read;
  return { contents: [{ uri, mimeType: resource.mimeType, ...body }] };
}

function listPrompts(server: Server): object {
  const prompts = Object.entries(server.prompts).map(([name, prompt]) => ({
    name,
    title: prompt.title,
    description: prompt.description,
    arguments: Object.entries(prompt.arguments).map(([name, argument]) => ({ name, ...argument })),
  }));
  return { prompts };
}

async function getPrompt(server: Server, params: Params, context: Context): Promise<object> {
  const prompt = find(server.prompts, "prompt", params.name);
  const names = Object.keys(prompt.arguments);
  const schema = object(
    Object.fromEntries(names.map((name) => [name, { type: "string" } as const])),
    names.filter((name) => prompt.arguments[name]?.required),
  );
  const problems: string[] = [];
  const args = check(schema, params.arguments ?? {}, problems) as Values;
  if (problems.length > 0) throw invalidParams(problems.join("; "), { problems });
  const said = await prompt.get(args, context);
  const blocks = typeof said === "string" ? [{ type: "text", text: said }] : said;
  const messages = blocks.map((content) => ({ role: "user", content }));
  return { description: prompt.description, messages };
}

async function complete(server: Server, { ref, argument }: Params): Promise<object> {
  const { name, value } = isObject(argument) ? argument : {};
  if (!isObject(ref) || typeof name !== "string" || typeof value !== "string") {
    throw invalidParams("ref, argument.name and argument.value are required");
  }
  const byUri = Object.fromEntries(Object.values(server.resources).map((each) => [each.uri, each]));
  const { complete = {} } =
    ref.type === "ref/prompt"
      ? find(server.prompts, "prompt", ref.name)
      : find(byUri, "resource template", ref.uri);
  const canComplete = Object.hasOwn(complete, name) && isText(value);
  const values = (canComplete && (await complete[name]?.(value))) || [];
  const hasMore = values.length > MAX_COMPLETIONS;
  return { completion: { values: values.slice(0, MAX_COMPLETIONS), hasMore } };
}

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

/** The methods for resources, prompts and completion that the server's capabilities promise. */
export function methodsOf(server: Server): Record<string, Method> {
  const guarded =
    (method: (server: Server, params: Params, context: Context) => object): Method =>
    async (params, context) => {
      try {
        return await method(server, params, context);
      } catch (error) {
        if (error instanceof RpcError) throw error;
        if (!(error instanceof Refusal))
          throw new RpcError(INTERNAL_ERROR, concealed(error, context));
        throw invalidParams(error.message, params.uri ? { uri: params.uri } : undefined);
      }
    };
  const { resources, prompts, completions } = capabilitiesOf(server);
  return {
    ...(resources && {
      "resources/list": guarded(listResources),
      "resources/templates/list": guarded(listTemplates),
      "resources/read": guarded(readResource),
    }),
    ...(prompts && { "prompts/list": guarded(listPrompts), "prompts/get": guarded(getPrompt) }),
    ...(completions && { "completion/complete": guarded(complete) }),
  };
}
