// What a project keeps of a document: every operation, as plain data that needs no more resolving.
import type { Endpoint, TokenPlace } from "../../../../lib/typescript/api/endpoint.ts";
import type { Effect } from "../../../settings/spec/domain.ts";
import { compact } from "./json.ts";

export type * from "../../../../lib/typescript/api/endpoint.ts";

export const CATALOG_FORMAT = 2;

export type JsonType = "string" | "integer" | "number" | "boolean" | "null" | "array" | "object";

/** The part of JSON Schema that every host and the stdlib validator take. */
export interface PlainSchema {
  type?: JsonType;
  description?: string;
  enum?: unknown[];
  default?: unknown;
  anyOf?: PlainSchema[];
  items?: PlainSchema;
  properties?: Record<string, PlainSchema>;
  required?: string[];
  additionalProperties?: boolean | PlainSchema;
  /** Bounds, `pattern` and `format`. */
  [constraint: string]: unknown;
}

/** The form of a reply, without its rules and prose. */
export interface Shape {
  /** Absent with `anyOf` and `ref`, and where anything may come. */
  type?: JsonType;
  /** The name of one of the catalog's `shapes`. */
  ref?: string;
  anyOf?: Shape[];
  items?: Shape;
  properties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: boolean | Shape;
}

export interface NamedShape extends Shape {
  name: string;
}

/** What an operation does, and how we know. */
export interface Judgement {
  effect: Effect;
  reason: string;
}

export interface ApiOperation extends Judgement {
  /** Unique in the document. A tool's name may be a shorter form of it. */
  name: string;
  /** The document's `operationId`. */
  id?: string;
  tags: string[];
  summary: string;
  /** What the document says beyond the summary. */
  description?: string;
  deprecated?: boolean;
  endpoint: Endpoint;
  arguments: Record<string, PlainSchema>;
  required: string[];
  /** Absent if the document gives no schema for a JSON reply. */
  reply?: Shape;
  /** 201 is its only status of success. */
  answersCreated?: boolean;
  /** A variable of its own server that has no value, so that the user must say where it is. */
  unsetVariable?: string;
  /** The keywords of OpenAPI 3.2 that it has and we do not read. */
  ignored?: string[];
}

export interface SkippedOperation {
  id?: string;
  tags: string[];
  method: string;
  path: string;
  reason: string;
}

export interface Security {
  token: TokenPlace;
  /** Whether the document offers HTTP basic authentication, and whether it offers nothing else. */
  basic?: "also" | "only";
  /** What operations need beside the token, as MCP_API_HEADERS names it. */
  otherHeaders: string[];
  /** Some operations take the token in another place. */
  varies?: boolean;
  oauth?: OAuth;
}

/** What the document says of its OAuth provider. A URL may be relative to the API's. */
export interface OAuth {
  /** For client credentials, and for exchanging a caller's token. */
  tokenUrl?: string;
  /** OpenID's document, which names the other URLs. */
  discoveryUrl?: string;
  /** The code flow. */
  login?: { authorizeUrl?: string; tokenUrl?: string; refreshUrl?: string };
  scopes?: string[];
}

export interface Catalog {
  format: typeof CATALOG_FORMAT;
  /** The document was last read by 0.2.0, which kept less of it. */
  isPartial?: boolean;
  title: string;
  version: string;
  /** The document's first server, if that is a whole URL. */
  server?: string;
  /** The path of the first server, if the document names no host. */
  basePath?: string;
  /** A variable of the first server that has no value. */
  unsetVariable?: string;
  /** The document's own keywords that we do not read. */
  ignored?: string[];
  security: Security;
  operations: ApiOperation[];
  skipped: SkippedOperation[];
  /** The objects that replies refer to. */
  shapes?: NamedShape[];
}

/** Such as `GET /pets/{id}`. */
export function routeOf({ method, path }: { method: string; path: string }): string {
  return `${method} ${path}`;
}

/** One line for each operation, so that a new version of the API makes a readable diff. */
export function catalogText(catalog: Catalog): string {
  const members = Object.entries(compact(catalog)).map(([key, value]: [string, unknown]) => {
    if (!Array.isArray(value) || value.length === 0) {
      return `  "${key}": ${JSON.stringify(value)}`;
    }
    const lines = value.map((item) => `    ${JSON.stringify(item)}`);
    return `  "${key}": [\n${lines.join(",\n")}\n  ]`;
  });
  return `{\n${members.join(",\n")}\n}\n`;
}
