// Finds, describes and runs the operations of an API that has too many for a tool each.
import path from "node:path";
import {
  additive,
  type Context,
  checkAllowed,
  declareOperation,
  destructive,
  destructiveIdempotent,
  type Item,
  isAllowed,
  object,
  openWorld,
  parseArguments,
  Refusal,
  readOnly,
  type Schema,
} from "../../mcp/index.ts";
import { fs, projectFolder } from "../../mcp/project.ts";
import { type Arguments, type CallApi, type Effect, type Endpoint, replyFields } from "../index.ts";
import { type Indexed, type Listing, rank, type SearchIndex } from "./ranking.ts";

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
  effect: Effect;
  description: string;
  endpoint: Endpoint;
  arguments: Record<string, Schema>;
  required: string[];
  replyFields?: string[];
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

const MAX_BARRED = 3;

/** An operation as the owner's `allow` sees it, with the hints that a tool for it would have. */
function itemOf(name: string, effect: Effect, method: string): Item {
  const changing = method === "PUT" || method === "DELETE" ? destructiveIdempotent : destructive;
  const hints = effect === "read" ? readOnly : effect === "add" ? additive : changing;
  return { kind: "operation", name, annotations: openWorld(hints) };
}

function isVisible({ name, effect, method }: Indexed): boolean {
  return isAllowed(itemOf(name, effect, method));
}

function noteOn(barred: Indexed[]): string | undefined {
  const named = barred.slice(0, MAX_BARRED).map(({ name, needs }) => `${name} (--access ${needs})`);
  return named.length > 0
    ? `This server's access level leaves out ${named.join(", ")}. Only its owner can raise that.`
    : undefined;
}

function inputSchemaOf(entry: Entry): Schema {
  const properties: Record<string, Schema> = { ...entry.arguments, reply_fields: replyFields };
  return object(properties, entry.required);
}

export function openCatalog({ prefix, folder, callApi }: CatalogSettings) {
  const read = (file: string) => fs.readFileSync(path.resolve(projectFolder, folder, file), "utf8");
  const toolFor = ({ effect }: Entry) => `${prefix}_${RUNNERS[effect].tool}`;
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

  declareOperation(callSchema, ({ name }) => name);

  /** The best first, with a note on any good match that the access level leaves out. */
  function findMatches(query: string, limit: number): { items: Listing[]; note?: string } {
    index ??= JSON.parse(read("search-index.json")) as SearchIndex;
    const { served, barred } = rank(query, index, isVisible);
    const items = served.slice(0, limit).map(({ name, method, path, summary }) => {
      return { name, method, path, summary };
    });
    return { items, note: noteOn(barred) };
  }

  function searchOperations(query: string, limit: number): Listing[] {
    return findMatches(query, limit).items;
  }

  function findEntry(name: string): Entry {
    // A large API has megabytes of these, so only the one line is parsed.
    lines ??= read("operations.jsonl").split("\n");
    const start = `{"name":${JSON.stringify(name)},`;
    const line = lines.find((each) => each.startsWith(start));
    if (line) {
      const entry: Entry = JSON.parse(line);
      checkAllowed(itemOf(name, entry.effect, entry.endpoint.method));
      return entry;
    }

    const { items, note } = findMatches(name, 3);
    const similar = items.map((operation) => operation.name).join(", ");
    const hint = [similar && ` The closest are ${similar}.`, note && ` ${note}`].join("");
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
      tool: toolFor(entry),
      inputSchema: { ...inputSchemaOf(entry) },
    };
  }

  function describeWithReply(name: string) {
    return { ...describeOperation(name), replyFields: findEntry(name).replyFields };
  }

  /** Refuses an operation that is not for `toolName` to run, and arguments that it does not take. */
  function checkCall(toolName: string, call: Call): { endpoint: Endpoint; args: Arguments } {
    const entry = findEntry(call.name);
    const { endpoint } = entry;
    if (toolFor(entry) !== toolName) {
      const what = `${call.name} is a ${endpoint.method} operation that ${RUNNERS[entry.effect].verb}`;
      throw new Refusal(`${what}. Run it with ${toolFor(entry)}.`);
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
    findMatches,
    searchOperations,
    describeWithReply,
    describeOperation,
    checkCall,
    runOperation,
  };
}
