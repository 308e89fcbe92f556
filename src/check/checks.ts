// The judgments that cases.json cannot state as data. It names them in "check" and "script".
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type Fields, parseJson, show } from "../client/json.ts";
import type { Message } from "../client/protocol.ts";
import { StdioConnection } from "../client/stdio.ts";
import { callableTools, readsOnly, someResources, validCalls } from "./probes.ts";
import { violation } from "./schema.ts";
import type { Session } from "./session.ts";
import type { Exchange } from "./types.ts";

const LISTEN_ID = "listen";
const EXIT_TIMEOUT = 5000;
/** Long enough for data that merely shows the time to change again, and so be let off. */
const CLOCK_TICK = 1100;

function texts({ reply }: Exchange): string[] {
  return ((reply?.result?.content ?? []) as { text?: string }[]).map(({ text = "" }) => text);
}

/** Each gives what is wrong with one exchange, if anything. */
export const checks: Record<string, (seen: Exchange, session: Session) => string | undefined> = {
  "fits the output schema"(seen, { options: { validate = violation } }) {
    const result = seen.reply?.result;
    if (!result || !seen.tool?.outputSchema) return undefined;
    // The official SDKs catch such a result themselves, and send this refusal in its place.
    if (result.isError) return texts(seen).find((text) => text.includes("Output validation error"));
    if (result.structuredContent === undefined) return "structuredContent is missing";
    return validate(seen.tool.outputSchema, result.structuredContent);
  },

  "repeats it as text"(seen) {
    const structured = seen.reply?.result?.structuredContent;
    // FastMCP wraps a result that is no object, and shows it bare in the text.
    const isWrapped = "x-fastmcp-wrap-result" in (seen.tool?.outputSchema ?? {});
    if (structured === undefined || isWrapped) return undefined;
    const repeated = texts(seen).some((text) => isDeepStrictEqual(parseJson(text), structured));
    return repeated ? undefined : "no text block holds structuredContent as JSON";
  },

  "names the field"(seen) {
    const named = texts(seen).some((text) => text.includes(seen.field ?? ""));
    return named ? undefined : `the refusal does not mention ${seen.field}`;
  },
};

/** A request whose answer shows some of the server's data. */
type View = [method: string, params: Fields];

async function look(session: Session, [method, params]: View): Promise<string> {
  const result = (await session.ask(method, params)).reply?.result;
  const uris = (result?.resources as Fields[] | undefined)?.map(({ uri }) => uri);
  return JSON.stringify(uris ?? result?.contents ?? result?.content) ?? "";
}

/** Makes each call, and blames the first after which a view has changed and then stays still. */
async function findWriter(session: Session, views: View[], calls: Fields[]): Promise<Exchange[]> {
  const seen = new Map<View, string>();
  for (const view of views) seen.set(view, await look(session, view));
  const exchanges: Exchange[] = [];
  for (const params of calls) {
    if (seen.size === 0 || session.slow.has(params.name)) continue;
    const { sent, reply } = await session.ask("tools/call", params);
    for (const [view, before] of seen) {
      const after = await look(session, view);
      if (after === before) continue;
      seen.delete(view);
      await sleep(CLOCK_TICK);
      if ((await look(session, view)) !== after) continue;
      const changed = view[1].uri ?? view[1].name ?? view[0];
      const problem = `${params.name} is marked read-only, but ${changed} changed when it was called`;
      return [{ sent, reply, problem }];
    }
    exchanges.push({ sent, reply });
  }
  return exchanges;
}

function resourceViews(session: Session): View[] {
  if (!session.declares("resources")) return [];
  const reads = someResources(session).map(({ params }): View => ["resources/read", params]);
  return [["resources/list", {}], ...reads];
}

/** If any view has changed, one notice is enough: a server need not watch every resource. */
async function awaitNotice(session: Session, kind: string, views: View[]): Promise<Exchange[]> {
  const { connection, options, watched } = session;
  const method = `notifications/resources/${kind}`;
  const isNotice = (message: Message) =>
    message.method === method && views.some((view) => view[1].uri === message.params?.uri);
  for (const view of views) {
    const now = await look(session, view);
    if (!now || now === watched.get(JSON.stringify(view))) continue;
    let reply = await connection.take(isNotice, CLOCK_TICK);
    if (!reply && now !== (await look(session, view))) continue;
    reply ??= await connection.take(isNotice, options.timeout);
    const problem = `${view[1].uri ?? "the list of resources"} changed, but no ${method} came`;
    return [{ reply, problem: reply ? undefined : problem }];
  }
  return [];
}

function subscriptionOf({ params }: Message): unknown {
  return (params?._meta as Fields | undefined)?.["io.modelcontextprotocol/subscriptionId"];
}

/** Each holds a conversation of its own. An exchange that it gives may carry a problem. */
export const scripts: Record<string, (session: Session) => Promise<Exchange[]>> = {
  async "watch read-only tools"(session) {
    const tools = callableTools(session).filter(readsOnly);
    const calls = tools
      .flatMap((tool) => validCalls(session, tool).slice(0, 1))
      .map(({ params }) => params);
    const exchanges = await findWriter(session, resourceViews(session), calls);
    // Data that no resource shows may still show in a tool that needs no arguments.
    for (const { name } of tools.filter((tool) => !tool.inputSchema.required?.length).slice(0, 2)) {
      if (session.slow.has(name) || exchanges.some(({ problem }) => problem)) continue;
      const view: View = ["tools/call", { name, arguments: {} }];
      const others = calls.filter((params) => params.name !== name);
      exchanges.push(...(await findWriter(session, [view], others)));
    }
    return exchanges;
  },

  async listen(session) {
    const sent = session.request(
      "subscriptions/listen",
      {
        notifications: {
          resourcesListChanged: true,
          resourceSubscriptions: someResources(session).map(({ params }) => params.uri),
        },
      },
      LISTEN_ID,
    );
    session.unawaited.add(LISTEN_ID);
    session.connection.send(sent);
    const reply = await session.connection.take(
      (message) => message.id === LISTEN_ID || subscriptionOf(message) === LISTEN_ID,
      session.options.timeout,
    );
    return [{ sent, reply, problem: reply ? undefined : "it was never acknowledged" }];
  },

  async "remember resources"(session) {
    for (const view of resourceViews(session)) {
      session.watched.set(JSON.stringify(view), await look(session, view));
    }
    return [];
  },

  async "await change notices"(session) {
    const [list, ...reads] = resourceViews(session);
    const exchanges: Exchange[] = [];
    if (list && session.declares("resources.listChanged")) {
      exchanges.push(...(await awaitNotice(session, "list_changed", [list])));
    }
    if (session.declares("resources.subscribe")) {
      exchanges.push(...(await awaitNotice(session, "updated", reads)));
    }
    return exchanges;
  },

  async "await exit"({ connection, options }) {
    const timeout = Math.min(options.timeout, EXIT_TIMEOUT);
    connection.endInput();
    const ended = await connection.until(() => connection.ended, timeout);
    const problem = `the server was still running ${timeout / 1000} s after its input ended`;
    return [{ problem: ended ? undefined : problem }];
  },

  async "read exit code"({ connection }) {
    if (!(connection instanceof StdioConnection && connection.ended)) return [];
    const { exitCode } = connection.child;
    return [{ problem: exitCode === 0 ? undefined : `the exit code is ${show(exitCode)}` }];
  },
};
