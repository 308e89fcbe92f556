// What a host has set up on its connection, which every new server must be told again.

import { version } from "../../../package.json";
import { isObject } from "../../system/json.ts";
import type { Fields } from "../client/json.ts";
import { LEGACY_REVISION, modernMeta } from "../client/protocol.ts";
import {
  type Id,
  isModern,
  lineOf,
  type Message,
  type Reply,
  type Request,
  SUBSCRIPTION_KEY,
} from "./messages.ts";
import type { ServerProcess } from "./server-process.ts";

export type ListKind = "tools" | "prompts" | "resources";

/** An open `subscriptions/listen` request. */
interface Listen {
  request: Request;
  isAcknowledged: boolean;
}

const CLIENT_INFO = { name: "create-mcp-server-dev", version };
const DEFAULT_HANDSHAKE = {
  protocolVersion: LEGACY_REVISION,
  capabilities: {},
  clientInfo: CLIENT_INFO,
};
const FILTER_KEYS = [
  "toolsListChanged",
  "promptsListChanged",
  "resourcesListChanged",
  "resourceSubscriptions",
];

function filterOf({ request }: Listen): Fields {
  const filter = request.params?.notifications;
  const asked = Object.entries(isObject(filter) ? filter : {});
  return Object.fromEntries(asked.filter(([key, value]) => FILTER_KEYS.includes(key) && value));
}

function onStream(id: Id, method: string, params: Fields = {}): Message {
  return { method, params: { ...params, _meta: { [SUBSCRIPTION_KEY]: id } } };
}

export class Session {
  /** Settles with the host's first request, which tells the era. */
  readonly opened: Promise<void>;
  readonly listens = new Map<unknown, Listen>();
  readonly subscribedUris = new Set<unknown>();
  /** The first request, or the latest `initialize`. */
  #opening: Request | undefined;
  #markOpened = (): void => {};

  constructor() {
    this.opened = new Promise((resolve) => {
      this.#markOpened = resolve;
    });
  }

  get isOpen(): boolean {
    return this.#opening !== undefined;
  }

  get #isModern(): boolean {
    return this.#opening !== undefined && isModern(this.#opening);
  }

  open(request: Request): void {
    this.#opening = request;
    this.#markOpened();
  }

  /** A request of our own, in the host's era: an SDK's server stays in the era that it meets first. */
  ask(server: ServerProcess, method: string): Promise<Reply> {
    return server.request(method, this.#isModern ? { _meta: modernMeta(CLIENT_INFO, {}) } : {});
  }

  /** Opens a new server as the host opened the connection. */
  async greet(server: ServerProcess): Promise<Reply> {
    if (this.#isModern) return this.ask(server, "server/discover");

    const params = this.#opening?.method === "initialize" ? this.#opening.params : {};
    const reply = await server.request("initialize", { ...DEFAULT_HANDSHAKE, ...params });
    server.write(lineOf({ method: "notifications/initialized" }));
    return reply;
  }

  record(request: Request): void {
    const { id, method, params } = request;
    if (method === "subscriptions/listen") this.listens.set(id, { request, isAcknowledged: false });
    if (method === "resources/subscribe") this.subscribedUris.add(params?.uri);
    if (method === "resources/unsubscribe") this.subscribedUris.delete(params?.uri);
  }

  /** A subscription that this server refuses is kept, since the next one may know its resource. */
  resubscribe(server: ServerProcess): void {
    for (const uri of this.subscribedUris) server.request("resources/subscribe", { uri });
    for (const { request } of this.listens.values()) server.write(lineOf(request));
  }

  /** Once for each stream, and for its whole filter: the next save may bring what it asks for. */
  acknowledge(id: unknown): Message[] {
    const listen = this.listens.get(id);
    if (!listen || listen.isAcknowledged) return [];

    listen.isAcknowledged = true;
    const params = { notifications: filterOf(listen) };
    return [onStream(listen.request.id, "notifications/subscriptions/acknowledged", params)];
  }

  listChangedNotices(kind: ListKind): Message[] {
    const method = `notifications/${kind}/list_changed`;
    const streams = this.#acknowledgedListens()
      .filter((listen) => filterOf(listen)[`${kind}ListChanged`])
      .map(({ request }) => onStream(request.id, method));
    return this.#isModern ? streams : [{ method }, ...streams];
  }

  /** New code may read a resource differently, and a change during the swap may have been missed. */
  resourceUpdatedNotices(): Message[] {
    const method = "notifications/resources/updated";
    const streams = this.#acknowledgedListens().flatMap((listen) => {
      const uris = filterOf(listen).resourceSubscriptions;
      return Array.isArray(uris)
        ? uris.map((uri) => onStream(listen.request.id, method, { uri }))
        : [];
    });
    return [...[...this.subscribedUris].map((uri) => ({ method, params: { uri } })), ...streams];
  }

  /** The results that end the open streams. */
  closeListens(): Message[] {
    const ids = [...this.listens.values()].map(({ request }) => request.id);
    this.listens.clear();
    return ids.map((id) => ({
      id,
      result: { resultType: "complete", _meta: { [SUBSCRIPTION_KEY]: id } },
    }));
  }

  #acknowledgedListens(): Listen[] {
    return [...this.listens.values()].filter((listen) => listen.isAcknowledged);
  }
}
