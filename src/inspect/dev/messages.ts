// JSON-RPC messages, one a line, as they pass between a host and a server.

import type { Readable } from "node:stream";
import { isObject, parseJson } from "../../system/json.ts";
import type { Fields } from "../client/json.ts";

export type Id = string | number;

export interface Message {
  id?: Id | undefined;
  method?: string;
  params?: Fields | undefined;
  result?: Fields;
  error?: { code: number; message: string; data?: unknown };
}

export interface Request extends Message {
  id: Id;
  method: string;
}

export type Reply = Pick<Message, "result" | "error">;

export const LEGACY_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
export const SUBSCRIPTION_KEY = "io.modelcontextprotocol/subscriptionId";

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INTERNAL_ERROR = -32603;

export function isId(value: unknown): value is Id {
  return typeof value === "string" || typeof value === "number";
}

export function isRequest(message: Message): message is Request {
  return typeof message.method === "string" && isId(message.id);
}

export function metaOf({ params }: Message): Fields {
  return isObject(params?._meta) ? params._meta : {};
}

export function isModern(message: Message): boolean {
  return metaOf(message)[VERSION_KEY] !== undefined;
}

export function parseMessage(line: string): Message | undefined {
  const value = parseJson(line);
  return isObject(value) && value.jsonrpc === "2.0" ? value : undefined;
}

export function lineOf(message: Message): string {
  return JSON.stringify({ jsonrpc: "2.0", ...message });
}

/** Not readline, which also ends a line at characters that JSON allows inside a string. */
export function readLines(stream: Readable, onLine: (line: Buffer) => void): void {
  let parts: Buffer[] = [];
  const endLine = (): void => {
    const line = Buffer.concat(parts);
    parts = [];
    onLine(line);
  };

  stream.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end !== -1; end = chunk.indexOf("\n", start)) {
      parts.push(chunk.subarray(start, end));
      endLine();
      start = end + 1;
    }
    if (start < chunk.length) parts.push(chunk.subarray(start));
  });
  stream.on("end", () => {
    if (parts.length > 0) endLine();
  });
}
