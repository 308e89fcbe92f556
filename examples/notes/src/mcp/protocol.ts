// JSON-RPC as the Model Context Protocol uses it, and the rules that hold for every request.
import { isObject } from "./schema.ts";

export type Id = string | number;
export type Params = Record<string, unknown>;
export type Message = { id?: Id; method: string; params?: Params & { _meta?: Params } };

export const MODERN_VERSION = "2026-07-28";
export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
export const SUBSCRIPTION_KEY = "io.modelcontextprotocol/subscriptionId";
const CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
const UNSUPPORTED_VERSION = -32022;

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

export function isId(value: unknown): value is Id {
  return typeof value === "string" || Number.isSafeInteger(value);
}

const UNPAGED_LISTS = ["tools/list", "prompts/list", "resources/templates/list"];

/** What is wrong with a request before its method is looked at, if anything. */
export function faultOf(method: string, params: unknown = {}): RpcError | undefined {
  if (!isObject(params)) return invalidParams("params must be an object");
  const { _meta: meta = {}, cursor } = params;
  if (!isObject(meta)) return invalidParams("_meta must be an object");
  const { [VERSION_KEY]: requested, [CAPABILITIES_KEY]: capabilities, progressToken = 0 } = meta;
  if (!isId(progressToken)) return invalidParams("progressToken must be a string or an integer");
  if (cursor !== undefined && UNPAGED_LISTS.includes(method))
    return invalidParams("Unknown cursor");
  if (requested === undefined) return;
  if (typeof requested !== "string") return invalidParams(`${VERSION_KEY} must be a string`);
  if (!isObject(capabilities)) return invalidParams(`_meta needs ${CAPABILITIES_KEY}`);
  if (requested === MODERN_VERSION) return;
  const data = { supported: [MODERN_VERSION], requested };
  return new RpcError(UNSUPPORTED_VERSION, `Unsupported protocol version: ${requested}`, data);
}
