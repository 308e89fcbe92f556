// Tells which of a server's lists a swap has changed.

import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../system/json.ts";
import type { Reply } from "./messages.ts";
import type { ServerProcess } from "./server-process.ts";
import type { ListKind, Session } from "./session.ts";

export const LIST_METHODS: Record<ListKind, string[]> = {
  tools: ["tools/list"],
  prompts: ["prompts/list"],
  resources: ["resources/list", "resources/templates/list"],
};
export const LIST_KINDS = Object.keys(LIST_METHODS) as ListKind[];

/** The first page of each list. A server that cannot say has none. */
export type Lists = Record<ListKind, Promise<Reply[]>>;

export function readLists(server: ServerProcess, session: Session): Lists {
  const read = (kind: ListKind): Promise<Reply[]> =>
    Promise.all(LIST_METHODS[kind].map((method) => session.ask(server, method)));
  return { tools: read("tools"), prompts: read("prompts"), resources: read("resources") };
}

export function readOnlyToolsIn([reply]: Reply[]): Set<unknown> {
  const tools = Array.isArray(reply?.result?.tools) ? reply.result.tools.filter(isObject) : [];
  const reading = tools.filter(
    ({ annotations }) => isObject(annotations) && annotations.readOnlyHint,
  );
  return new Set(reading.map(({ name }) => name));
}

/** What lies beyond the first page is not read, and so counts as changed. */
export function differ(before: Reply[], after: Reply[]): boolean {
  const results = (replies: Reply[]): unknown[] => replies.map(({ result }) => result);
  return (
    after.some(({ result }) => result?.nextCursor) ||
    !isDeepStrictEqual(results(before), results(after))
  );
}
