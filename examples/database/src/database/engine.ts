// Runs statements on SQLite. It blocks its thread, so the work is done by worker.ts.
import { existsSync } from "node:fs";
import { Refusal } from "../mcp/index.ts";
import { RESULT_SIZE, readQueue, type Size } from "./limits.ts";
import { dataPath } from "./paths.ts";
import type { Rows, Statement } from "./rows.ts";
import { createSample } from "./sample.ts";
import type { Reply } from "./worker.ts";
import { withWorker } from "./worker-pool.ts";

createSample();
requireDatabase();

function requireDatabase(): void {
  if (!existsSync(dataPath)) {
    throw new Refusal(`${dataPath} does not exist. Set MCP_DATABASE to the path of a SQLite file.`);
  }
}

function resultOf<Result>(reply: Reply<Result>): Result {
  if ("refusal" in reply) {
    throw new Refusal(reply.refusal);
  }
  return reply.result;
}

/** Runs one statement on a read-only connection. */
export function readRows(
  statement: Statement,
  cancelled?: AbortSignal,
  size: Size = RESULT_SIZE,
): Promise<Rows> {
  return readQueue.run(cancelled, () => {
    requireDatabase();
    return withWorker(cancelled, async (ask) => {
      return resultOf(await ask<Rows>({ kind: "read", statement, size }));
    });
  });
}
