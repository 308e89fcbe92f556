// The dispatch loop. Each request says which era it speaks, so one connection serves both.

import type { Context, Server } from "./index.ts";
import { callTool, capabilitiesOf, find, type Method, methodsOf } from "./methods.ts";
import {
  type Id,
  INTERNAL_ERROR,
  invalidParams,
  METHOD_NOT_FOUND,
  type Message,
  MODERN_VERSION,
  type Params,
  RpcError,
  SUBSCRIPTION_KEY,
  VERSION_KEY,
} from "./protocol.ts";
import { check, isObject, type Schema } from "./schema.ts";
import { connect, send } from "./stdio.ts";
import { type Filter, Subscriptions } from "./subscriptions.ts";

const LEGACY_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const CACHEABLE = /^server\/discover$|\/list$|^resources\/read$/;
const NO_CACHING = { ttlMs: 0, cacheScope: "private" };
const FILTER: Schema = {
  type: "object",
  properties: {
    resourcesListChanged: { type: "boolean" },
    resourceSubscriptions: { type: "array", items: { type: "string" } },
  },
};

/** A request in flight. */
class Call implements Context {
  readonly #controller = new AbortController();
  readonly #progressToken: unknown;
  isOver = false;

  constructor(progressToken: unknown) {
    this.#progressToken = progressToken;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  progress = (progress: number, total?: number, message?: string): void => {
    if (this.#progressToken === undefined || this.isOver) return;
    const params = { progressToken: this.#progressToken, progress, total, message };
    send({ method: "notifications/progress", params });
  };

  cancel(): void {
    this.isOver = true;
    this.#controller.abort();
  }
}

export function serve(server: Server): void {
  const { info, instructions } = server;
  const capabilities = capabilitiesOf(server);
  const subscriptions = new Subscriptions(server, send);
  const calls = new Map<Id, Call>();
  const signature = { "io.modelcontextprotocol/serverInfo": info };

  const common: Record<string, Method> = {
    ...methodsOf(server),
    "tools/list": () => ({
      tools: Object.entries(server.tools).map(([name, { run, ...entry }]) => ({ name, ...entry })),
    }),
    "tools/call": ({ name, arguments: args = {} }, context) => {
      if (!isObject(args)) throw invalidParams("arguments must be an object");
      return callTool(find(server.tools, "tool", name), args, context);
    },
  };
  const legacy: Record<string, Method> = {
    ...common,
    ...(capabilities.resources?.subscribe && subscriptions.legacyMethods),
    initialize: ({ protocolVersion: asked }) => {
      const protocolVersion =
        LEGACY_VERSIONS.find((known) => known === asked) ?? LEGACY_VERSIONS[0];
      return { protocolVersion, capabilities, serverInfo: info, instructions };
    },
    ping: () => ({}),
  };
  const modern: Record<string, Method> = {
    ...common,
    "server/discover": () => ({ supportedVersions: [MODERN_VERSION], capabilities, instructions }),
  };

  /** Acknowledges the part of the filter that we honour. The result follows only at shutdown. */
  function listen(id: Id, params: Params): void {
    const problems: string[] = [];
    const asked = check(FILTER, params.notifications, problems, "notifications") as Filter;
    if (problems.length > 0) throw invalidParams(problems.join("; "), { problems });
    const { resourcesListChanged, resourceSubscriptions } = asked;
    const { listChanged, subscribe } = capabilities.resources ?? {};
    const notifications = {
      ...(listChanged && resourcesListChanged && { resourcesListChanged }),
      ...(subscribe && resourceSubscriptions?.length && { resourceSubscriptions }),
    };
    subscriptions.listen(id, notifications);
    const acknowledgement = { notifications, _meta: { [SUBSCRIPTION_KEY]: id } };
    send({ method: "notifications/subscriptions/acknowledged", params: acknowledgement });
  }

  async function answer(id: Id, { method, params = {} }: Message): Promise<void> {
    const isModern = params._meta?.[VERSION_KEY] !== undefined;
    const methods = isModern ? modern : legacy;
    const call = new Call(params._meta?.progressToken);
    calls.set(id, call);
    try {
      if (isModern && method === "subscriptions/listen") return listen(id, params);
      const run = Object.hasOwn(methods, method) && methods[method];
      if (!run) throw new RpcError(METHOD_NOT_FOUND, `Method not found: ${method}`);
      const result = await run(params, call);
      const caching = isModern && CACHEABLE.test(method) && NO_CACHING;
      const envelope = isModern && { resultType: "complete", _meta: signature, ...caching };
      if (!call.isOver) send({ id, result: { ...result, ...envelope } });
    } catch (cause) {
      if (!(cause instanceof RpcError)) console.error(cause);
      const error =
        cause instanceof RpcError ? cause : new RpcError(INTERNAL_ERROR, "Internal error");
      if (!call.isOver) send({ id, error });
    } finally {
      call.isOver = true;
      calls.delete(id);
    }
  }

  function receive(message: Message): void {
    if (message.id !== undefined) answer(message.id, message);
    else if (message.method === "notifications/initialized") subscriptions.initialized();
    else if (message.method === "notifications/cancelled") {
      const id = message.params?.requestId as Id;
      calls.get(id)?.cancel();
      subscriptions.cancel(id);
    }
  }

  connect(receive, () => {
    for (const call of calls.values()) call.cancel();
    for (const id of subscriptions.listens.keys()) {
      subscriptions.cancel(id);
      const _meta = { ...signature, [SUBSCRIPTION_KEY]: id };
      send({ id, result: { resultType: "complete", _meta } });
    }
  });
}
