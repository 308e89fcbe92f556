// A raw JSON-RPC client for any launch, for tests that look at exactly what a server sends.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import path from "node:path";

export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
export const SUBSCRIPTION_KEY = "io.modelcontextprotocol/subscriptionId";
export const modernMeta = {
  [VERSION_KEY]: "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};
export const eras = ["legacy", "modern"];

const WAIT_MS = 90_000;

export class Wire {
  /** Every message so far, and the raw output. */
  messages = [];
  stdout = "";
  stderr = "";
  #events = new EventEmitter().setMaxListeners(0);
  #replies = new Map();
  #nextId = 1;
  #isOver = false;

  /** Starts the server as a host does: from the root folder, with next to no environment. */
  constructor(launch, { env = {}, era = "legacy" } = {}) {
    this.era = era;
    this.child = spawn(launch.command, launch.args, {
      cwd: path.parse(process.cwd()).root,
      env: { PATH: "", ...launch.env, ...env },
    });
    let rest = "";
    this.child.stdout.setEncoding("utf8").on("data", (text) => {
      this.stdout += text;
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      for (const message of lines.map((line) => JSON.parse(line))) {
        this.messages.push(message);
        if (!message.method) this.#replies.set(message.id, message);
      }
      this.#events.emit("change");
    });
    this.child.stderr.setEncoding("utf8").on("data", (text) => {
      this.stderr += text;
      this.#events.emit("change");
    });
    this.child.stdin.on("error", () => {});
    /** Resolves to the exit status. */
    this.exited = once(this.child, "close").then(([status]) => {
      this.#isOver = true;
      this.#events.emit("change");
      return status;
    });
  }

  /** Waits until `look` returns something, and fails if the server ends first. */
  async until(look) {
    const signal = AbortSignal.timeout(WAIT_MS);
    for (;;) {
      const found = look();
      if (found) return found;
      assert.ok(!this.#isOver, `The server ended. Its stderr:\n${this.stderr}`);
      await once(this.#events, "change", { signal }).catch(() =>
        assert.fail(`Waited in vain for ${look}\n${this.stderr}`),
      );
    }
  }

  write(bytes) {
    this.child.stdin.write(bytes);
  }

  notify(method, params) {
    this.write(`${JSON.stringify({ jsonrpc: "2.0", method, params })}\n`);
  }

  /** Sends a request without waiting, and returns its id. */
  send(method, params = {}, id = this.#nextId++) {
    const full =
      this.era === "modern" ? { ...params, _meta: { ...modernMeta, ...params._meta } } : params;
    this.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params: full })}\n`);
    return id;
  }

  /** The whole response to a request, result or error. */
  reply(id) {
    return this.until(() => this.#replies.get(id));
  }

  exchange(method, params) {
    return this.reply(this.send(method, params));
  }

  async result(method, params) {
    const { result, error } = await this.exchange(method, params);
    assert.equal(error, undefined, `${method}: ${JSON.stringify(error)}\n${this.stderr}`);
    return result;
  }

  async error(method, params) {
    const { result, error } = await this.exchange(method, params);
    assert.ok(error, `${method} should have failed: ${JSON.stringify(result)}`);
    return error;
  }

  /** A tool's structured result. */
  async call(name, args = {}) {
    const result = await this.result("tools/call", { name, arguments: args });
    assert.ok(!result.isError, `${name}: ${result.content[0]?.text}\n${this.stderr}`);
    return result.structuredContent;
  }

  /** The text of a call that must be refused. */
  async refusal(name, args = {}) {
    const result = await this.result("tools/call", { name, arguments: args });
    assert.equal(
      result.isError,
      true,
      `${name} should have refused: ${JSON.stringify(result).slice(0, 500)}`,
    );
    return result.content[0].text;
  }

  /** The first notification of a method, from the message at index `from` on. */
  notice(method, from = 0) {
    return this.until(() => this.messages.slice(from).find((message) => message.method === method));
  }

  /** Closes stdin, and resolves to the exit status. */
  end() {
    this.child.stdin.end();
    return this.exited;
  }

  kill() {
    this.child.kill("SIGKILL");
    return this.exited;
  }
}

/** Starts a server that is killed when the test ends, with no handshake. */
export function launchServer(t, launch, options) {
  const wire = new Wire(launch, options);
  t.after(() => wire.kill());
  return wire;
}

/** Starts a server and opens the era's conversation. `wire.opening` is the server's answer. */
export async function connect(t, launch, options) {
  const wire = launchServer(t, launch, options);
  if (wire.era === "modern") {
    wire.opening = await wire.result("server/discover");
  } else {
    const clientInfo = { name: "test", version: "1" };
    wire.opening = await wire.result("initialize", {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo,
    });
    wire.notify("notifications/initialized");
  }
  return wire;
}
