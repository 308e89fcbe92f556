// Answers requests on stdio. Each says which era it speaks, so one connection serves both.
import { checkArguments } from "./arguments.ts";
import { capabilitiesOf, toRpcError } from "./handlers.ts";
import type { Context, Server } from "./index.ts";
import { type Methods, methodsOf } from "./methods.ts";
import {
  type Id,
  invalidParams,
  METHOD_NOT_FOUND,
  type Message,
  MODERN_VERSION,
  type Params,
  RpcError,
  SUBSCRIPTION_KEY,
  shorten,
  VERSION_KEY,
} from "./protocol.ts";
import type { Schema } from "./schema.ts";
import { connect, type Receiver, send } from "./stdio.ts";
import { type Filter, Subscriptions } from "./subscriptions.ts";

const LEGACY_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const SERVER_INFO_KEY = "io.modelcontextprotocol/serverInfo";

const CACHEABLE_METHOD = /^server\/discover$|\/list$|^resources\/read$/;
const NO_CACHING = { ttlMs: 0, cacheScope: "private" };

const FILTER_SCHEMA: Schema = {
  type: "object",
  properties: {
    resourcesListChanged: { type: "boolean" },
    resourceSubscriptions: { type: "array", items: { type: "string" } },
  },
};

export function serve(server: Server): void {
  connect(new Connection(server));
}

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
    if (this.#progressToken !== undefined && !this.isOver) {
      const params = { progressToken: this.#progressToken, progress, total, message };
      send({ method: "notifications/progress", params });
    }
  };

  cancel(): void {
    this.isOver = true;
    this.#controller.abort();
  }
}

class Connection implements Receiver {
  readonly #server: Server;
  readonly #subscriptions: Subscriptions;
  readonly #legacyMethods: Methods;
  readonly #modernMethods: Methods;
  readonly #calls = new Map<Id, Call>();

  constructor(server: Server) {
    this.#server = server;
    this.#subscriptions = new Subscriptions(server, send);
    this.#legacyMethods = legacyMethodsOf(server, this.#subscriptions);
    this.#modernMethods = modernMethodsOf(server);
  }

  receive(message: Message): void {
    if (message.id !== undefined) {
      this.#answer(message.id, message);
    } else if (message.method === "notifications/initialized") {
      this.#subscriptions.startLegacyListNotices();
    } else if (message.method === "notifications/cancelled") {
      const id = message.params.requestId as Id;
      this.#calls.get(id)?.cancel();
      this.#subscriptions.endListen(id);
    }
  }

  close(): void {
    for (const call of this.#calls.values()) {
      call.cancel();
    }
    for (const id of this.#subscriptions.listenIds) {
      this.#subscriptions.endListen(id);
      const _meta = { [SERVER_INFO_KEY]: this.#server.info, [SUBSCRIPTION_KEY]: id };
      send({ id, result: { resultType: "complete", _meta } });
    }
  }

  async #answer(id: Id, message: Message): Promise<void> {
    const call = new Call(message.params._meta?.progressToken);
    this.#calls.set(id, call);
    try {
      if (isModern(message) && message.method === "subscriptions/listen") {
        this.#listen(id, message.params);
        return;
      }
      const result = await this.#run(message, call);
      if (!call.isOver) {
        send({ id, result });
      }
    } catch (error) {
      if (!call.isOver) {
        send({ id, error: toRpcError(error) });
      }
    } finally {
      call.isOver = true;
      this.#calls.delete(id);
    }
  }

  async #run(message: Message, context: Context): Promise<object> {
    const { method, params } = message;
    const methods = isModern(message) ? this.#modernMethods : this.#legacyMethods;
    const run = Object.hasOwn(methods, method) ? methods[method] : undefined;
    if (!run) {
      throw new RpcError(METHOD_NOT_FOUND, `Method not found: ${shorten(method)}`);
    }

    const result = await run(params, context);
    if (!isModern(message)) {
      return result;
    }
    return {
      ...result,
      resultType: "complete",
      _meta: { [SERVER_INFO_KEY]: this.#server.info },
      ...(CACHEABLE_METHOD.test(method) && NO_CACHING),
    };
  }

  /** Acknowledges the part of the filter that the server honours. The result comes at shutdown. */
  #listen(id: Id, params: Params): void {
    const { value, problems } = checkArguments(
      FILTER_SCHEMA,
      params.notifications,
      "notifications",
    );
    if (problems.length > 0) {
      throw invalidParams(problems.join("; "), { problems });
    }

    const asked = value as Filter;
    const { resources } = capabilitiesOf(this.#server);
    const honoured: Filter = {};
    if (resources?.listChanged && asked.resourcesListChanged) {
      honoured.resourcesListChanged = true;
    }
    if (resources?.subscribe && asked.resourceSubscriptions?.length) {
      honoured.resourceSubscriptions = asked.resourceSubscriptions;
    }

    this.#subscriptions.listen(id, honoured);
    send({
      method: "notifications/subscriptions/acknowledged",
      params: { notifications: honoured, _meta: { [SUBSCRIPTION_KEY]: id } },
    });
  }
}

function isModern({ params }: Message): boolean {
  return params._meta?.[VERSION_KEY] !== undefined;
}

function modernMethodsOf(server: Server): Methods {
  return {
    ...methodsOf(server),
    "server/discover": () => ({
      supportedVersions: [MODERN_VERSION],
      capabilities: capabilitiesOf(server),
      instructions: server.instructions,
    }),
  };
}

function legacyMethodsOf(server: Server, subscriptions: Subscriptions): Methods {
  const capabilities = capabilitiesOf(server);
  const methods: Methods = {
    ...methodsOf(server),
    initialize: ({ protocolVersion: asked }) => ({
      protocolVersion: LEGACY_VERSIONS.find((known) => known === asked) ?? LEGACY_VERSIONS[0],
      capabilities,
      serverInfo: server.info,
      instructions: server.instructions,
    }),
    ping: () => ({}),
  };

  if (capabilities.resources?.subscribe) {
    methods["resources/subscribe"] = ({ uri }) => {
      subscriptions.subscribe(uri);
      return {};
    };
    methods["resources/unsubscribe"] = ({ uri }) => {
      subscriptions.unsubscribe(uri);
      return {};
    };
  }
  return methods;
}
