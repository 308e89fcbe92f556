// Talks to the project's own store, in a process of the project's language. So its .env, driver,
// migrations and locks apply, and the generator knows nothing of how records are stored.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import {
  linesOf,
  type Replies,
  type Request,
  VERSION,
} from "../../../lib/typescript/store/transfer/messages.ts";
import { openProject } from "../../inspect/call/project.ts";
import { hideSecrets } from "../../inspect/client/secrets.ts";
import { projectEnvironment } from "../../inspect/client/target.ts";
import { languages } from "../../project/languages/index.ts";
import { loadProject } from "../../project/load.ts";
import { Cancelled, Failure } from "../../system/errors.ts";
import { needsUpdate, type RecordProject, transferArguments } from "./project.ts";

export class StoreProcess {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #replies: AsyncGenerator<string>;
  readonly #ended: Promise<unknown>;
  readonly #secrets: string[];
  readonly #signal: AbortSignal;
  #errors = "";
  #isCommitting = false;

  /** The store itself is not opened before the first request. */
  static async start(
    project: RecordProject,
    signal: AbortSignal,
    env: NodeJS.ProcessEnv = {},
  ): Promise<StoreProcess> {
    const missingTool = languages[project.settings.language].missingTool(project.settings);
    if (missingTool) throw new Failure(missingTool);

    return openProject(project.dir, async () => {
      const store = new StoreProcess(project, signal, env);
      const { version } = await store.#nextReply<{ version: number }>();
      if (version === VERSION) return store;
      await store.close();
      throw needsUpdate();
    });
  }

  private constructor(records: RecordProject, signal: AbortSignal, moreEnv: NodeJS.ProcessEnv) {
    const project = loadProject(records.dir);
    const { env, secrets } = projectEnvironment(project);
    const child = spawn(project.launch.command, transferArguments(records), {
      cwd: project.dir,
      env: { ...env, ...moreEnv },
    });
    this.#child = child;
    this.#secrets = secrets;
    this.#signal = signal;
    this.#replies = linesOf(child.stdout.setEncoding("utf8"));
    this.#ended = new Promise((resolve) => child.on("close", resolve));

    // If the process has ended, its own message says why.
    child.stdin.on("error", () => {});
    child.on("error", (error) => {
      this.#errors += error.message;
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#errors += text;
    });
    signal.addEventListener("abort", () => {
      if (!this.#isCommitting) child.kill();
    });
  }

  /** Requests are answered in the order sent, so one need not wait for another. */
  ask<Sent extends Request>(request: Sent): Promise<Replies[Sent["do"]]> {
    if (this.#signal.aborted) throw new Cancelled();
    this.#isCommitting = request.do === "commit" || request.do === "restore";
    this.#child.stdin.write(`${JSON.stringify(request)}\n`);
    const reply = this.#nextReply<Replies[Sent["do"]]>();
    // It may fail before the caller is ready to wait for it.
    reply.catch(() => {});
    return reply;
  }

  /** Rolls back whatever was not committed. */
  async close(): Promise<void> {
    this.#child.stdin.end();
    while (!(await this.#replies.next()).done);
    await this.#ended;
  }

  async #nextReply<Reply>(): Promise<Reply> {
    const { done, value } = await this.#replies.next();
    if (!done) return JSON.parse(value);

    await this.#ended;
    if (this.#signal.aborted && !this.#isCommitting) throw new Cancelled();
    const outcome = this.#isCommitting
      ? "The records may have been stored."
      : "Nothing was written.";
    const cause = hideSecrets(this.#errors.trim(), this.#secrets);
    throw new Failure(cause || `The process that holds the store was ended. ${outcome}`);
  }
}
