// Runs SQL through the project's own store library, in a process of the project's language. So its
// .env, driver, migrations and locks apply, and the generator needs no database driver.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { openProject } from "../../inspect/call/project.ts";
import { hideSecrets } from "../../inspect/client/secrets.ts";
import { projectEnvironment } from "../../inspect/client/target.ts";
import { languages } from "../../project/languages/index.ts";
import { loadProject } from "../../project/load.ts";
import { renderTemplate } from "../../project/render/render.ts";
import { Cancelled, Failure } from "../../system/errors.ts";
import type { RecordProject } from "./project.ts";

export type Row = unknown[];
type Request = { text: string; values: unknown[] } | { transaction: "begin" | "commit" };

function argumentsOf({ dir, settings }: RecordProject): string[] {
  const source = languages[settings.language].sourceFolder(settings);
  if (settings.language === "python") {
    return ["-P", "-c", renderTemplate("python/transfer/bridge.py", {}, ""), source];
  }

  const isCompiled = settings.node === "20";
  if (isCompiled && !existsSync(path.join(dir, "dist", "src", "store"))) {
    throw new Failure(`The project is not built yet. Run \`npm install\` in ${dir}.`);
  }
  const script = renderTemplate("typescript/transfer/bridge.js", {}, "");
  const modules = isCompiled ? ["dist/src", "js"] : [source, "ts"];
  return ["--no-warnings", "--input-type=module", "--eval", script, ...modules];
}

export class Bridge {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #replies: AsyncIterator<string>;
  readonly #ended: Promise<unknown>;
  readonly #secrets: string[];
  readonly #signal: AbortSignal;
  #errors = "";
  #isCommitting = false;

  /** Opens the store, which brings its tables in line with the spec as a server's start does. */
  static async open(project: RecordProject, signal: AbortSignal): Promise<Bridge> {
    const missingTool = languages[project.settings.language].missingTool(project.settings);
    if (missingTool) throw new Failure(missingTool);

    return openProject(project.dir, async () => {
      const bridge = new Bridge(project, signal);
      await bridge.#nextReply();
      return bridge;
    });
  }

  private constructor(records: RecordProject, signal: AbortSignal) {
    const project = loadProject(records.dir);
    const { env, secrets } = projectEnvironment(project);
    const child = spawn(project.launch.command, argumentsOf(records), { cwd: project.dir, env });
    this.#child = child;
    this.#secrets = secrets;
    this.#signal = signal;
    this.#replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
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

  /** Each column of the result needs a name of its own. */
  sql(text: string, values: unknown[] = []): Promise<Row[]> {
    return this.#send({ text, values });
  }

  async begin(): Promise<void> {
    await this.#send({ transaction: "begin" });
  }

  async commit(): Promise<void> {
    if (this.#signal.aborted) throw new Cancelled();
    this.#isCommitting = true;
    await this.#send({ transaction: "commit" });
  }

  /** Rolls back whatever was not committed. */
  async close(): Promise<void> {
    this.#child.stdin.end();
    await this.#ended;
  }

  #send(request: Request): Promise<Row[]> {
    this.#child.stdin.write(`${JSON.stringify(request)}\n`);
    return this.#nextReply();
  }

  async #nextReply(): Promise<Row[]> {
    const { done, value } = await this.#replies.next();
    const isCancelled = (): boolean => this.#signal.aborted && !this.#isCommitting;
    if (!done && !isCancelled()) return JSON.parse(value);

    await this.close();
    if (isCancelled()) throw new Cancelled();
    const outcome = this.#isCommitting
      ? "The records may have been stored."
      : "Nothing was written.";
    const cause = hideSecrets(this.#errors.trim(), this.#secrets);
    throw new Failure(cause || `The process that holds the store was ended. ${outcome}`);
  }
}
