// One call, from its arguments to its result.
import { type Context, Reply } from "../mcp/index.ts";
import { hideSecrets } from "./credentials.ts";
import type { Arguments, Endpoint } from "./endpoint.ts";
import { nextArguments } from "./paging.ts";
import { buildRequest } from "./request.ts";
import { refusalOf, replyOf } from "./result.ts";
import type { Result } from "./schemas.ts";
import { send } from "./send.ts";

export async function call(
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
