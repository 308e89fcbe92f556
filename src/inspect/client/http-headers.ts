// Revision 2026-07-28 repeats parts of a request's body in its headers.
import { isObject } from "../../system/json.ts";
import { type Message, MODERN_REVISION, type Schema } from "./protocol.ts";

/** An undefined value stands for a header that is not sent. */
export type HeaderValues = Record<string, string | undefined>;

const NAMING_METHODS = ["tools/call", "prompts/get", "resources/read"];

/** `inputSchema` is that of the tool that is called, if one is. */
export function mirroredHeaders(
  { method, params = {} }: Message,
  inputSchema: Schema | undefined,
): HeaderValues {
  const meta = isObject(params._meta) ? params._meta : {};
  const revision = meta["io.modelcontextprotocol/protocolVersion"] ?? MODERN_REVISION;
  const isNaming = NAMING_METHODS.includes(method ?? "");
  return {
    "mcp-protocol-version": String(revision),
    "mcp-method": method,
    "mcp-name": isNaming ? headerValue(params.name ?? params.uri) : undefined,
    ...Object.fromEntries(parameterHeaders(inputSchema, params.arguments)),
  };
}

function parameterHeaders(schema: unknown, value: unknown): [string, string][] {
  if (!isObject(schema) || value === undefined || value === null) {
    return [];
  }
  if (isObject(value)) {
    return Object.entries(schema.properties ?? {}).flatMap(([name, inner]) =>
      parameterHeaders(inner, value[name]),
    );
  }

  const name = schema["x-mcp-header"];
  const isToken = typeof name === "string" && /^[\w!#$%&'*+.^`|~-]+$/.test(name);
  return isToken ? [[`mcp-param-${name}`, headerValue(value)]] : [];
}

function headerValue(value: unknown): string {
  const text = String(value);
  const isPlain = /^[ -~]*$/.test(text) && text === text.trim() && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}
