// How much a statement may return, how long it may run, and how many run at once.
import { Refusal } from "./mcp/types.ts";

export type Size = { rows: number; bytes: number };

export const RESULT_SIZE: Size = { rows: 200, bytes: 38_000 };
export const STRUCTURE_SIZE: Size = { rows: 500, bytes: 28_000 };
export const SAMPLE_SIZE: Size = { rows: 3, bytes: 10_000 };
const MAX_RUNNING = 4;

const seconds = Number(process.env.MCP_QUERY_SECONDS || 10);
if (!Number.isInteger(seconds) || seconds < 1 || seconds > 3600) {
  throw new Refusal("MCP_QUERY_SECONDS must be a whole number from 1 to 3600.");
}
export const TIME_LIMIT_MS = seconds * 1000;

const waiting: (() => void)[] = [];
let underway = 0;

/** Runs `work` when its turn comes. Its signal aborts on cancellation and at the time limit. */
export async function limited<Result>(
  cancelled: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  if (++underway > MAX_RUNNING) await new Promise<void>((resolve) => waiting.push(resolve));
  const deadline = AbortSignal.timeout(TIME_LIMIT_MS);
  try {
    cancelled?.throwIfAborted();
    return await work(cancelled ? AbortSignal.any([cancelled, deadline]) : deadline);
  } catch (error) {
    if (!deadline.aborted) throw error;
    throw new Refusal(`The statement timed out after ${seconds} s and was stopped. Narrow it.`);
  } finally {
    underway--;
    waiting.shift()?.();
  }
}
