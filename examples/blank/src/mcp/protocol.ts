// JSON-RPC as the Model Context Protocol uses it, and the rules that hold for every request.
import { isObject } from "./schema.ts";

export type Id = string | number;
export type Params = Record<string, unknown>;

/** A request, or without an id a notification. */
export interface Message {
  id?: Id;
  method: string;
  params: Params & { _meta?: Params };
}

/** A client's response to a request of the server's. */
export interface RpcResponse {
  id: Id;
  result?: Params;
  error?: { code: number; message: string };
}

export const MODERN_VERSION = "2026-07-28";
export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
export const SUBSCRIPTION_KEY = "io.modelcontextprotocol/subscriptionId";
export const CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
export const UNSUPPORTED_VERSION = -32022;

/** Ends a call whose question changes every time. A modern client sets its own limit. */
export const MAX_LEGACY_ROUNDS = 32;

const MAX_ECHO_LENGTH = 200;
const MAX_NAME_LENGTH = 16_384;
const UNPAGED_LISTS = ["tools/list", "prompts/list", "resources/templates/list"];

const utf8 = new TextDecoder("utf-8", { fatal: true });

export class RpcError extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }

  toJSON(): object {
    return { code: this.code, message: this.message, data: this.data };
  }
}

export function invalidParams(message: string, data: object = { problems: [message] }): RpcError {
  return new RpcError(INVALID_PARAMS, message, data);
}

/** Cuts a client's text short, for an error that repeats it. */
export function shorten(text: string, maxLength = MAX_ECHO_LENGTH): string {
  return text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}…` : text;
}

/** What some input holds. A message whose params are at fault has a rejection too. */
export interface Reading {
  message?: Message;
  rejection?: { id?: Id; error: RpcError };
  response?: RpcResponse;
}

export function parseMessage(bytes: Uint8Array): Reading {
  let value: unknown;
  try {
    value = JSON.parse(utf8.decode(bytes));
  } catch {
    return { rejection: { error: new RpcError(PARSE_ERROR, "A message must be JSON in UTF-8") } };
  }

  const { jsonrpc, id: givenId, method, params, result, error } = isObject(value) ? value : {};
  if (method === undefined && (result !== undefined || error !== undefined)) {
    return isId(givenId) ? { response: readResponse(givenId, result, error) } : {};
  }
  const id = isId(givenId) ? givenId : undefined;
  if (jsonrpc !== "2.0" || typeof method !== "string" || id !== givenId) {
    const error = new RpcError(INVALID_REQUEST, "A message must be one JSON-RPC 2.0 request");
    return { rejection: { id, error } };
  }

  const message: Message = { method, params: isObject(params) ? withoutAbsent(params) : {} };
  if (id !== undefined) {
    message.id = id;
  }
  const fault = isObject(params ?? {})
    ? (faultInParams(message) ?? faultInMeta(message.params._meta ?? {}))
    : invalidParams("params must be an object");
  return fault ? { message, rejection: { id, error: fault } } : { message };
}

/** A malformed response counts as an error, so that it still ends the wait for it. */
function readResponse(id: Id, result: unknown, error: unknown): RpcResponse {
  if (isObject(result) && !error) {
    return { id, result };
  }
  const { code, message } = isObject(error) ? error : {};
  if (Number.isSafeInteger(code) && typeof message === "string") {
    return { id, error: { code: Number(code), message: shorten(message) } };
  }
  return { id, error: { code: INTERNAL_ERROR, message: "The client's response is malformed" } };
}

/** Some clients send null for a param that they leave out, or "" for the first page's cursor. */
function withoutAbsent(params: Params): Params {
  for (const name of Object.keys(params)) {
    if (params[name] === null || (name === "cursor" && params[name] === "")) {
      delete params[name];
    }
  }
  return params;
}

function faultInParams({ method, params }: Message): RpcError | undefined {
  if (params.cursor !== undefined && UNPAGED_LISTS.includes(method)) {
    return invalidParams("Unknown cursor");
  }

  // An error would repeat any of these.
  const names = [method, params.name, params.uri];
  if (isObject(params.ref)) {
    names.push(params.ref.name, params.ref.uri);
  }
  if (method === "prompts/get" && isObject(params.arguments)) {
    names.push(Object.keys(params.arguments).join());
  }
  if (names.some((name) => typeof name === "string" && name.length > MAX_NAME_LENGTH)) {
    return invalidParams(`A name or URI may have ${MAX_NAME_LENGTH} characters`);
  }
}

function faultInMeta(meta: unknown): RpcError | undefined {
  if (!isObject(meta)) {
    return invalidParams("_meta must be an object");
  }
  if (meta.progressToken !== undefined && !isId(meta.progressToken)) {
    return invalidParams("progressToken must be a string or an integer");
  }

  const requested = meta[VERSION_KEY];
  if (requested === undefined) {
    return undefined;
  }
  if (typeof requested !== "string" || requested.length > MAX_ECHO_LENGTH) {
    return invalidParams(`${VERSION_KEY} must be a string such as ${MODERN_VERSION}`);
  }
  if (!isObject(meta[CAPABILITIES_KEY])) {
    return invalidParams(`_meta needs ${CAPABILITIES_KEY}`);
  }
  if (requested !== MODERN_VERSION) {
    const data = { supported: [MODERN_VERSION], requested };
    return new RpcError(UNSUPPORTED_VERSION, `Unsupported protocol version: ${requested}`, data);
  }
}

function isId(value: unknown): value is Id {
  return typeof value === "string" || Number.isSafeInteger(value);
}
