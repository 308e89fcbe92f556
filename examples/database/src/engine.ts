// Runs statements in child processes. SQLite blocks its thread, and only a kill can stop it.
import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { limited, type Size } from "./limits.ts";
import { Refusal } from "./mcp/types.ts";
import { dataPath } from "./paths.ts";
import type { Rows } from "./rows.ts";
import { createSample } from "./sample.ts";
import type { Statement } from "./statement.ts";
import type { Job } from "./worker.ts";

const WORKER = new URL(`worker${path.extname(import.meta.url)}`, import.meta.url);
const DIED = "The statement's process ended, perhaps for lack of memory.";

const workers = new EventEmitter();
let spare: ChildProcess | undefined;
let starting: Promise<void> | undefined;

function requireDatabase(): void {
  if (existsSync(dataPath)) return;
  throw new Refusal(`${dataPath} does not exist. Set MCP_DATABASE to the path of a SQLite file.`);
}

async function startWorker(): Promise<void> {
  const worker = fork(WORKER, {
    execArgv: ["--disable-warning=ExperimentalWarning", "--expose-gc"],
    serialization: "advanced",
    stdio: ["pipe", "ignore", "inherit", "ipc"],
  });
  worker.on("exit", () => worker.emit("message", { refusal: DIED }));
  const [greeting] = await once(worker, "message");
  if (greeting !== "ready") throw new Error("The SQLite worker did not start");
  release(worker);
}

function release(worker: ChildProcess): void {
  spare?.kill("SIGKILL");
  spare = worker;
  workers.emit("free");
}

/** A start is slow and most statements are quick, so take whichever worker is free first. */
async function takeWorker(signal: AbortSignal): Promise<ChildProcess> {
  while (!spare?.connected) {
    starting ??= startWorker().finally(() => {
      starting = undefined;
    });
    await Promise.race([starting, once(workers, "free", { signal })]);
  }
  const worker = spare;
  spare = undefined;
  return worker;
}

function run<Result>(job: Job, cancelled?: AbortSignal): Promise<Result> {
  return limited(cancelled, async (signal) => {
    requireDatabase();
    const worker = await takeWorker(signal);
    worker.send(job);
    const [{ result, refusal }] = await once(worker, "message", { signal }).catch((error) => {
      worker.kill("SIGKILL");
      throw error;
    });
    release(worker);
    if (refusal) throw new Refusal(refusal);
    return result;
  });
}

export function read(statement: Statement, size: Size, signal?: AbortSignal) {
  return run<Rows>({ ...statement, size }, signal);
}

createSample();
requireDatabase();
