import { setTimeout as sleep } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { isObject, parseJson } from "../../system/json.ts";
import { fetchFromHere } from "../../system/network.ts";
import { Connection } from "./connection.ts";
import { type HeaderValues, mirroredHeaders } from "./http-headers.ts";
import { objectsIn } from "./json.ts";
import type { Era, Message, Schema } from "./protocol.ts";

export interface Endpoint {
  url: URL;
  headers: Record<string, string>;
  /** How many milliseconds in all a connection may spend waiting out a rate limit. */
  patience: number;
}

const LARGEST_BODY = 64 * 1024 * 1024;
const EVENT_STREAM = "text/event-stream";

/** Streamable HTTP. */
export class HttpConnection extends Connection {
  readonly endpoint: Endpoint;
  /** Milliseconds spent waiting because the server limited the rate of requests. */
  waited = 0;
  readonly #era: Era;
  readonly #abort = new AbortController();
  readonly #inputSchemas = new Map<unknown, Schema>();
  /** What a legacy handshake agreed on. */
  readonly #sessionHeaders: Record<string, string> = {};
  /** Ids of the requests that are neither answered nor cancelled. */
  readonly #awaited = new Set<unknown>();
  #queue: Promise<void> = Promise.resolve();

  constructor(endpoint: Endpoint, era: Era) {
    super();
    this.endpoint = endpoint;
    this.#era = era;
  }

  /** A notification is seen through before the next message goes, so that its answer comes first. */
  write(data: string | Buffer): void {
    const message = parseJson(String(data)) as Message;
    if (message.method === "notifications/cancelled") {
      this.#awaited.delete(message.params?.requestId);
    } else if (isRequest(message) && message.method !== "subscriptions/listen") {
      this.#awaited.add(message.id);
    }

    const delivered = this.#queue
      .then(() => this.#deliver(message))
      .catch((error: Error) => {
        const cause = error.cause as NodeJS.ErrnoException | undefined;
        this.end(`the connection failed: ${cause?.message || cause?.code || error.message}`);
      });
    if (message.id === undefined) {
      this.#queue = delivered;
    }
  }

  endInput(): void {}

  async close(): Promise<void> {
    this.end("the connection was closed");
    this.#abort.abort();
    if (!this.#sessionHeaders["mcp-session-id"]) {
      return;
    }

    const init = { method: "DELETE", signal: AbortSignal.timeout(2000) };
    try {
      const response = await this.#fetch(init, this.#sessionHeaders);
      await response.body?.cancel();
    } catch {
      // A server may keep its sessions.
    }
  }

  /**
   * Posts one message with the headers that it calls for, and again while a rate limit holds.
   * `timeout` is for each attempt. Once patience runs out, the connection is abandoned.
   */
  async post(message: Message, overrides: HeaderValues = {}, timeout?: number): Promise<Response> {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    const headers = {
      "content-type": "application/json",
      accept: `application/json, ${EVENT_STREAM}`,
      ...this.#protocolHeaders(message),
      ...overrides,
    };

    for (let attempt = 0; ; attempt++) {
      const signal = timeout ? AbortSignal.timeout(timeout) : this.#abort.signal;
      const response = await this.#fetch({ method: "POST", body, signal }, headers);
      if (response.status !== 429) {
        return response;
      }
      await response.body?.cancel();
      await this.#waitOutRateLimit(retryDelay(response, attempt));
    }
  }

  async #waitOutRateLimit(delay: number): Promise<void> {
    if (this.waited + delay > this.endpoint.patience) {
      const seconds = Math.ceil(delay / 1000);
      this.abandon(`the server limited the rate of requests (HTTP 429) for another ${seconds} s`);
      throw new Error(this.ended);
    }
    this.waited += delay;
    await this.pauseTimeouts(sleep(delay, undefined, { signal: this.#abort.signal }));
  }

  #protocolHeaders(message: Message): HeaderValues {
    if (this.#era === "legacy") {
      return this.#sessionHeaders;
    }
    const toolName = message.method === "tools/call" ? message.params?.name : undefined;
    return mirroredHeaders(message, this.#inputSchemas.get(toolName));
  }

  #fetch(init: RequestInit, ownHeaders: HeaderValues): Promise<Response> {
    const headers = Object.entries({ ...this.endpoint.headers, ...ownHeaders }).filter(
      (header): header is [string, string] => header[1] !== undefined,
    );
    // Following a redirect could hand the user's headers to another host.
    return fetchFromHere(this.endpoint.url, { ...init, headers, redirect: "manual" });
  }

  #openStream(lastEventId?: string): Promise<Response> {
    const headers = { ...this.#sessionHeaders, accept: EVENT_STREAM, "last-event-id": lastEventId };
    return this.#fetch({ signal: this.#abort.signal }, headers);
  }

  async #deliver(message: Message): Promise<void> {
    const response = await this.post(message);
    const session = response.headers.get("mcp-session-id");
    if (session && message.method === "initialize") {
      this.#sessionHeaders["mcp-session-id"] = session;
    }

    if (!response.ok) {
      await this.#receiveRefusal(message, response);
      return;
    }
    if (isEventStream(response)) {
      await this.#receiveEvents(message, response);
    } else {
      const text = await bodyText(response);
      if (isRequest(message) || response.status !== 202) {
        this.#receiveAnswer(message, text);
      }
    }

    if (isRequest(message) && this.#awaited.has(message.id)) {
      this.end(`HTTP ${response.status} came without a JSON-RPC response`);
    }
    if (message.method === "notifications/initialized" && this.#sessionHeaders["mcp-session-id"]) {
      await this.#listenToSession();
    }
  }

  /** A server with sessions may send its questions on a stream of their own. It need not offer one. */
  async #listenToSession(): Promise<void> {
    const opened = this.#openStream();
    opened
      .then((response) =>
        isEventStream(response) ? this.#receiveEvents({}, response) : response.body?.cancel(),
      )
      .catch(() => {});
    // Some servers hold back the headers until they have an event.
    await Promise.race([opened.catch(() => {}), sleep(200)]);
  }

  /** A legacy server may end a stream before its reply, and expect to be asked for the rest. */
  async #receiveEvents(request: Message, first: Response): Promise<void> {
    let lastEventId: string | undefined;
    let delay = 1000;
    const parser = createParser({
      onEvent: ({ id, data }) => {
        lastEventId = id ?? lastEventId;
        this.#receiveAnswer(request, data);
      },
      onRetry: (milliseconds) => {
        delay = milliseconds;
      },
    });

    let response = first;
    while (isEventStream(response)) {
      for await (const text of textChunks(response)) {
        parser.feed(text);
      }
      if (!lastEventId || !this.#awaited.has(request.id)) {
        return;
      }
      await sleep(delay, undefined, { signal: this.#abort.signal });
      parser.reset();
      response = await this.#openStream(lastEventId);
    }
  }

  #receiveAnswer(request: Message, text: string): void {
    if (!text) {
      return;
    }
    const answer = parseJson(text);
    if (isObject(answer) && !answer.method) {
      this.#awaited.delete(request.id);
      this.#learnFrom(request, answer.result);
    }
    this.receive(text);
  }

  /** An HTTP error answers the request that it came for, whether or not its body has that id. */
  async #receiveRefusal(request: Message, response: Response): Promise<void> {
    const body = parseJson(await bodyText(response));
    const status = `HTTP ${response.status} ${response.statusText}`.trim();
    const ownError = isObject(body) && body.jsonrpc && isObject(body.error) && body.error;
    const isNoEndpoint = !ownError && [404, 405].includes(response.status);

    if (response.status === 401) {
      this.end(`${status}. Set MCP_TOKEN, or pass --header, to a credential that it accepts`);
    } else if (response.status < 400) {
      this.end(`${status}. Check ${response.headers.get("location")} instead`);
    } else if (request.method === "initialize" && isNoEndpoint) {
      this.end(
        `${status}: this is no Streamable HTTP endpoint. Its path usually ends in /mcp; the older HTTP+SSE transport is not spoken`,
      );
    } else if (isRequest(request)) {
      const error = ownError || { code: response.status, message: status };
      this.#receiveAnswer(request, JSON.stringify({ jsonrpc: "2.0", id: request.id, error }));
    }
  }

  /** Keeps what the headers of later requests depend on. */
  #learnFrom({ method }: Message, result: unknown): void {
    if (!isObject(result)) {
      return;
    }
    if (method === "initialize" && typeof result.protocolVersion === "string") {
      this.#sessionHeaders["mcp-protocol-version"] = result.protocolVersion;
    }
    if (method === "tools/list") {
      for (const { name, inputSchema } of objectsIn(result.tools)) {
        this.#inputSchemas.set(name, inputSchema as Schema);
      }
    }
  }
}

function isRequest({ id, method }: Message): boolean {
  return id !== undefined && method !== undefined;
}

function isEventStream({ ok, headers }: Response): boolean {
  return ok && Boolean(headers.get("content-type")?.startsWith(EVENT_STREAM));
}

/** What Retry-After asks for, in seconds or as a date; without it, a wait that doubles. */
function retryDelay({ headers }: Response, attempt: number): number {
  const asked = headers.get("retry-after") ?? "";
  const delay = /^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return delay > 0 ? delay : 250 * 2 ** attempt;
}

async function* textChunks(response: Response): AsyncGenerator<string> {
  let size = 0;
  for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    size += text.length;
    if (size > LARGEST_BODY) {
      throw new Error("a response was larger than 64 MB");
    }
    yield text;
  }
}

export async function bodyText(response: Response): Promise<string> {
  let body = "";
  for await (const text of textChunks(response)) {
    body += text;
  }
  return body;
}
