import { type ChildProcessWithoutNullStreams, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import spawn from "cross-spawn";
import type { Invocation } from "../../settings/project.ts";
import { Connection } from "./connection.ts";

export interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const LONGEST_LINE = 64 * 1024 * 1024;
const signalExitCodes = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

/** A server that is stopped together with whatever it started, even if we are interrupted. */
export class StdioConnection extends Connection {
  readonly child: ChildProcessWithoutNullStreams;
  readonly #processListeners = new Map<string, () => void>();
  #partialLine = "";
  #wasKilled = false;

  constructor({ command, args }: Invocation, { cwd, env }: Surroundings) {
    super();
    // A process group of its own lets one signal reach the server behind a launcher such as npx.
    const child = spawn(command, args, { cwd, env, detached: process.platform !== "win32" });
    this.child = child as ChildProcessWithoutNullStreams;

    this.child.stdout.setEncoding("utf8").on("data", (text: string) => this.#splitLines(text));
    this.child.stderr.setEncoding("utf8").on("data", (text: string) => this.receiveLog(text));
    this.child.stdin.on("error", () => {}); // A server that is gone is reported by "close".
    child.on("error", (error) => this.end(whyNotStarted(command, error)));
    // What the server leaves behind may hold its pipes open, which would hide the exit.
    child.on("exit", () => this.#signalTree("SIGKILL"));
    child.on("close", (code, signal) => {
      if (this.#partialLine) {
        this.noise ??= `${this.#partialLine} (with no newline after it)`;
      }
      this.end(`the server exited with ${signal ?? `code ${code}`}${this.logText()}`);
    });

    this.#processListeners.set("exit", () => this.#signalTree("SIGKILL"));
    for (const [signal, code] of Object.entries(signalExitCodes)) {
      this.#processListeners.set(signal, () => process.exit(code));
    }
    for (const [event, listener] of this.#processListeners) {
      process.on(event, listener);
    }
  }

  write(data: string | Buffer): void {
    this.child.stdin.write(data);
  }

  endInput(): void {
    this.child.stdin.end();
  }

  /** Ends its input, then asks it to stop, then kills it, with a moment to leave after each. */
  async close(): Promise<void> {
    this.endInput();
    await this.until(() => this.ended, 500);
    this.#signalTree("SIGTERM");
    await this.until(() => this.ended, 2000);
    this.#signalTree("SIGKILL");
    await this.until(() => this.ended, 2000);

    for (const stream of this.child.stdio) {
      stream?.destroy();
    }
    this.end("the server was stopped");
    for (const [event, listener] of this.#processListeners) {
      process.off(event, listener);
    }
  }

  #splitLines(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? "";
    for (const line of lines) {
      this.receive(line);
    }

    if (this.#partialLine.length > LONGEST_LINE) {
      this.#partialLine = "";
      this.child.stdout.destroy();
      this.abandon("a message was larger than 64 MB, which is the most that is read");
    }
  }

  #signalTree(signal: "SIGTERM" | "SIGKILL"): void {
    const { pid, exitCode } = this.child;
    if (pid === undefined || this.#wasKilled) {
      return;
    }
    this.#wasKilled = signal === "SIGKILL";

    if (process.platform !== "win32") {
      try {
        process.kill(-pid, signal);
      } catch {
        // The group is already empty.
      }
    } else if (signal === "SIGKILL" && exitCode === null) {
      spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    }
  }
}

function whyNotStarted(command: string, error: NodeJS.ErrnoException): string {
  if (error.code === "EACCES") {
    return `${command} is not executable (permission denied)`;
  }
  if (error.code === "ENOENT") {
    const hint = existsSync(command) ? " (the interpreter on its #! line is missing)" : "";
    return `command not found: ${command}${hint}`;
  }
  return `the server could not be started: ${error.message}`;
}
