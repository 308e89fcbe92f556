// An API as a domain: a tool for each operation, or five tools that find and run any of them.
import { snakeCase } from "change-case";
import type { Settings } from "../../settings/schema.ts";
import type { Address, Domain, Effect, Operation, Route } from "../../settings/spec/domain.ts";
import { namesOf } from "../names.ts";
import type { ApiOperation, Endpoint } from "./document/catalog.ts";
import { tagCounts } from "./document/filters.ts";
import { trimmedText } from "./document/text.ts";
import { apiOf } from "./kept.ts";
import {
  baseUrlOf,
  describeOperation,
  findOperation,
  isAllowed,
  listBytes,
  MAX_LIST_BYTES,
  MAX_TOOLS,
  modeOf,
  namedOperations,
  servedOperations,
  skippedLines,
} from "./selection.ts";

const RUNNERS: Record<Effect, string> = {
  read: "read",
  add: "write",
  change: "write",
  delete: "delete",
};

/** In search mode, the tool that runs the operations of an effect. */
export function runnerOf(effect: Effect, settings: Settings): string {
  return `${namesOf(settings).prefix}_${RUNNERS[effect]}`;
}

/** HTTP promises this of PUT and DELETE alone. */
export function isRepeatable({ endpoint }: ApiOperation): boolean {
  return endpoint.method === "PUT" || endpoint.method === "DELETE";
}

/** Such as "the Gitea API" or "Acme's API". */
export function apiNoun(settings: Pick<Settings, "openapi">): string {
  const title = apiOf(settings).catalog.title.replace(/^the /i, "");
  const noun = /\bAPIs?\b/i.test(title) ? title : `${title} API`.trim();
  const isPossessive = /^\S+['’]s /.test(noun);
  return isPossessive ? noun : `the ${noun}`;
}

/** The endpoint with variables that a URI template takes, if its path alone addresses something. */
export function resourceEndpoint({
  endpoint,
  effect,
  required,
}: ApiOperation): Endpoint | undefined {
  const all = Object.entries(endpoint.parameters ?? {});
  const inPath = all.filter(([, parameter]) => parameter.in === "path");
  const isPlain = inPath.every(([, { style, mediaType }]) => !style && !mediaType);
  // A path that ends in a collection and takes options is a query rather than a thing.
  const isThing = inPath.length === all.length || /\}\/?$/.test(endpoint.path);
  const needsMore = required.length > inPath.length || endpoint.path.includes("?");
  const isRead = endpoint.method === "GET" && effect === "read";
  if (!isRead || inPath.length === 0 || !isPlain || !isThing || needsMore) {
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

function addressOf(operation: ApiOperation, scheme: string): Address[] {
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
  return [{ name, uri: `${scheme}:/${path}`, title, description: describeOperation(operation) }];
}

/** Where several operations share a path, the first is the resource. */
function addressesOf(operations: ApiOperation[], scheme: string): Address[] {
  const byShape = new Map<string, Address>();
  for (const address of operations.flatMap((operation) => addressOf(operation, scheme))) {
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
    effect: operation.effect,
    repeatable: isRepeatable(operation),
    because: operation.reason,
    external: true,
    addressed: addressed.has(operation.name),
  }));
}

function searchTools(operations: ApiOperation[], noun: string, prefix: string): Operation[] {
  const runBy = (tool: string) => operations.filter(({ effect }) => RUNNERS[effect] === tool);
  const has = (tool: string): boolean => runBy(tool).length > 0;
  const tags = tagCounts(operations).map(([tag]) => tag);
  const topics = tags.length > 0 ? ` Its topics: ${trimmedText(`${tags.join(", ")}.`, 500)}` : "";
  const advice = `Find its name with ${prefix}_search, and its arguments with ${prefix}_describe.`;

  const tools: (Operation | false)[] = [
    {
      name: `${prefix}_search`,
      title: "Find an operation",
      description: `Find operations of ${noun} by what you want to do, in plain words. The best match comes first. Start here.${topics}`,
      effect: "read",
    },
    {
      name: `${prefix}_describe`,
      title: "Describe an operation",
      description:
        "Get an operation's description, its arguments, its reply's fields, and the tool that runs it.",
      effect: "read",
    },
    has("read") && {
      name: `${prefix}_read`,
      title: "Read from the API",
      description: `Run an operation of ${noun} that only reads. ${advice} For what follows a result, send its next as the arguments.`,
      effect: "read",
      external: true,
    },
    has("write") && {
      name: `${prefix}_write`,
      title: "Write to the API",
      description: `Run an operation of ${noun} that adds or changes something. ${advice}`,
      effect: "change",
      external: true,
    },
    has("delete") && {
      name: `${prefix}_delete`,
      title: "Delete through the API",
      description: `Run an operation of ${noun} that deletes something. ${advice}`,
      effect: "delete",
      repeatable: runBy("delete").every(isRepeatable),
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

function missingWarnings(settings: Settings): string[] {
  const { operations = [], catalog } = apiOf(settings);
  const missing = operations.filter((name) => !findOperation(settings, name));
  return [
    missing.length > 0 &&
      `The document does not have ${missing.join(", ")}, so ${namesOf(settings).prefix}/operations lacks it and a tool that imports it stops the server. Change that tool, and remove the name from "operations" in mcp-server.json.`,
    catalog.isPartial &&
      operations.length > 0 &&
      "The replies in api/operations have no types, since 0.2.0 did not keep them. Give the document to `update --openapi`.",
  ].filter((warning) => typeof warning === "string");
}

function ignoredWarnings(settings: Settings, operations: ApiOperation[]): string[] {
  const whole = { name: "the document", ignored: apiOf(settings).catalog.ignored };
  return [whole, ...operations].flatMap(({ name, ignored }) =>
    ignored
      ? `Ignored in ${name}, as parts of OpenAPI 3.2 that are not read: ${ignored.join(", ")}.`
      : [],
  );
}

/** Every included operation, with the tool that runs it if the access level allows that. */
export function routesOf(settings: Settings): Route[] {
  const isEach = modeOf(settings) === "each";
  return namedOperations(settings).map((operation) => {
    const { name, endpoint, effect, reason } = operation;
    const runner = isEach ? name : runnerOf(effect, settings);
    const tool = isAllowed(operation, settings.access) ? runner : undefined;
    return { name, method: endpoint.method, path: endpoint.path, effect, reason, tool };
  });
}

export function apiDomain(settings: Settings): Domain {
  const operations = servedOperations(settings);
  const isEach = modeOf(settings) === "each";
  const noun = apiNoun(settings);
  const { prefix, scheme } = namesOf(settings);
  const addresses = isEach ? addressesOf(operations, scheme) : [];
  return {
    name: "api",
    description: `Tools for ${noun}.`,
    entities: [],
    operations: isEach ? ownTools(operations, addresses) : searchTools(operations, noun, prefix),
    routes: routesOf(settings),
    addresses,
    workflows: [],
    notices: { subscribe: false, listChanged: false },
    warnings: [
      ...skippedLines(settings).map((line) => `Skipped ${line}.`),
      ...missingWarnings(settings),
      ...ignoredWarnings(settings, operations),
      ...plainHttpWarnings(settings),
      ...(isEach ? sizeWarnings(operations) : []),
    ],
  };
}
