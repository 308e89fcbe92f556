// The protocol's methods for tools, resources and prompts, which are the same in both eras.
import type { Round } from "../context.ts";
import { invalidParams, shorten } from "../errors.ts";
import {
  callTool,
  capabilitiesOf,
  completeValue,
  describe,
  findResource,
  getPrompt,
  isTemplate,
  listResources,
  readResource,
} from "../handlers.ts";
import type { Awaitable } from "../index.ts";
import type { Server } from "../load.ts";
import { isObject } from "../schema.ts";
import type { Params } from "./messages.ts";

export type Methods = Record<string, (params: Params, round: Round) => Awaitable<object>>;

const MAX_COMPLETIONS = 100;

/** Only the methods that the server's capabilities promise. */
export function methodsOf(server: Server): Methods {
  const { resources, prompts, completions } = capabilitiesOf(server);
  const methods: Methods = {
    "tools/list": () => listTools(server),
    "tools/call": ({ name, arguments: args = {} }, round) => {
      if (!isObject(args)) {
        throw invalidParams("arguments must be an object");
      }
      const tool = findByName(server.tools, "tool", name);
      return callTool(String(name), tool, args, round);
    },
  };

  if (resources) {
    methods["resources/list"] = ({ cursor }) => listResources(server, cursor);
    methods["resources/templates/list"] = () => listTemplates(server);
    methods["resources/read"] = ({ uri }, round) => {
      const { resource, variables } = findResource(server, uri);
      return readResource(resource, String(uri), variables, round);
    };
  }
  if (prompts) {
    methods["prompts/list"] = () => listPrompts(server);
    methods["prompts/get"] = ({ name, arguments: args = {} }, round) => {
      const prompt = findByName(server.prompts, "prompt", name);
      return getPrompt(String(name), prompt, args, round);
    };
  }
  if (completions) {
    methods["completion/complete"] = (params) => complete(server, params);
  }
  return methods;
}

function findByName<Item>(items: Record<string, Item>, kind: string, name: unknown): Item {
  if (typeof name !== "string") {
    throw invalidParams(`The ${kind} must be named by a string`);
  }
  const item = Object.hasOwn(items, name) ? items[name] : undefined;
  if (!item) {
    const data = { name: shorten(name), known: Object.keys(items) };
    throw invalidParams(`Unknown ${kind}: ${data.name}`, data);
  }
  return item;
}

function listTools(server: Server): object {
  // JSON leaves out a tool's functions.
  return { tools: Object.entries(server.tools).map(([name, tool]) => ({ name, ...tool })) };
}

function listTemplates(server: Server): object {
  const resourceTemplates = Object.entries(server.resources)
    .filter(([, resource]) => isTemplate(resource))
    .map(([name, resource]) => ({ uriTemplate: resource.uri, name, ...describe(resource) }));
  return { resourceTemplates };
}

function listPrompts(server: Server): object {
  const prompts = Object.entries(server.prompts).map(([name, prompt]) => ({
    name,
    ...describe(prompt),
    arguments: Object.entries(prompt.arguments).map(([name, { description, required }]) => ({
      name,
      description,
      required: required ?? false,
    })),
  }));
  return { prompts };
}

async function complete(server: Server, { ref, argument }: Params): Promise<object> {
  const { name, value } = isObject(argument) ? argument : {};
  if (!isObject(ref) || typeof name !== "string" || typeof value !== "string") {
    throw invalidParams("ref, argument.name and argument.value are required");
  }
  const byUri = Object.fromEntries(Object.values(server.resources).map((each) => [each.uri, each]));
  const definition =
    ref.type === "ref/prompt"
      ? findByName(server.prompts, "prompt", ref.name)
      : findByName(byUri, "resource template", ref.uri);

  const values = await completeValue(definition, name, value);
  const hasMore = values.length > MAX_COMPLETIONS;
  return { completion: { values: values.slice(0, MAX_COMPLETIONS), hasMore } };
}
