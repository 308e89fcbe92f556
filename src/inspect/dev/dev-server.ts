// Keeps a server running that matches the files on disk, or else the last one that started.
import { once } from "node:events";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { loadProject } from "../../project/load.ts";
import type { Project } from "../../settings/project.ts";
import { Failure } from "../../system/errors.ts";
import type { Reply } from "./messages.ts";
import { build, forgetBytecode, startOf } from "./prepare.ts";
import { Relay } from "./relay.ts";
import { ServerProcess } from "./server-process.ts";

export interface DevOptions {
  project: Project;
  python: string | undefined;
  /** Takes the lines that are meant for the host. */
  output: Writable;
  log(line: string): void;
}

const START_TIMEOUT_MS = 30_000;
/** A server that ends sooner than this is not started again unasked, which could go on for ever. */
const STEADY_AFTER_MS = 5000;

/** The server's own output has been logged as it came, so only the host needs it repeated. */
class StartFailure extends Failure {
  readonly serverLog: string;

  constructor(reason: string, serverLog: string) {
    super(reason);
    this.serverLog = serverLog;
  }
}

function describeFiles([first, ...others]: string[]): string {
  return others.length > 0 ? `${first} and ${others.length} more` : String(first);
}

export class DevServer {
  readonly relay: Relay;
  /** The secrets of every server so far. */
  readonly secrets = new Set<string>();
  readonly #options: DevOptions;
  readonly #running = new Set<ServerProcess>();
  /** The files that have been saved since the server in use was started. */
  readonly #saved = new Set<string>();
  readonly #closing = new AbortController();
  #attempt = new AbortController();
  #attempts: Promise<void> = Promise.resolve();

  constructor(options: DevOptions) {
    const { project, output } = options;
    this.#options = options;
    this.relay = new Relay({ name: project.name, output, startServer: () => this.reload() });
  }

  /** Abandons a start that is under way, and begins another. */
  reload(saved: string[] = []): void {
    if (this.#closing.signal.aborted) return;
    for (const file of saved) this.#saved.add(file);
    this.#attempt.abort();
    this.#attempt = new AbortController();
    this.relay.holdIfIdle();

    const { signal } = this.#attempt;
    this.#attempts = this.#attempts.then(() => this.#tryToSwap(signal));
  }

  /** Resolves once no start is under way. */
  async settled(): Promise<void> {
    let awaited: Promise<void>;
    do {
      awaited = this.#attempts;
      await awaited;
    } while (awaited !== this.#attempts);
  }

  /** For the end of input: whatever the host has sent is still answered. */
  async finish(): Promise<void> {
    if (this.relay.hasHeldMessages && this.relay.session.isOpen) await this.settled();
    // These first, since writes may be waiting for them.
    await Promise.all(this.relay.olderServers.map((server) => server.stop()));
    await this.#close((server) => server.stop());
  }

  terminate(): Promise<void> {
    return this.#close((server) => server.terminate());
  }

  async #close(end: (server: ServerProcess) => Promise<void>): Promise<void> {
    this.#closing.abort();
    this.#attempt.abort();
    await Promise.all([...[...this.#running].map(end), this.#attempts]);
    this.relay.toHost(...this.relay.session.closeListens());
  }

  #say(text: string): void {
    this.#options.log(`[dev] ${text}`);
  }

  async #tryToSwap(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const saved = [...this.#saved];
    try {
      const server = await this.#spawn(saved, signal);
      this.relay.swapIn(server, await this.#greet(server, signal));
      this.#saved.clear();
      this.#say(saved.length > 0 ? `Reloaded: ${describeFiles(saved)}` : "Started.");
    } catch (error) {
      if (!signal.aborted) this.#reportFailure(error as Error);
    }
  }

  #reportFailure(error: Error): void {
    const summary = `The server does not start: ${error.message}`;
    const next = this.relay.isServing
      ? "The last good one keeps answering."
      : "Waiting for a save.";
    this.#say(summary);
    this.#say(next);
    const serverLog = error instanceof StartFailure ? error.serverLog : "";
    this.relay.startFailed(`${summary}\n${serverLog}`.trim());
  }

  async #spawn(saved: string[], signal: AbortSignal): Promise<ServerProcess> {
    const { project, python, log } = this.#options;
    forgetBytecode(project.dir, saved);
    // Only the end cuts a build short: two compilers must not write at once.
    const typeErrors = await build(project.dir, saved, this.#closing.signal);
    signal.throwIfAborted();
    if (typeErrors) this.#say(`Warning: ${typeErrors}`);

    const start = startOf(loadProject(project.dir), python);
    for (const secret of start.secrets) this.secrets.add(secret);
    const server = new ServerProcess(start, {
      ...start,
      log,
      onMessage: (from, message, line) => this.relay.fromServer(from, message, line),
    });
    const startedAt = performance.now();
    this.#running.add(server);
    server.ended.then((how) => this.#ended(server, how, performance.now() - startedAt));
    return server;
  }

  /** Kills a server that does not answer the handshake, or that a later save has overtaken. */
  async #greet(server: ServerProcess, signal: AbortSignal): Promise<Reply> {
    const { session } = this.relay;
    const handshake = session.opened.then(() =>
      Promise.race([
        session.greet(server),
        sleep(START_TIMEOUT_MS, `it gave no answer in ${START_TIMEOUT_MS / 1000} s`, {
          ref: false,
        }),
      ]),
    );
    const overtaken = once(signal, "abort").then(() => "it was overtaken");
    const outcome = await Promise.race([handshake, server.ended, overtaken]);
    if (typeof outcome !== "string" && outcome.result && !signal.aborted) return outcome;

    await server.kill();
    const reason = typeof outcome === "string" ? outcome : outcome.error?.message;
    throw new StartFailure(`${reason}.`, server.recentLog);
  }

  #ended(server: ServerProcess, how: string, uptime: number): void {
    this.#running.delete(server);
    const summary = `The server has stopped: ${how}.`;
    const account = `${summary}\n${server.recentLog}`.trim();
    const wasInUse = this.relay.serverEnded(server, account);
    if (!wasInUse || this.#closing.signal.aborted) return;

    if (uptime >= STEADY_AFTER_MS) {
      this.#say(`${summary} Starting it again.`);
      this.reload();
    } else {
      this.#say(`${summary} The next request or save starts it again.`);
    }
  }
}
