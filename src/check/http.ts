import { createParser } from "eventsource-parser";
import { Connection, type Fields, isObject, type Message, parseJson, type Tool } from "./driver.ts";
import { answerServerRequest } from "./server-requests.ts";

export interface Endpoint {
  url: URL;
  headers: Record<string, string>;
}

const LARGEST_BODY = 64 * 1024 * 1024;

/** Streamable HTTP, in whichever era each message belongs to. */
export class HttpConnection extends Connection {
  readonly endpoint: Endpoint;
  readonly #modernVersion: string | undefined;
  readonly #abort = new AbortController();
  readonly #tools = new Map<unknown, Tool>();
  /** What a legacy handshake agreed on. */
  readonly #sessionHeaders: Record<string, string> = {};
  #queue: Promise<void> = Promise.resolve();

  constructor(endpoint: Endpoint, modernVersion?: string) {
    super();
    this.endpoint = endpoint;
    this.#modernVersion = modernVersion;
  }

  /** A notification is seen through before the next message goes, so that its answer comes first. */
  write(data: string | Buffer): void {
    const message = parseJson(String(data)) as Message;
    const done = this.#queue
      .then(() => this.#deliver(message))
      .catch((error: Error) => {
        const cause = error.cause as NodeJS.ErrnoException | undefined;
        this.end(`the connection failed: ${cause?.message || cause?.code || error.message}`);
      });
    if (message.id === undefined) this.#queue = done;
  }

  endInput(): void {}

  /** Posts one message with the headers that it calls for. An undefined override drops a header. */
  post(
    message: Message,
    overrides: Record<string, string | undefined> = {},
    signal = this.#abort.signal,
  ): Promise<Response> {
    const headers = Object.entries({
      ...this.endpoint.headers,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(this.#modernVersion ? this.#mirrored(message) : this.#sessionHeaders),
      ...overrides,
    }).filter((header): header is [string, string] => header[1] !== undefined);
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    // Following a redirect could hand the user's headers to another host.
    return fetch(this.endpoint.url, { method: "POST", headers, body, signal, redirect: "manual" });
  }

  async close(): Promise<void> {
    this.end("the connection was closed");
    this.#abort.abort();
    if (!this.#sessionHeaders["mcp-session-id"]) return;
    await fetch(this.endpoint.url, {
      method: "DELETE",
      headers: { ...this.endpoint.headers, ...this.#sessionHeaders },
      signal: AbortSignal.timeout(2000),
      redirect: "manual",
    })
      .then((response) => response.body?.cancel())
      .catch(() => {}); // A server may keep its sessions.
  }

  protected override receive(line: string): void {
    if (!answerServerRequest(this, line)) super.receive(line);
  }

  async #deliver(message: Message): Promise<void> {
    const response = await this.post(message);
    const session = response.headers.get("mcp-session-id");
    if (session && message.method === "initialize") {
      this.#sessionHeaders["mcp-session-id"] = session;
    }
    if (!response.ok) return this.#refused(message, response);

    const accept = (text: string) => {
      if (!text) return;
      this.#learn(message, parseJson(text));
      this.receive(text);
    };
    if (response.headers.get("content-type")?.startsWith("text/event-stream")) {
      const parser = createParser({ onEvent: ({ data }) => accept(data) });
      for await (const text of chunks(response)) parser.feed(text);
    } else {
      const text = await bodyText(response);
      if (message.id === undefined && response.status === 202) return;
      accept(text);
      if (message.method && message.id !== undefined && !isObject(parseJson(text))) {
        this.end(`HTTP ${response.status} came without a JSON-RPC message`);
      }
    }
  }

  /** An HTTP error answers the request that it came for, whether or not its body has that id. */
  async #refused({ id, method }: Message, response: Response): Promise<void> {
    const body = parseJson(await bodyText(response));
    const status = `HTTP ${response.status} ${response.statusText}`.trim();
    const ownError = isObject(body) && body.jsonrpc && isObject(body.error) && body.error;
    if (response.status === 401) {
      this.end(`${status}. Set MCP_TOKEN, or pass --header, to a credential that it accepts`);
    } else if (response.status < 400) {
      this.end(`${status}. Check ${response.headers.get("location")} instead`);
    } else if (method === "initialize" && !ownError && [404, 405].includes(response.status)) {
      this.end(
        `${status}: this is no Streamable HTTP endpoint. Its path usually ends in /mcp; the older HTTP+SSE transport is not spoken`,
      );
    } else if (id !== undefined && method) {
      const error = ownError || { code: response.status, message: status };
      this.receive(JSON.stringify({ jsonrpc: "2.0", id, error }));
    }
  }

  #learn({ method }: Message, reply: unknown): void {
    if (!isObject(reply) || !isObject(reply.result)) return;
    const { protocolVersion, tools } = reply.result;
    if (method === "initialize" && typeof protocolVersion === "string") {
      this.#sessionHeaders["mcp-protocol-version"] = protocolVersion;
    }
    if (method === "tools/list" && Array.isArray(tools)) {
      for (const tool of tools) this.#tools.set(tool?.name, tool);
    }
  }

  /** Revision 2026-07-28 repeats parts of the body in headers. */
  #mirrored({ method, params = {} }: Message): Record<string, string | undefined> {
    const version = (params._meta as Fields)?.["io.modelcontextprotocol/protocolVersion"];
    const named = ["tools/call", "prompts/get", "resources/read"].includes(method ?? "");
    const schema = method === "tools/call" && this.#tools.get(params.name)?.inputSchema;
    return {
      "mcp-protocol-version": String(version ?? this.#modernVersion),
      "mcp-method": method,
      "mcp-name": named ? headerValue(params.name ?? params.uri) : undefined,
      ...Object.fromEntries(parameterHeaders(schema, params.arguments)),
    };
  }
}

function parameterHeaders(schema: unknown, value: unknown): [string, string][] {
  if (!isObject(schema) || value === undefined) return [];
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
  const plain = /^[ -~]*$/.test(text) && text === text.trim() && !/^=\?base64\?.*\?=$/.test(text);
  return plain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

async function* chunks(response: Response): AsyncGenerator<string> {
  let size = 0;
  for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    size += text.length;
    if (size > LARGEST_BODY) throw new Error("a response was larger than 64 MB");
    yield text;
  }
}

export async function bodyText(response: Response): Promise<string> {
  let body = "";
  for await (const text of chunks(response)) body += text;
  return body;
}
