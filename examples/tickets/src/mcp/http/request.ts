// What a request must be, and how often it may come, before the SDK sees it.
import type { IncomingMessage } from "node:http";
import {
  faultOf,
  type Id,
  INVALID_PARAMS,
  INVALID_REQUEST,
  isId,
  type Message,
  PARSE_ERROR,
  RpcError,
} from "../protocol.ts";
import { isObject } from "../schema.ts";

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const WINDOW_MS = 60_000;

const utf8 = new TextDecoder("utf-8", { fatal: true });

export function refuse(status: number, reason: string, headers = {}): Response {
  const error = new RpcError(INVALID_REQUEST, reason);
  return Response.json({ jsonrpc: "2.0", error }, { status, headers });
}

export function badRequest(error: RpcError, id?: Id): Response {
  return Response.json({ jsonrpc: "2.0", id, error }, { status: 400 });
}

/** Counts a caller's request, and answers it if it is one too many for this minute. */
export function rateLimit(perMinute: number): (caller: string) => Response | undefined {
  const counts = new Map<string, number>();
  let windowEnd = 0;
  return (caller) => {
    const now = performance.now();
    if (now >= windowEnd) {
      counts.clear();
      windowEnd = now + WINDOW_MS;
    }
    const count = (counts.get(caller) ?? 0) + 1;
    counts.set(caller, count);
    if (count <= perMinute) return;
    const headers = { "retry-after": String(Math.ceil((windowEnd - now) / 1000)) };
    return refuse(429, `The limit is ${perMinute} requests a minute`, headers);
  };
}

async function readBody(incoming: IncomingMessage): Promise<Buffer | undefined> {
  if (Number(incoming.headers["content-length"]) > MAX_BODY_BYTES) return;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) return;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Holds a body to the rules of a line on stdio. The SDK would take batches, and mend bad UTF-8. */
export async function readMessage(incoming: IncomingMessage): Promise<Message | Response> {
  const body = await readBody(incoming);
  // A client that is still sending would miss the refusal if we hung up.
  incoming.resume();
  if (!body) return refuse(413, `A body may hold ${MAX_BODY_BYTES} bytes`);
  let value: unknown;
  try {
    value = JSON.parse(utf8.decode(body));
  } catch {
    return badRequest(new RpcError(PARSE_ERROR, "The body must be JSON in UTF-8"));
  }
  const { jsonrpc, id, method, params } = isObject(value) ? value : {};
  if (jsonrpc !== "2.0" || typeof method !== "string" || !(id === undefined || isId(id))) {
    const error = new RpcError(INVALID_REQUEST, "The body must be one JSON-RPC 2.0 request");
    return badRequest(error, isId(id) ? id : undefined);
  }
  const fault = faultOf(method, params);
  // The version is left to the SDK, which first compares it with the header.
  return fault?.code === INVALID_PARAMS ? badRequest(fault, id) : (value as Message);
}
