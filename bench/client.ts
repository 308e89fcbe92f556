// A client that does as little as it can, so that the server is what gets measured.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import type { Launch } from "../src/settings/project.ts";

export interface Call {
  name: string;
  arguments: object;
}

export class Client {
  readonly #child: ChildProcess;
  #onLines = (_lines: string[]): void => {};
  #onOutput = (_chunk: string): void => {};
  #nextId = 0;

  constructor({ command, args, env }: Launch) {
    this.#child = spawn(command, args, { env, stdio: ["pipe", "pipe", "ignore"] });
    let rest = "";
    this.#child.stdout?.setEncoding("utf8").on("data", (chunk: string) => {
      this.#onOutput(chunk);
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      this.#onLines(lines.filter((line) => !line.includes('"method":"notifications/')));
    });
  }

  /** Sends `count` requests, `inFlight` at a time. Any reply but a success stops the benchmark. */
  #exchange(
    method: string,
    params: (index: number) => object,
    count: number,
    inFlight: number,
  ): Promise<void> {
    let [sent, answered] = [0, 0];
    const fill = (): void => {
      let text = "";
      for (; sent < count && sent - answered < inFlight; sent++) {
        text += `${JSON.stringify({ jsonrpc: "2.0", id: this.#nextId++, method, params: params(sent) })}\n`;
      }
      if (text) this.#child.stdin?.write(text);
    };
    return new Promise((resolve, reject) => {
      const onExit = (): void =>
        reject(new Error(`${this.#child.spawnargs.join(" ")} ended early`));
      this.#child.once("exit", onExit);
      this.#onLines = (lines) => {
        const bad = lines.find(
          (line) => !line.includes('"result"') || line.includes('"isError":true'),
        );
        if (bad) reject(new Error(bad));
        answered += lines.length;
        if (answered < count) return fill();
        this.#child.off("exit", onExit);
        resolve();
      };
      fill();
    });
  }

  async open(): Promise<this> {
    const params = {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "bench", version: "1" },
    };
    await this.#exchange("initialize", () => params, 1, 1);
    this.#child.stdin?.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
    return this;
  }

  calls(call: (index: number) => Call, count = 1, inFlight = 1): Promise<void> {
    return this.#exchange("tools/call", call, count, inFlight);
  }

  sendWithoutWaiting(params: Call, count = 1): void {
    for (let sent = 0; sent < count; sent++) {
      const request = { jsonrpc: "2.0", id: this.#nextId++, method: "tools/call", params };
      this.#child.stdin?.write(`${JSON.stringify(request)}\n`);
    }
  }

  /** From then on, only `kill` ends the server. */
  stopReading(): void {
    this.#child.stdout?.pause();
  }

  async kill(): Promise<void> {
    this.#child.stdin?.destroy();
    this.#child.kill("SIGKILL");
    await once(this.#child, "exit");
  }

  /** Resolves when the server next sends this notification. */
  notice(method: string): Promise<void> {
    return new Promise((resolve) => {
      this.#onOutput = (chunk) => {
        if (chunk.includes(`"${method}"`)) resolve();
      };
    });
  }

  /** The reply as it was sent. */
  async replyTo(call: Call): Promise<string> {
    let reply = "";
    this.#onOutput = (chunk) => {
      reply += chunk;
    };
    await this.calls(() => call);
    this.#onOutput = () => {};
    return reply;
  }

  async toolListBytes(): Promise<number> {
    let bytes = 0;
    this.#onOutput = (chunk) => {
      bytes += Buffer.byteLength(chunk);
    };
    await this.#exchange("tools/list", () => ({}), 1, 1);
    return bytes;
  }

  residentMegabytes(): number {
    return Number(execFileSync("ps", ["-o", "rss=", "-p", String(this.#child.pid)])) / 1024;
  }

  async close(): Promise<void> {
    this.#child.stdin?.end();
    await once(this.#child, "exit");
  }
}

export async function withClient<Result>(
  launch: Launch,
  work: (client: Client) => Promise<Result>,
): Promise<Result> {
  const client = await new Client(launch).open();
  const result = await work(client);
  await client.close();
  return result;
}
