// Changes the database, and after a failure says whether the change may have been made.
import { Refusal } from "../mcp/index.ts";
import { runChange } from "./engine.ts";
import { changeQueue, RESULT_SIZE, type Size } from "./limits.ts";
import type { Rows, Statement } from "./rows.ts";

export type Change = {
  changes: number;
  returning?: Rows;
};

/** The output schema of a tool that returns a `Change`. */
export const changeSchema = {
  type: "object",
  properties: {
    changes: { type: "integer", description: "How many rows it changed" },
    returning: { type: "object", description: "The result of a RETURNING clause" },
  },
  required: ["changes"],
} as const;

/** Runs one statement in a transaction of its own. */
export async function changeRows(
  statement: Statement,
  cancelled?: AbortSignal,
  size: Size = RESULT_SIZE,
): Promise<Change> {
  const attempt = { mayHaveCommitted: false };
  try {
    const { changes, rows } = await changeQueue.run(cancelled, () =>
      runChange(statement, size, attempt, cancelled),
    );
    return rows.columns.length > 0 ? { changes, returning: rows } : { changes };
  } catch (error) {
    if (!(error instanceof Refusal)) {
      throw error;
    }
    const outcome = attempt.mayHaveCommitted
      ? "The change may have been made. Check before you repeat it."
      : "Nothing was changed.";
    throw new Refusal(`${error.message}\n${outcome}`);
  }
}
