import { type ChildProcessWithoutNullStreams, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import spawn from "cross-spawn";
import type { Invocation } from "../settings/project.ts";
import { StdioConnection } from "./driver.ts";
import { answerServerRequest } from "./server-requests.ts";

export interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const signalExitCodes = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

/** A server that is stopped together with whatever it started, even if we are interrupted. */
export class LaunchedServer extends StdioConnection {
  readonly #listeners: [event: string, listener: () => void][];
  #killed = false;

  constructor({ command, args }: Invocation, { cwd, env }: Surroundings) {
    // A process group of its own lets one signal reach the server behind a launcher such as npx.
    const child = spawn(command, args, { cwd, env, detached: process.platform !== "win32" });
    super(child as ChildProcessWithoutNullStreams);
    child.prependListener("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "EACCES") this.end(`${command} is not executable (permission denied)`);
      if (error.code !== "ENOENT") return;
      const hint = existsSync(command) ? " (the interpreter on its #! line is missing)" : "";
      this.end(`command not found: ${command}${hint}`);
    });
    // What the server leaves behind may hold its pipes open, which would hide the exit.
    child.on("exit", () => this.#killTree());
    this.#listeners = [
      ["exit", () => this.#killTree()],
      ...Object.entries(signalExitCodes).map(([signal, code]): [string, () => void] => [
        signal,
        () => process.exit(code),
      ]),
    ];
    for (const [event, listener] of this.#listeners) process.on(event, listener);
  }

  /** Ends its input and gives it a moment to leave by itself. */
  async close(): Promise<void> {
    this.endInput();
    await this.until(() => this.ended, 500);
    this.#killTree();
    await this.until(() => this.ended, 2000);
    for (const stream of this.child.stdio) stream?.destroy();
    this.end("the server was stopped");
    for (const [event, listener] of this.#listeners) process.off(event, listener);
  }

  protected override receive(line: string): void {
    if (!answerServerRequest(this, line)) super.receive(line);
  }

  #killTree(): void {
    const { pid, exitCode } = this.child;
    if (pid === undefined || this.#killed) return;
    this.#killed = true;
    if (process.platform === "win32") {
      if (exitCode === null) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
      return;
    }
    try {
      process.kill(-pid, "SIGKILL");
    } catch {
      // The group is already empty.
    }
  }
}
