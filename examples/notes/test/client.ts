// Starts the real server on scratch data and talks to it as a host would.
import { spawn } from "node:child_process";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { type Fields, StdioConnection } from "./conformance/connection.ts";
import { scratchData } from "./scratch.ts";

/** Unchecked, like all parsed JSON: a test's assertions are the check. */
type Json = ReturnType<typeof JSON.parse>;

export interface Client {
  /** Pass these to `startServer` for a second process, or a restart, on the same data. */
  env: Record<string, string>;
  /** Gives the result. A JSON-RPC error is thrown, with its `code` and `data`. */
  request<T = Json>(method: string, params?: object): Promise<T>;
  /** Gives a tool's structured content. A refusal is thrown, with its text as the message. */
  call<T = Json>(name: string, args?: object): Promise<T>;
  /** Gives the params of the next notification of this method that has not been taken yet. */
  notice<T = Json>(method: string): Promise<T>;
  /** Closes the server's input and waits for it to exit. */
  stop(): Promise<void>;
  kill(): Promise<void>;
}

const TIMEOUT = 30_000;
const entryPoint = fileURLToPath(new URL("../bin/server.js", import.meta.url));
const cleanups = new WeakMap<TestContext, (() => Promise<void>)[]>();

/** A server process with no handshake made. It never sees the user's own data. */
export function spawnServer(env: Record<string, string>): StdioConnection {
  const { MCP_DATABASE, MCP_ROOT, ...inherited } = process.env;
  const child = spawn(process.execPath, [entryPoint], { env: { ...inherited, ...env } });
  return new StdioConnection(child);
}

/** The server stops, and its scratch data is removed, when the test ends. */
export async function startServer(t: TestContext, env?: Record<string, string>): Promise<Client> {
  if (!env) {
    const scratch = await scratchData();
    cleanupsOf(t).push(() => scratch.remove());
    return startServer(t, scratch.env);
  }
  const server = spawnServer(env);
  const silence = (what: string) => new Error(`No ${what}: ${server.ended ?? "timed out"}`);
  let lastId = 0;

  const client: Client = {
    env,
    async request(method, params): Promise<Json> {
      const id = ++lastId;
      server.send({ id, method, params: params as Fields });
      const reply = await server.take((message) => message.id === id, TIMEOUT);
      if (!reply) throw silence(`reply to ${method}`);
      if (reply.error) throw Object.assign(new Error(reply.error.message), reply.error);
      return reply.result;
    },
    async call(name, args = {}) {
      const result = await client.request("tools/call", { name, arguments: args });
      if (result.isError) throw new Error(result.content.map(({ text }: Json) => text).join("\n"));
      return result.structuredContent;
    },
    async notice(method): Promise<Json> {
      const notice = await server.take((message) => message.method === method, TIMEOUT);
      if (!notice) throw silence(method);
      return notice.params ?? {};
    },
    async stop() {
      server.endInput();
      if (await server.until(() => server.ended, TIMEOUT)) return;
      await server.kill();
      throw new Error("The server was still running after its input ended.");
    },
    kill: () => server.kill(),
  };
  cleanupsOf(t).unshift(client.stop);

  await client.request("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "test", version: "1.0.0" },
  });
  server.send({ method: "notifications/initialized" });
  return client;
}

/** One list a test, so that every server has stopped before any data is removed. */
function cleanupsOf(t: TestContext): (() => Promise<void>)[] {
  const steps = cleanups.get(t) ?? [];
  if (!cleanups.has(t)) {
    cleanups.set(t, steps);
    t.after(async () => {
      const errors: unknown[] = [];
      for (const step of steps) await step().catch((error) => errors.push(error));
      if (errors.length > 0) throw errors[0];
    });
  }
  return steps;
}
