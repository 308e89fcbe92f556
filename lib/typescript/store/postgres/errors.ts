// What a caller is told when PostgreSQL fails.
import { Refusal } from "../../mcp/index.ts";

/** A project has one store, so its URL is always in this variable. */
export const VARIABLE = "MCP_DATABASE";
export const LOCK_WAIT_SECONDS = 10;

const LOCK_TIMED_OUT = "55P03";

/** `cause` is an error or a phrase. */
export function cannotUseDatabase(
  cause: unknown,
  outcome = "",
  lockWaitSeconds = LOCK_WAIT_SECONDS,
): Refusal {
  const { message, code } = cause as Partial<NodeJS.ErrnoException>;
  const isLocked = code === LOCK_TIMED_OUT;
  const reason = isLocked ? `it was locked for ${lockWaitSeconds} seconds` : message || code;
  const text = `Cannot use the database in ${VARIABLE}: ${reason ?? cause}. ${outcome}`;
  return new Refusal(text.trim(), { cause });
}
