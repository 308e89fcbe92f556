// Finding a tool that is marked read-only, and writes.
import { setTimeout as sleep } from "node:timers/promises";
import type { Fields } from "../../client/json.ts";
import { callableTools, readsOnly, validCalls } from "../probes.ts";
import type { Session } from "../session.ts";
import type { Exchange } from "../types.ts";
import { CLOCK_TICK, lookAt, resourceViews, type View } from "./views.ts";

const MOST_TOOLS_AS_VIEWS = 2;

export async function watchReadOnlyTools(session: Session): Promise<Exchange[]> {
  const tools = callableTools(session).filter(readsOnly);
  const calls = tools
    .flatMap((tool) => validCalls(session, tool).slice(0, 1))
    .map(({ params }) => params);
  const exchanges = await findWriter(session, resourceViews(session), calls);

  // Data that no resource shows may still show in a tool that needs no arguments.
  const viewers = tools.filter((tool) => !tool.inputSchema.required?.length);
  for (const { name } of viewers.slice(0, MOST_TOOLS_AS_VIEWS)) {
    if (session.slowTools.has(name) || exchanges.some(({ problem }) => problem)) {
      continue;
    }
    const view = { method: "tools/call", params: { name, arguments: {} } };
    const others = calls.filter((params) => params.name !== name);
    exchanges.push(...(await findWriter(session, [view], others)));
  }
  return exchanges;
}

/** Makes each call, and blames the first after which a view has changed and then stays still. */
async function findWriter(session: Session, views: View[], calls: Fields[]): Promise<Exchange[]> {
  const shown = new Map<View, string>();
  for (const view of views) {
    const before = await lookAt(session, view);
    if (before) {
      shown.set(view, before);
    }
  }

  const exchanges: Exchange[] = [];
  for (const params of calls) {
    if (shown.size === 0 || session.slowTools.has(params.name)) {
      continue;
    }
    const { sent, reply, wantedInput } = await session.ask("tools/call", params);
    const changed = await findChangedView(session, shown);
    if (changed) {
      const subject = changed.params.uri ?? changed.params.name ?? changed.method;
      const problem = `${params.name} is marked read-only, but ${subject} changed when it was called`;
      return [{ sent, reply, problem }];
    }
    exchanges.push({ sent, reply, wantedInput });
  }
  return exchanges;
}

/** A view that keeps changing by itself is dropped from `shown`. */
async function findChangedView(
  session: Session,
  shown: Map<View, string>,
): Promise<View | undefined> {
  for (const [view, before] of shown) {
    const after = await lookAt(session, view);
    if (after === before) {
      continue;
    }
    shown.delete(view);
    await sleep(CLOCK_TICK);
    if ((await lookAt(session, view)) === after) {
      return view;
    }
  }
  return undefined;
}
