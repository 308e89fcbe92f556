// An API as a domain: a tool for each operation, or five tools that find and run any of them.
import { snakeCase } from "change-case";
import type { Settings } from "../../settings/schema.ts";
import type { Address, Domain, Operation } from "../../settings/spec/domain.ts";
import type { ApiOperation, Endpoint, Method } from "./document/catalog.ts";
import { tagCounts } from "./document/filters.ts";
import { trimmedText } from "./document/text.ts";
import { apiOf } from "./kept.ts";
import {
  baseUrlOf,
  describeOperation,
  listBytes,
  MAX_LIST_BYTES,
  MAX_TOOLS,
  modeOf,
  servedOperations,
  skippedLines,
} from "./selection.ts";

const BEHAVIOURS: Record<Method, Pick<Operation, "effect" | "repeatable">> = {
  GET: { effect: "read" },
  HEAD: { effect: "read" },
  POST: { effect: "add" },
  PUT: { effect: "change", repeatable: true },
  PATCH: { effect: "change" },
  DELETE: { effect: "delete", repeatable: true },
};

/** Such as "the Gitea API" or "Acme's API". */
export function apiNoun(settings: Pick<Settings, "openapi">): string {
  const title = apiOf(settings).catalog.title.replace(/^the /i, "");
  const noun = /\bAPIs?\b/i.test(title) ? title : `${title} API`.trim();
  const isPossessive = /^\S+['’]s /.test(noun);
  return isPossessive ? noun : `the ${noun}`;
}

/** The endpoint with variables that a URI template takes, if its path alone addresses something. */
export function resourceEndpoint({ endpoint, required }: ApiOperation): Endpoint | undefined {
  const all = Object.entries(endpoint.parameters ?? {});
  const inPath = all.filter(([, parameter]) => parameter.in === "path");
  const isPlain = inPath.every(([, { style, mediaType }]) => !style && !mediaType);
  // A path that ends in a collection and takes options is a query rather than a thing.
  const isThing = inPath.length === all.length || /\}\/?$/.test(endpoint.path);
  const needsMore = required.length > inPath.length || endpoint.path.includes("?");
  if (endpoint.method !== "GET" || inPath.length === 0 || !isPlain || !isThing || needsMore) {
    return undefined;
  }

  const parameters = inPath.map(([argument, { name = argument }]) => {
    const variable = /^[a-z]\w*$/i.test(argument) ? argument : snakeCase(argument);
    return [variable, { in: "path", name: name === variable ? undefined : name }] as const;
  });
  const variables = new Set(parameters.map(([variable]) => variable));
  const isUsable = [...variables].every((variable) => /^[a-z]/i.test(variable));
  // A variable that stands twice cannot be in a URI template.
  if (!isUsable || variables.size !== endpoint.path.split("{").length - 1) {
    return undefined;
  }
  return { ...endpoint, parameters: Object.fromEntries(parameters), body: undefined };
}

function addressOf(operation: ApiOperation): Address[] {
  const endpoint = resourceEndpoint(operation);
  if (!endpoint) {
    return [];
  }
  const variables = Object.entries(endpoint.parameters ?? {});
  const path = endpoint.path.replace(/\{([^{}]+)\}/g, (_, name: string) => {
    const match = variables.find(([variable, parameter]) => (parameter.name ?? variable) === name);
    return `{${match?.[0]}}`;
  });
  const { name, summary: title } = operation;
  return [{ name, uri: `api:/${path}`, title, description: describeOperation(operation) }];
}

/** Where several operations share a path, the first is the resource. */
function addressesOf(operations: ApiOperation[]): Address[] {
  const byShape = new Map<string, Address>();
  for (const address of operations.flatMap(addressOf)) {
    const shape = address.uri.replace(/\{[^{}]+\}/g, "{}");
    byShape.set(shape, byShape.get(shape) ?? address);
  }
  return [...byShape.values()];
}

function ownTools(operations: ApiOperation[], addresses: Address[]): Operation[] {
  const addressed = new Set(addresses.map(({ name }) => name));
  return operations.map((operation) => ({
    name: operation.name,
    title: operation.summary,
    description: describeOperation(operation),
    ...BEHAVIOURS[operation.endpoint.method],
    external: true,
    addressed: addressed.has(operation.name),
  }));
}

function searchTools(operations: ApiOperation[], noun: string): Operation[] {
  const has = (...methods: Method[]): boolean =>
    operations.some(({ endpoint }) => methods.includes(endpoint.method));
  const tags = tagCounts(operations).map(([tag]) => tag);
  const topics = tags.length > 0 ? ` Its topics: ${trimmedText(`${tags.join(", ")}.`, 500)}` : "";
  const advice = "Find its name with api_search, and its arguments with api_describe.";

  const tools: (Operation | false)[] = [
    {
      name: "api_search",
      title: "Find an operation",
      description: `Find operations of ${noun} by what you want to do, in plain words. The best match comes first. Start here.${topics}`,
      effect: "read",
    },
    {
      name: "api_describe",
      title: "Describe an operation",
      description: "Get an operation's description, its arguments, and the tool that runs it.",
      effect: "read",
    },
    has("GET", "HEAD") && {
      name: "api_read",
      title: "Read from the API",
      description: `Run a GET or HEAD operation of ${noun}. ${advice} For the following page, send a result's next as the arguments.`,
      effect: "read",
      external: true,
    },
    has("POST", "PUT", "PATCH") && {
      name: "api_write",
      title: "Write to the API",
      description: `Run a POST, PUT or PATCH operation of ${noun}. ${advice}`,
      effect: "change",
      external: true,
    },
    has("DELETE") && {
      name: "api_delete",
      title: "Delete through the API",
      description: `Run a DELETE operation of ${noun}. ${advice}`,
      ...BEHAVIOURS.DELETE,
      external: true,
    },
  ];
  return tools.filter((tool) => tool !== false);
}

function sizeWarnings(operations: ApiOperation[]): string[] {
  const bytes = listBytes(operations);
  if (bytes <= MAX_LIST_BYTES && operations.length <= MAX_TOOLS) {
    return [];
  }
  return [
    `The tool list is about ${Math.round(bytes / 1000)} KB, which a model reads in every conversation. Use --tools search, or choose operations with --include.`,
  ];
}

/** Many documents list a plain http server first, though the API has TLS. */
function plainHttpWarnings(settings: Settings): string[] {
  const url = baseUrlOf(settings) ?? "";
  const isChosen = apiOf(settings).baseUrl !== undefined;
  if (isChosen || !/^http:\/\/(?!(localhost|127\.[\d.]+|\[::1\])([:/]|$))/.test(url)) {
    return [];
  }
  return [
    `The document's server, ${url}, is not encrypted, so credentials would travel in the clear. If the API has an https URL, give it to --base-url.`,
  ];
}

export function apiDomain(settings: Settings): Domain {
  const operations = servedOperations(settings);
  const isEach = modeOf(settings) === "each";
  const noun = apiNoun(settings);
  const addresses = isEach ? addressesOf(operations) : [];
  return {
    name: "api",
    description: `Tools for ${noun}.`,
    entities: [],
    operations: isEach ? ownTools(operations, addresses) : searchTools(operations, noun),
    addresses,
    workflows: [],
    notices: { subscribe: false, listChanged: false },
    warnings: [
      ...skippedLines(settings).map((line) => `Skipped ${line}.`),
      ...plainHttpWarnings(settings),
      ...(isEach ? sizeWarnings(operations) : []),
    ],
  };
}
