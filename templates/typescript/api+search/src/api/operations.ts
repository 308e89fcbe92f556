// The operations that this server offers, one on each line of catalog/operations.jsonl.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { projectFolder } from "../../vendor/mcp/project.ts";
import {
  type Context,
  object,
  parseArguments,
  Refusal,
  type Reply,
  type Schema,
} from "../mcp/index.ts";
import {
  type Arguments,
  callApi,
  type Endpoint,
  type Method,
  type Result,
  replyFields,
} from "./index.ts";
import { searchOperations } from "./search.ts";

const OPERATIONS_FILE = new URL("catalog/operations.jsonl", pathToFileURL(`${projectFolder}/`));

/** Each tool runs only these methods, so that its hints are true. */
const TOOL_FOR: Record<Method, string> = {
  GET: "api_read",
  HEAD: "api_read",
  POST: "api_write",
  PUT: "api_write",
  PATCH: "api_write",
  DELETE: "api_delete",
};

interface Operation {
  name: string;
  description: string;
  endpoint: Endpoint;
  arguments: Record<string, Schema>;
  required: string[];
}

export const operationName = {
  type: "string",
  description: "The operation's name, from api_search",
  maxLength: 200,
} as const;

/** What api_read, api_write and api_delete take. */
export const callSchema = object(
  {
    name: operationName,
    arguments: {
      type: "object",
      description: "What the operation's inputSchema asks for; see api_describe",
      additionalProperties: true,
    },
  },
  ["name"],
);

let lines: string[] | undefined;

function findOperation(name: string): Operation {
  // A large API has megabytes of these, so only the one line is parsed.
  lines ??= readFileSync(OPERATIONS_FILE, "utf8").split("\n");
  const start = `{"name":${JSON.stringify(name)},`;
  const line = lines.find((each) => each.startsWith(start));
  if (line) {
    return JSON.parse(line);
  }

  const similar = searchOperations(name, 3).map((operation) => operation.name);
  const hint = similar.length > 0 ? ` The closest are ${similar.join(", ")}.` : "";
  throw new Refusal(`This server has no operation ${name}. Find one with api_search.${hint}`);
}

function inputSchemaOf(operation: Operation): Schema {
  const properties: Record<string, Schema> = { ...operation.arguments, reply_fields: replyFields };
  return object(properties, operation.required);
}

export function describeOperation(name: string) {
  const operation = findOperation(name);
  const { method, path } = operation.endpoint;
  return {
    name,
    method,
    path,
    description: operation.description,
    tool: TOOL_FOR[method],
    inputSchema: { ...inputSchemaOf(operation) },
  };
}

/** Runs an operation, if it is of the kind that `toolName` stands for. */
export function runOperation(
  toolName: string,
  call: { name: string; arguments?: Arguments },
  context: Context,
): Promise<Reply<Result>> {
  const operation = findOperation(call.name);
  const { method } = operation.endpoint;
  if (TOOL_FOR[method] !== toolName) {
    throw new Refusal(`${call.name} is a ${method} operation. Run it with ${TOOL_FOR[method]}.`);
  }

  const args = parseArguments(inputSchemaOf(operation), call.arguments ?? {});
  return callApi(operation.endpoint, args as Arguments, context);
}
