// Calls the API. A tool of your own needs only `callApi` and an `Endpoint`.
import type { Context, Reply } from "../mcp/index.ts";
import type { Arguments, Endpoint } from "./endpoint.ts";
import type { Result } from "./schemas.ts";

export type { Arguments, Endpoint } from "./endpoint.ts";
export { type Result, replyFields, resultSchema } from "./schemas.ts";

/** Sends one request. A status of 400 or more is thrown as a refusal, with the API's message. */
export async function callApi(
  endpoint: Endpoint,
  args: Arguments,
  context: Context,
): Promise<Reply<Result>> {
  // Node's HTTP and TLS modules are slow to load, and a server should start quickly.
  const { call } = await import("./call.ts");
  return call(endpoint, args, context);
}
