// Runs worker.ts in a thread, which is ended if a document takes too long or too much memory.
import { once } from "node:events";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import type { DocumentText } from "../document-text.ts";
import type { Job } from "./worker.ts";

const SCRIPT = new URL(`worker${extname(import.meta.url)}`, import.meta.url);
const TIME_LIMIT_SECONDS = 20;
const MEMORY_LIMIT_MIB = 512;
const POLL_MS = 20;
const IDLE_MS = 10_000;

const TOO_SLOW = { problem: `reading it takes more than ${TIME_LIMIT_SECONDS} s` };
const TOO_LARGE = { problem: `reading it takes more than ${MEMORY_LIMIT_MIB} MiB of memory` };

/** The limit of memory is the whole process's, so all roots take turns with one thread. */
let lastJob: Promise<unknown> = Promise.resolve();
let idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;

/** A library that does not load is the server's fault, and must not pass for a broken document. */
async function takeWorker(): Promise<Worker> {
  const taken = idle;
  idle = undefined;
  if (taken) {
    clearTimeout(taken.timer);
    taken.worker.ref();
    return taken.worker;
  }

  const resourceLimits = { maxOldGenerationSizeMb: MEMORY_LIMIT_MIB };
  // What a library prints must not reach the client.
  const worker = new Worker(SCRIPT, { resourceLimits, stdout: true });
  await once(worker, "message");
  return worker.on("error", () => {});
}

function keepWorker(worker: Worker): void {
  worker.unref();
  const timer = setTimeout(() => {
    idle = undefined;
    worker.terminate();
  }, IDLE_MS);
  idle = { worker, timer: timer.unref() };
}

async function run(job: Job, cancelled?: AbortSignal): Promise<DocumentText> {
  cancelled?.throwIfAborted();
  const worker = await takeWorker();
  const limit = new AbortController();
  const deadline = performance.now() + TIME_LIMIT_SECONDS * 1000;
  // The thread's own limit does not count buffers, which is where an archive unpacks.
  const maxBytes = process.memoryUsage.rss() + MEMORY_LIMIT_MIB * 1024 * 1024;
  const watchdog = setInterval(() => {
    if (cancelled?.aborted || performance.now() > deadline) {
      limit.abort(TOO_SLOW);
    } else if (process.memoryUsage.rss() > maxBytes) {
      limit.abort(TOO_LARGE);
    }
  }, POLL_MS);

  try {
    worker.postMessage(job);
    const [found] = await once(worker, "message", { signal: limit.signal });
    keepWorker(worker);
    return found;
  } catch (error) {
    await worker.terminate();
    cancelled?.throwIfAborted();
    const ranOut = (error as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY";
    return limit.signal.reason ?? (ranOut ? TOO_LARGE : { problem: "it is broken or encrypted" });
  } finally {
    clearInterval(watchdog);
  }
}

export function extract(job: Job, signal?: AbortSignal): Promise<DocumentText> {
  const found = lastJob.then(() => run(job, signal));
  lastJob = found.catch(() => {});
  return found;
}
