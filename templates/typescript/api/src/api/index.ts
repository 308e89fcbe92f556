// Calls the API. A tool of your own needs only `callApi` and an `Endpoint`.
import { type Context, Reply } from "../mcp/index.ts";
import { hideSecrets } from "./credentials.ts";
import type { Arguments, Endpoint } from "./endpoint.ts";
import { nextArguments } from "./paging.ts";
import { buildRequest } from "./request.ts";
import { type Result, refusalOf, replyOf } from "./result.ts";
import { send } from "./send.ts";

export type { Arguments, Endpoint } from "./endpoint.ts";
export { type Result, resultSchema } from "./result.ts";

/** The schema of the argument `reply_fields`. */
export const replyFields = {
  type: "array",
  description: 'Keep only these fields of the reply, or of each item, such as ["id", "user.name"].',
  items: { type: "string" },
} as const;

/** Sends one request. A status of 400 or more is thrown as a refusal, with the API's message. */
export async function callApi(
  endpoint: Endpoint,
  args: Arguments,
  context: Context,
): Promise<Reply<Result>> {
  const request = buildRequest(endpoint, args);
  const response = await send(request, endpoint.anonymous ?? false, context.signal);
  if (response.status >= 400) {
    throw refusalOf(response);
  }

  const reply = replyOf(response, Array.isArray(args.reply_fields) ? args.reply_fields : []);
  const next = nextArguments(endpoint, args, hideSecrets(String(response.headers.link ?? "")));
  return next ? new Reply({ ...reply.data, next }, reply.content) : reply;
}
