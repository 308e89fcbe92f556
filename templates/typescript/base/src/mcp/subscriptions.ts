// Change notices. A resource is watched only while a client is subscribed to it.

import { Refusal, type Server, type Stop } from "./index.ts";
import { locate, type Method } from "./methods.ts";
import { type Id, invalidParams, type Params, RpcError, SUBSCRIPTION_KEY } from "./protocol.ts";

export interface Filter {
  resourcesListChanged?: boolean;
  resourceSubscriptions?: string[];
}

type Notify = (notice: { method: string; params: Params }) => void;

export class Subscriptions {
  /** The modern era's open `subscriptions/listen` requests. */
  readonly listens = new Map<Id, Stop[]>();
  readonly #byUri = new Map<unknown, Stop>();
  readonly #server: Server;
  readonly #notify: Notify;
  #lists: Stop[] | undefined;

  constructor(server: Server, notify: Notify) {
    this.#server = server;
    this.#notify = notify;
  }

  listen(id: Id, { resourcesListChanged, resourceSubscriptions }: Filter): void {
    const tag = { _meta: { [SUBSCRIPTION_KEY]: id } };
    const stops = resourcesListChanged ? this.#watchLists(tag) : [];
    for (const uri of new Set(resourceSubscriptions)) {
      try {
        stops.push(this.#watch(uri, tag));
      } catch (error) {
        // A filter may name URIs that are not ours. They never change.
        if (!(error instanceof RpcError)) console.error(error);
      }
    }
    this.cancel(id);
    this.listens.set(id, stops);
  }

  cancel(id: Id): void {
    for (const stop of this.listens.get(id) ?? []) stop();
    this.listens.delete(id);
  }

  /** A legacy client hears of list changes without asking, from the end of its handshake. */
  initialized(): void {
    this.#lists ??= this.#watchLists({});
  }

  readonly legacyMethods: Record<string, Method> = {
    "resources/subscribe": ({ uri }) => {
      if (!this.#byUri.has(uri)) this.#byUri.set(uri, this.#watch(uri, {}));
      return {};
    },
    "resources/unsubscribe": ({ uri }) => {
      this.#byUri.get(uri)?.();
      this.#byUri.delete(uri);
      return {};
    },
  };

  #watch(uri: unknown, tag: Params): Stop {
    const [resource, variables] = locate(this.#server, uri);
    const notice = { method: "notifications/resources/updated", params: { uri, ...tag } };
    try {
      return resource.watch?.(variables, () => this.#notify(notice)) ?? (() => {});
    } catch (error) {
      throw error instanceof Refusal ? invalidParams(error.message, { uri }) : error;
    }
  }

  #watchLists(tag: Params): Stop[] {
    const notice = { method: "notifications/resources/list_changed", params: tag };
    return Object.values(this.#server.resources).flatMap(
      (resource) => resource.watchList?.(() => this.#notify(notice)) ?? [],
    );
  }
}
