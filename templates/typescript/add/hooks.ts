// The server's rules. Each hook is optional, so delete those that you do not need.
import type { Call, Caller, Context, Item } from "./mcp/index.ts";

/**
 * What a caller may not use is neither listed nor run. To let only one caller write:
 *
 *     return item.annotations.readOnlyHint || caller.id === "lead";
 */
export function allow(_item: Item, _caller: Caller): boolean {
  return true;
}

/**
 * Runs around each tool call, once its arguments are checked. To turn a call down, throw a
 * `Refusal` before `proceed`.
 */
export async function around(_call: Call, proceed: () => Promise<unknown>): Promise<unknown> {
  return proceed();
}

/**
 * Headers for each request to an API. They replace the built-in ones of the same name:
 *
 *     return { "X-On-Behalf-Of": context.caller.id };
 */
export function credentials(_source: string, _context: Context): Record<string, string> {
  return {};
}
