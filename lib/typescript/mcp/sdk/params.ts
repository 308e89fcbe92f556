// What the SDK does not do for a request's params.
import type { JSONRPCRequest } from "@modelcontextprotocol/server";
import { invalidParams, type RpcError } from "../errors.ts";

const UNPAGED_LISTS = ["tools/list", "prompts/list", "resources/templates/list"];

/** Drops the nulls, and the blank cursor, that some clients send for what they leave out. */
export function tidyParams({ method, params = {} }: JSONRPCRequest): RpcError | undefined {
  for (const [name, value] of Object.entries(params)) {
    if (value === null || (name === "cursor" && value === "")) {
      delete params[name];
    }
  }
  if (params.cursor !== undefined && UNPAGED_LISTS.includes(method)) {
    return invalidParams("Unknown cursor");
  }
}
