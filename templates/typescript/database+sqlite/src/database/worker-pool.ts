// Keeps a worker ready for the next statement, and stops one whose statement is no longer wanted.
import { EventEmitter, once } from "node:events";
import { withTimeLimit } from "./limits.ts";
import { startWorker, type Worker } from "./start-worker.ts";
import type { Reply, Request } from "./worker.ts";

type Ask = <Result>(request: Request) => Promise<Reply<Result>>;

const pool = new EventEmitter();
let spare: Worker | undefined;
let starting: Promise<void> | undefined;

function release(worker: Worker): void {
  spare?.stop();
  spare = worker;
  pool.emit("free");
}

async function addWorker(): Promise<void> {
  try {
    release(await startWorker());
  } finally {
    starting = undefined;
  }
}

/** A start is slow and most statements are quick, so this takes whichever worker is free first. */
async function takeWorker(signal?: AbortSignal): Promise<Worker> {
  while (!spare?.isAlive()) {
    starting ??= addWorker();
    await Promise.race([starting, once(pool, "free", { signal })]);
  }
  const worker = spare;
  spare = undefined;
  return worker;
}

/**
 * Lends `work` a worker, as a function that sends it a request and awaits the reply. The time
 * limit starts once the worker is ready, because a slow start is not the statement's fault.
 */
export async function withWorker<Result>(
  cancelled: AbortSignal | undefined,
  work: (ask: Ask) => Promise<Result>,
): Promise<Result> {
  const worker = await takeWorker(cancelled);

  return withTimeLimit(cancelled, async (signal) => {
    const ask: Ask = async (request) => {
      signal.throwIfAborted();
      worker.send(request);
      const [reply] = await once(worker.events, "message", { signal });
      return reply;
    };

    try {
      return await work(ask);
    } finally {
      if (signal.aborted) {
        worker.stop();
      } else {
        release(worker);
      }
    }
  });
}
