// The parts of the protocol that a client reads.
import { isObject } from "../../system/json.ts";
import type { Fields } from "./json.ts";

/** A legacy conversation opens with `initialize`. In a modern one, each request stands alone. */
export type Era = "legacy" | "modern";

export const LEGACY_REVISION = "2025-11-25";
export const MODERN_REVISION = "2026-07-28";

export interface Message {
  id?: unknown;
  method?: string;
  params?: Fields;
  result?: Fields;
  error?: { code: number; message: string; data?: unknown };
}

export interface Schema {
  $schema?: string;
  $ref?: string;
  title?: string;
  description?: string;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  enumNames?: string[];
  default?: unknown;
  examples?: unknown[];
  format?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  items?: Schema;
  prefixItems?: Schema[];
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean | Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}

interface Listed {
  name: string;
  description?: string;
  _meta?: Fields;
}

export interface Tool extends Listed {
  inputSchema: Schema;
  outputSchema?: Schema;
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean; openWorldHint?: boolean };
}

export interface Resource extends Listed {
  uri: string;
}

export interface ResourceTemplate extends Listed {
  uriTemplate: string;
}

export interface Prompt extends Listed {
  arguments?: { name: string; description?: string; required?: boolean }[];
}

export interface Lists {
  tools: Tool[];
  resources: Resource[];
  resourceTemplates: ResourceTemplate[];
  prompts: Prompt[];
}

/** A question for the person: the params of `elicitation/create`. */
export interface Form {
  message: string;
  requestedSchema: Schema;
}

export type Answer = { action: "accept"; content: Fields } | { action: "decline" | "cancel" };

/** The capabilities of a client that takes forms. Empty is the one spelling that every revision reads. */
export const TAKES_FORMS = { elicitation: {} };

/** The error of a modern server that needs a capability which the client did not declare. */
export const MISSING_CAPABILITY = -32021;

/** The `_meta` of a modern request. */
export function modernMeta(clientInfo: Fields, capabilities: Fields): Fields {
  return {
    "io.modelcontextprotocol/protocolVersion": MODERN_REVISION,
    "io.modelcontextprotocol/clientCapabilities": capabilities,
    "io.modelcontextprotocol/clientInfo": clientInfo,
  };
}

/** The server's own name, from the result that opened the conversation in either era. */
export function serverNameIn(opening: Fields | undefined): string | undefined {
  const meta = isObject(opening?._meta) ? opening._meta : {};
  const info = opening?.serverInfo ?? meta["io.modelcontextprotocol/serverInfo"];
  return isObject(info) && typeof info.name === "string" ? info.name : undefined;
}
