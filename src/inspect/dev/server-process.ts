// One start of the project's server, and everything that it starts in turn.
import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Invocation } from "../../settings/project.ts";
import type { Fields } from "../client/json.ts";
import { hideSecrets } from "../client/secrets.ts";
import {
  type Id,
  INTERNAL_ERROR,
  lineOf,
  type Message,
  parseMessage,
  type Reply,
  readLines,
} from "./messages.ts";

export interface ServerOptions {
  env: NodeJS.ProcessEnv;
  /** Gets every message but the replies to `request`. */
  onMessage(server: ServerProcess, message: Message, line: string): void;
  /** Values that are hidden in its log. */
  secrets: string[];
  log(line: string): void;
}

const KEPT_LOG_LINES = 40;
const END_OF_INPUT_GRACE_MS = 5000;
const SIGTERM_GRACE_MS = 2000;
const LAST_OUTPUT_MS = 500;
const hasProcessGroups = process.platform !== "win32";

/**
 * Kills a process group once this process has gone, which covers SIGKILL too: our end of the pipe
 * closes, and `read` returns. Windows ends a Node process's children by itself.
 */
function guardGroup(group: number): ChildProcess {
  const script = 'read -r line; kill -s KILL -- "-$1"';
  return spawn("/bin/sh", ["-c", script, "guard", String(group)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
}

export class ServerProcess {
  /** Says how the process ended, once its last output has been read. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #options: ServerOptions;
  readonly #ownRequests = new Map<Id | undefined, (reply: Reply) => void>();
  readonly #recentLog: string[] = [];
  #requestCount = 0;
  #hasExited = false;

  constructor({ command, args }: Invocation, options: ServerOptions) {
    this.#options = options;
    this.#child = spawn(command, args, {
      env: options.env,
      detached: hasProcessGroups,
      windowsHide: true,
    });
    // A server that has gone is reported by `ended`.
    this.#child.stdin.on("error", () => {});
    readLines(this.#child.stdout, (line) => this.#receive(line.toString()));
    readLines(this.#child.stderr, (line) => this.#log(line.toString()));
    this.ended = this.#awaitEnd();
  }

  get recentLog(): string {
    return this.#recentLog.join("\n").trim();
  }

  write(line: string): void {
    this.#child.stdin.write(`${line}\n`);
  }

  /** Asks on our own behalf. The host never sees the reply. */
  request(method: string, params?: Fields): Promise<Reply> {
    const id = `create-mcp-server-dev-${++this.#requestCount}`;
    return new Promise((resolve) => {
      this.#ownRequests.set(id, resolve);
      this.write(lineOf({ id, method, params }));
      this.ended.then((message) => resolve({ error: { code: INTERNAL_ERROR, message } }));
    });
  }

  /** Lets a host that has stopped reading slow the server down, instead of filling our memory. */
  pauseUntilDrained(output: Writable): void {
    const { stdout } = this.#child;
    if (!output.writableNeedDrain || stdout.isPaused()) return;
    stdout.pause();
    output.once("drain", () => stdout.resume());
  }

  /** Ends its input, as a host would, so that it finishes its work and closes its store. */
  async stop(): Promise<void> {
    this.#child.stdin.end();
    await this.#endedWithin(END_OF_INPUT_GRACE_MS);
    await this.terminate();
  }

  async terminate(): Promise<void> {
    if (!this.#hasExited) this.#signal("SIGTERM");
    await this.#endedWithin(SIGTERM_GRACE_MS);
    await this.kill();
  }

  async kill(): Promise<void> {
    if (!this.#hasExited) this.#signal("SIGKILL");
    await this.ended;
  }

  async #endedWithin(milliseconds: number): Promise<void> {
    await Promise.race([this.ended, sleep(milliseconds, undefined, { ref: false })]);
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.#child;
    if (pid === undefined || !hasProcessGroups) {
      this.#child.kill(signal);
      return;
    }

    try {
      process.kill(-pid, signal);
    } catch {
      // The group is already empty.
    }
  }

  async #awaitEnd(): Promise<string> {
    const child = this.#child;
    const guard = hasProcessGroups && child.pid ? guardGroup(child.pid) : undefined;
    const closed = new Promise((resolve) => child.once("close", resolve));
    try {
      const [code, signal] = await once(child, "exit");
      this.#hasExited = true;
      // What the server leaves behind may hold its pipes open.
      this.#signal("SIGKILL");
      child.stdout.resume();
      await Promise.race([closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
      return `it exited with ${signal ?? `code ${code}`}`;
    } catch (error) {
      this.#hasExited = true;
      return `it could not be run (${(error as Error).message})`;
    } finally {
      guard?.kill();
    }
  }

  #receive(line: string): void {
    const message = parseMessage(line);
    if (!message) {
      // Stray output would corrupt the host's stream.
      this.#log(line);
      return;
    }

    const resolve = message.method ? undefined : this.#ownRequests.get(message.id);
    if (resolve) {
      this.#ownRequests.delete(message.id);
      resolve(message);
    } else {
      this.#options.onMessage(this, message, line);
    }
  }

  #log(line: string): void {
    const shown = hideSecrets(line.trimEnd(), this.#options.secrets);
    this.#recentLog.push(shown);
    if (this.#recentLog.length > KEPT_LOG_LINES) this.#recentLog.shift();
    this.#options.log(shown);
  }
}
