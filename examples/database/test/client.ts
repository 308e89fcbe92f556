// Starts the real server on scratch data and talks to it as a host would.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { sampleAnswer } from "./samples.ts";
import { scratchData } from "./scratch.ts";

/** Unchecked, like all parsed JSON: a test's assertions are the check. */
export type Json = ReturnType<typeof JSON.parse>;

type Variables = Record<string, string>;

/** A legacy client shakes hands once. A modern one says who it is in every request. */
export type Era = "legacy" | "modern";

export const entryPoint = fileURLToPath(new URL("../bin/server.js", import.meta.url));

const TIMEOUT_MS = 30_000;
const MAX_QUESTIONS = 32;
const CAPABILITIES = { elicitation: {} };
const MODERN_META = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": CAPABILITIES,
};

/**
 * Starts a server for one test. It stops, and its scratch data is removed, when the test ends.
 * `env` adds variables, such as a key that a tool needs, or another server's `env` to share its data.
 */
export async function startServer(
  t: TestContext,
  env: Variables = {},
  era: Era = "legacy",
): Promise<Client> {
  const scratch = await scratchData();
  cleanupsOf(t).push(() => scratch.remove());

  const client = new Client({ ...scratch.env, ...env }, era);
  cleanupsOf(t).unshift(() => client.stop());
  await client.open();
  return client;
}

/** A server process with no handshake made. */
export function spawnServer(env: Variables): ServerProcess {
  return new ServerProcess(spawn(process.execPath, [entryPoint], { env: testEnvironment(env) }));
}

/** A server under test never sees your own data or your .env file. */
export function testEnvironment(env: Variables): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("MCP_"));
  return { ...Object.fromEntries(inherited), MCP_NO_ENV_FILES: "1", ...env };
}

export class Client {
  /** Pass these to `startServer` for a second process, or a restart, on the same data. */
  readonly env: Variables;
  readonly server: ServerProcess;
  /** The server's answer to the handshake. */
  opening: Json;
  /** Plays the person: gives an answer's fields, or undefined to decline. At first it accepts. */
  onQuestion: (message: string, form: Json) => object | undefined = (_, form) => sampleAnswer(form);
  readonly #era: Era;
  #lastId = 0;

  constructor(env: Variables, era: Era) {
    this.env = env;
    this.server = spawnServer(env);
    this.#era = era;
  }

  async open(): Promise<void> {
    if (this.#era === "modern") {
      this.opening = await this.request("server/discover");
      return;
    }
    this.opening = await this.request("initialize", {
      protocolVersion: "2025-11-25",
      capabilities: CAPABILITIES,
      clientInfo: { name: "test", version: "1.0.0" },
    });
    this.server.send({ method: "notifications/initialized" });
  }

  // These are arrow functions, so that a test may destructure its client.

  /** Gives the result. A JSON-RPC error is thrown, with its `code` and `data`. */
  request = async <T = Json>(method: string, params: object = {}): Promise<T> => {
    let result = await this.#exchange(method, params);

    // A modern server returns its questions, and the client repeats the request with the answers.
    for (let round = 1; result.resultType === "input_required"; round += 1) {
      if (round > MAX_QUESTIONS) {
        throw new Error(`${method} still had questions after ${MAX_QUESTIONS} answers.`);
      }
      const { inputRequests, requestState } = result;
      const inputResponses: Record<string, object> = {};
      for (const [key, question] of Object.entries(inputRequests ?? {})) {
        inputResponses[key] = this.#answer(question);
      }
      result = await this.#exchange(method, { ...params, inputResponses, requestState });
    }
    return result;
  };

  /** Gives a tool's structured result, or else its text. A refusal is thrown, with its text. */
  call = async <T = Json>(name: string, args: object = {}): Promise<T> => {
    const result = await this.request("tools/call", { name, arguments: args });
    if (result.isError) {
      throw new Error(result.content.map((block: Json) => block.text).join("\n"));
    }
    return result.structuredContent ?? result.content[0]?.text;
  };

  /** Gives the params of the next notification of this method that has not been taken yet. */
  notice = async <T = Json>(method: string): Promise<T> => {
    const notice = await this.#expect(method, (message) => message.method === method);
    return notice.params ?? {};
  };

  /** Closes the server's input and waits for it to exit. */
  stop = async (): Promise<void> => {
    this.server.endInput();
    if (!(await this.server.until(() => this.server.ended))) {
      await this.server.kill();
      throw new Error("The server was still running after its input ended.");
    }
  };

  kill = (): Promise<void> => this.server.kill();

  async #exchange(method: string, params: object): Promise<Json> {
    this.#lastId += 1;
    const id = this.#lastId;
    const envelope = this.#era === "modern" ? { _meta: MODERN_META } : {};
    this.server.send({ id, method, params: { ...envelope, ...params } });

    // A legacy server sends its questions as requests, before its reply.
    const isReplyOrQuestion = (message: Json): boolean =>
      message.method ? message.method === "elicitation/create" : message.id === id;
    let message = await this.#expect(`reply to ${method}`, isReplyOrQuestion);
    while (message.method) {
      this.server.send({ id: message.id, result: this.#answer(message) });
      message = await this.#expect(`reply to ${method}`, isReplyOrQuestion);
    }

    if (message.error) {
      throw Object.assign(new Error(message.error.message), message.error);
    }
    return message.result;
  }

  #answer({ params }: Json): object {
    const content = this.onQuestion(params.message, params.requestedSchema);
    return content ? { action: "accept", content } : { action: "decline" };
  }

  async #expect(what: string, isWanted: (message: Json) => boolean): Promise<Json> {
    const message = await this.server.take(isWanted);
    if (!message) {
      const stray = this.server.noise ? `. Its stdout had: ${this.server.noise}` : "";
      throw new Error(`No ${what}: ${this.server.ended ?? "timed out"}${stray}`);
    }
    return message;
  }
}

/** What the server says waits here until it is taken. */
export class ServerProcess {
  readonly child: ChildProcessWithoutNullStreams;
  readonly inbox: Json[] = [];
  /** The end of the server's stderr. */
  log = "";
  /** The first line on stdout that was not a JSON-RPC message. */
  noise: string | undefined;
  /** How the server exited, once it has. */
  ended: string | undefined;
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(child: ChildProcessWithoutNullStreams) {
    this.child = child;

    // Not readline, which also ends a line at U+2028, and JSON may hold that.
    let partialLine = "";
    child.stdout.setEncoding("utf8").on("data", (text) => {
      const lines = (partialLine + text).split("\n");
      partialLine = lines.pop() ?? "";
      for (const line of lines) {
        this.#receive(line);
      }
    });
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.log = (this.log + text).slice(-8000);
      this.#events.emit("change");
    });
    // Writing to a server that has gone is an error, but "close" tells more.
    child.stdin.on("error", () => {});
    child.on("close", (code, signal) => {
      this.noise ??= partialLine || undefined;
      const log = this.log.trim() && `. Its stderr:\n${this.log.trim()}`;
      this.ended = `the server exited with ${signal ?? `code ${code}`}${log}`;
      this.#events.emit("change");
    });
  }

  send(message: object): void {
    this.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  write(data: string | Buffer): void {
    this.child.stdin.write(data);
  }

  endInput(): void {
    this.child.stdin.end();
  }

  async kill(): Promise<void> {
    this.child.kill("SIGKILL");
    await this.until(() => this.ended);
  }

  /** The first message that is wanted, or undefined once the time is up or the server has gone. */
  take(isWanted: (message: Json) => boolean, timeoutMs = TIMEOUT_MS): Promise<Json> {
    return this.until(() => {
      const index = this.inbox.findIndex(isWanted);
      return index === -1 ? undefined : this.inbox.splice(index, 1)[0];
    }, timeoutMs);
  }

  /** Tries `find` whenever something happens, until it gives a value or the server has gone. */
  until<T>(find: () => T | undefined, timeoutMs = TIMEOUT_MS): Promise<T | undefined> {
    return new Promise((resolve) => {
      const finish = (found?: T): void => {
        clearTimeout(timer);
        this.#events.off("change", look);
        resolve(found);
      };
      const look = (): void => {
        const found = find();
        if (found !== undefined || this.ended) {
          finish(found);
        }
      };
      const timer = setTimeout(finish, timeoutMs);
      this.#events.on("change", look);
      look();
    });
  }

  #receive(line: string): void {
    const message = parseJson(line);
    if (message?.jsonrpc === "2.0") {
      this.inbox.push(message);
    } else {
      this.noise ??= line;
    }
    this.#events.emit("change");
  }
}

function parseJson(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const cleanups = new WeakMap<TestContext, (() => Promise<unknown>)[]>();

/** One list for each test, so that every server has stopped before any data is removed. */
function cleanupsOf(t: TestContext): (() => Promise<unknown>)[] {
  const known = cleanups.get(t);
  if (known) {
    return known;
  }

  const steps: (() => Promise<unknown>)[] = [];
  cleanups.set(t, steps);
  t.after(async () => {
    const errors: unknown[] = [];
    for (const step of steps) {
      await step().catch((error) => errors.push(error));
    }
    if (errors.length > 0) {
      throw errors[0];
    }
  });
  return steps;
}
