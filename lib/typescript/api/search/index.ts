// Finds, describes and runs the operations of an API that has too many for a tool each.
import path from "node:path";
import { type Context, object, parseArguments, Refusal, type Schema } from "../../mcp/index.ts";
import { fs, projectFolder } from "../../mcp/project.ts";
import {
  type Arguments,
  type CallApi,
  type Effect,
  type Endpoint,
  effectOf,
  replyFields,
} from "../index.ts";
import { type Listing, rank, type SearchIndex } from "./ranking.ts";

export type { Listing };

export interface CatalogSettings {
  /** How the names of its tools start: "api" stands for api_search, api_read and so on. */
  prefix: string;
  /** Holds operations.jsonl and search-index.json. Relative to the project. */
  folder: string;
  callApi: CallApi;
}

/** One line of operations.jsonl. */
interface Entry {
  name: string;
  description: string;
  endpoint: Endpoint;
  arguments: Record<string, Schema>;
  required: string[];
}

interface Call {
  name: string;
  arguments?: Arguments;
}

/** Each tool runs only the operations of its effects, so that its hints are true. */
const RUNNERS: Record<Effect, { tool: string; verb: string }> = {
  read: { tool: "read", verb: "only reads" },
  add: { tool: "write", verb: "adds data" },
  change: { tool: "write", verb: "changes data" },
  delete: { tool: "delete", verb: "deletes data" },
};

function inputSchemaOf(entry: Entry): Schema {
  const properties: Record<string, Schema> = { ...entry.arguments, reply_fields: replyFields };
  return object(properties, entry.required);
}

export function openCatalog({ prefix, folder, callApi }: CatalogSettings) {
  const read = (file: string) => fs.readFileSync(path.resolve(projectFolder, folder, file), "utf8");
  const toolFor = (endpoint: Endpoint) => `${prefix}_${RUNNERS[effectOf(endpoint)].tool}`;
  let lines: string[] | undefined;
  let index: SearchIndex | undefined;

  const operationName = {
    type: "string",
    description: `The operation's name, from ${prefix}_search`,
    maxLength: 200,
  } as const;

  /** What the tools that run an operation take. */
  const callSchema = object(
    {
      name: operationName,
      arguments: {
        type: "object",
        description: `What the operation's inputSchema asks for; see ${prefix}_describe`,
        additionalProperties: true,
      },
    },
    ["name"],
  );

  /** The best first. */
  function searchOperations(query: string, limit: number): Listing[] {
    index ??= JSON.parse(read("search-index.json")) as SearchIndex;
    return rank(query, index).slice(0, limit);
  }

  function findEntry(name: string): Entry {
    // A large API has megabytes of these, so only the one line is parsed.
    lines ??= read("operations.jsonl").split("\n");
    const start = `{"name":${JSON.stringify(name)},`;
    const line = lines.find((each) => each.startsWith(start));
    if (line) {
      return JSON.parse(line);
    }

    const similar = searchOperations(name, 3).map((operation) => operation.name);
    const hint = similar.length > 0 ? ` The closest are ${similar.join(", ")}.` : "";
    throw new Refusal(
      `This server has no operation ${name}. Find one with ${prefix}_search.${hint}`,
    );
  }

  function describeOperation(name: string) {
    const entry = findEntry(name);
    const { description, endpoint } = entry;
    return {
      name,
      method: endpoint.method,
      path: endpoint.path,
      description,
      tool: toolFor(endpoint),
      inputSchema: { ...inputSchemaOf(entry) },
    };
  }

  /** Refuses an operation that is not for `toolName` to run, and arguments that it does not take. */
  function checkCall(toolName: string, call: Call): { endpoint: Endpoint; args: Arguments } {
    const entry = findEntry(call.name);
    const { endpoint } = entry;
    if (toolFor(endpoint) !== toolName) {
      const what = `${call.name} is a ${endpoint.method} operation that ${RUNNERS[effectOf(endpoint)].verb}`;
      throw new Refusal(`${what}. Run it with ${toolFor(endpoint)}.`);
    }
    const args = parseArguments(inputSchemaOf(entry), call.arguments ?? {});
    return { endpoint, args: args as Arguments };
  }

  function runOperation(toolName: string, call: Call, context: Context) {
    const { endpoint, args } = checkCall(toolName, call);
    return callApi(endpoint, args, context);
  }

  return {
    operationName,
    callSchema,
    searchOperations,
    describeOperation,
    checkCall,
    runOperation,
  };
}
