import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { EventEmitter } from "node:events";

export type Fields = Record<string, unknown>;

export interface Message {
  id?: unknown;
  method?: string;
  params?: Fields;
  result?: Fields;
  error?: { code: number; message: string; data?: unknown };
}

const LONGEST_LINE = 64 * 1024 * 1024;

/** A client's end of the wire. What the server says waits here until it is taken. */
export abstract class Connection {
  readonly inbox: Message[] = [];
  /** The first thing the server said that was not a JSON-RPC message. */
  noise: string | undefined;
  /** Why nothing more will arrive. */
  ended: string | undefined;
  /** The end of the server's log. */
  protected stderr = "";
  readonly #events = new EventEmitter().setMaxListeners(0);

  abstract write(data: string | Buffer): void;
  abstract endInput(): void;

  send(message: Message): void {
    this.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** The first message that is wanted, or undefined once the time is up or the server is gone. */
  take(wanted: (message: Message) => boolean, timeout: number): Promise<Message | undefined> {
    return this.until(() => {
      const index = this.inbox.findIndex(wanted);
      return index < 0 ? undefined : this.inbox.splice(index, 1)[0];
    }, timeout);
  }

  /** Tries `find` whenever something happens, until it gives a value. */
  until<T>(find: () => T | undefined, timeout: number): Promise<T | undefined> {
    return new Promise((resolve) => {
      const finish = (found?: T) => {
        clearTimeout(timer);
        this.#events.off("change", look);
        resolve(found);
      };
      const look = () => {
        const found = find();
        if (found !== undefined || this.ended) finish(found);
      };
      const timer = setTimeout(finish, timeout);
      this.#events.on("change", look);
      look();
    });
  }

  /** The server's own account, to follow a sentence about what went wrong. */
  logText(): string {
    return this.stderr.trim() && `. Its stderr:\n${this.stderr.trim()}`;
  }

  protected receive(line: string): void {
    const message = parseJson(line);
    if (isObject(message) && message.jsonrpc === "2.0") this.inbox.push(message);
    else this.noise ??= line;
    this.#events.emit("change");
  }

  protected end(reason: string): void {
    this.ended ??= reason;
    this.#events.emit("change");
  }
}

export class StdioConnection extends Connection {
  readonly child: ChildProcessWithoutNullStreams;

  constructor(child: ChildProcessWithoutNullStreams) {
    super();
    this.child = child;
    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      if (partial.length > LONGEST_LINE) child.stdout.destroy();
      for (const line of lines) this.receive(line);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-4000);
    });
    child.stdin.on("error", () => {}); // A server that is gone is reported by "close".
    child.on("error", (error) => this.end(`the server could not be started: ${error.message}`));
    child.on("close", (code, signal) => {
      if (partial) this.noise ??= `${partial} (with no newline after it)`;
      this.end(`the server exited with ${signal ?? `code ${code}`}${this.logText()}`);
    });
  }

  write(data: string | Buffer): void {
    this.child.stdin.write(data);
  }

  endInput(): void {
    this.child.stdin.end();
  }

  async kill(): Promise<void> {
    this.child.kill("SIGKILL");
    await this.until(() => this.ended, 5000);
  }
}

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A value as JSON, short enough for a message. */
export function show(value: unknown, length = 120): string {
  const text = JSON.stringify(value) ?? "missing";
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
