// Routes messages between one host and a succession of servers.
import type { Writable } from "node:stream";
import { differ, LIST_KINDS, type Lists, readLists, readOnlyToolsIn } from "./lists.ts";
import {
  type Id,
  isId,
  isRequest,
  lineOf,
  METHOD_NOT_FOUND,
  type Message,
  metaOf,
  type Reply,
  type Request,
  SUBSCRIPTION_KEY,
} from "./messages.ts";
import { Questions } from "./questions.ts";
import {
  emptyReply,
  failedReply,
  standInReply,
  withDevCapabilities,
  withStaleNote,
} from "./replies.ts";
import type { ServerProcess } from "./server-process.ts";
import { Session } from "./session.ts";

export interface RelayOptions {
  name: string;
  output: Writable;
  /** Must lead to `swapIn` or `startFailed`. */
  startServer(): void;
}

/** After a start that failed, these are worth another start: a database may be back, for example. */
const WORK_METHODS = ["tools/call", "resources/read", "prompts/get"];
const CHANGE_NOTICE = /^notifications\/(\w+\/list_changed|resources\/updated)$/;

export class Relay {
  readonly session = new Session();
  readonly #options: RelayOptions;
  readonly #questions = new Questions();
  /** The host's requests in flight. Each stays with the server that it was given to. */
  readonly #calls = new Map<unknown, { server: ServerProcess; request: Request }>();
  #current: ServerProcess | undefined;
  /** The current server's reply to the handshake. */
  #greeting: Reply | undefined;
  /** What the host may have seen. Undefined until the first start has succeeded or failed. */
  #lists: Partial<Lists> | undefined;
  /** Why the code on disk is not being served. */
  #failure: string | undefined;
  /** The host's messages, while there is nobody yet to give them to. */
  #held: { message: Message; line: string }[] | undefined = [];
  /** Writes that wait for an older server's, since two servers would not keep their order. */
  #waitingWrites: { request: Request; line: string }[] = [];
  #readOnlyTools = new Set<unknown>();

  constructor(options: RelayOptions) {
    this.#options = options;
  }

  get isServing(): boolean {
    return this.#current !== undefined;
  }

  get hasHeldMessages(): boolean {
    return Boolean(this.#held?.length);
  }

  /** The servers that have been swapped out, and still owe a reply. */
  get olderServers(): ServerProcess[] {
    const servers = new Set([...this.#calls.values()].map(({ server }) => server));
    return [...servers].filter((server) => server !== this.#current);
  }

  toHost(...messages: Message[]): void {
    for (const message of messages) this.#writeLine(lineOf(message));
  }

  fromHost(message: Message, line: string): void {
    if (message.method === undefined) {
      this.#questions.answer(message);
      return;
    }

    if (isRequest(message)) this.#prepareFor(message);
    if (this.#held) this.#held.push({ message, line });
    else this.#dispatch(message, line);
  }

  fromServer(server: ServerProcess, message: Message, line: string): void {
    if (isRequest(message)) this.toHost(this.#questions.ask(server, message));
    else if (message.method) this.#noticeFromServer(server, message, line);
    else if (this.session.listens.has(message.id)) this.#listenEnded(server, message);
    else this.#replyFromServer(server, message, line);
    this.#releaseWrites();
    server.pauseUntilDrained(this.#options.output);
  }

  /** From here on new requests go to `server`. The one before it stops once it has answered its own. */
  swapIn(server: ServerProcess, greeting: Reply): void {
    const previous = this.#current;
    this.#current = server;
    this.#greeting = greeting;
    this.#failure = undefined;
    if (previous) this.#stopIfIdle(previous);

    this.session.resubscribe(server);
    this.#announce(readLists(server, this.session));
    this.#release();
  }

  startFailed(failure: string): void {
    const isNews = failure !== this.#failure;
    this.#failure = failure;
    if (!this.#current && isNews) this.#announce({});
    this.#release();
  }

  /** Returns whether the server that ended was the one in use. */
  serverEnded(server: ServerProcess, account: string): boolean {
    this.toHost(...this.#questions.abandon(server));
    for (const [id, call] of this.#calls) {
      if (call.server !== server) continue;
      this.#calls.delete(id);
      this.#reply(call.request, failedReply(call.request, account));
    }
    this.#releaseWrites();
    if (server !== this.#current) return false;

    this.#current = undefined;
    this.#greeting = undefined;
    for (const id of this.session.listens.keys()) this.toHost(...this.session.acknowledge(id));
    return true;
  }

  /** While no server runs and one is starting, requests wait for it. */
  holdIfIdle(): void {
    if (!this.#current) this.#held ??= [];
  }

  #prepareFor(request: Request): void {
    if (!this.session.isOpen) {
      this.session.open(request);
    } else if (request.method === "initialize") {
      // A server takes one handshake, so a host that starts over gets a new one.
      this.session.open(request);
      this.#greeting = undefined;
      this.#held ??= [];
      this.#options.startServer();
    } else if (!this.#current && !this.#held) {
      const isWorthTrying = !this.#failure || WORK_METHODS.includes(request.method);
      if (isWorthTrying) this.#options.startServer();
    }
  }

  #release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    this.#releaseWrites();
    for (const { message, line } of held) this.#dispatch(message, line);
  }

  #isWrite({ method, params }: Request): boolean {
    return method === "tools/call" && !this.#readOnlyTools.has(params?.name);
  }

  /** A write that waits for the person's answer lets others go ahead. */
  #isStillWriting(server: ServerProcess): boolean {
    const calls = [...this.#calls.values()].filter((call) => call.server === server);
    const writes = calls.filter(({ request }) => this.#isWrite(request));
    return writes.length > this.#questions.countOf(server);
  }

  #releaseWrites(): void {
    if (this.#waitingWrites.length === 0 || this.#held) return;
    const mustWait = this.olderServers.some((server) => this.#isStillWriting(server));
    const waiting = this.#waitingWrites;
    this.#waitingWrites = [];
    for (const each of waiting) {
      if (mustWait && this.#isWrite(each.request)) this.#waitingWrites.push(each);
      else this.#requestFromHost(each.request, each.line);
    }
  }

  #dispatch(message: Message, line: string): void {
    if (isRequest(message) && this.#isWrite(message)) {
      this.#waitingWrites.push({ request: message, line });
      this.#releaseWrites();
    } else if (isRequest(message)) {
      this.#requestFromHost(message, line);
    } else if (message.method === "notifications/cancelled") {
      this.#cancel(message.params?.requestId, line);
    } else if (message.method !== "notifications/initialized") {
      this.#current?.write(line);
    }
  }

  #requestFromHost(request: Request, line: string): void {
    const { id, method } = request;
    const server = this.#current;
    this.session.record(request);
    if (method === "subscriptions/listen") {
      if (server) server.write(line);
      else this.toHost(...this.session.acknowledge(id));
    } else if (method === "initialize" && this.#greeting?.result) {
      this.#reply(request, { result: withDevCapabilities(this.#greeting.result) });
    } else if (method === "initialize" || !server) {
      this.#reply(request, standInReply(request, this.#options.name, this.#failure ?? ""));
    } else {
      this.#calls.set(id, { server, request });
      server.write(line);
    }
  }

  #cancel(id: unknown, line: string): void {
    const server = this.#calls.get(id)?.server ?? this.#current;
    this.#calls.delete(id);
    this.session.listens.delete(id);
    this.#waitingWrites = this.#waitingWrites.filter(({ request }) => request.id !== id);
    this.#releaseWrites();
    if (!server) return;

    server.write(line);
    this.#stopIfIdle(server);
  }

  #replyFromServer(server: ServerProcess, reply: Message, line: string): void {
    const call = this.#calls.get(reply.id);
    if (call?.server !== server) {
      // An error without an id concerns a line that the server could not read.
      if (!isId(reply.id)) this.#writeLine(line);
      return;
    }

    this.#calls.delete(reply.id);
    const amended = this.#amend(call.request, reply);
    if (amended) this.#reply(call.request, amended);
    else this.#writeLine(line);
    this.#stopIfIdle(server);
  }

  /** Undefined for nearly every reply, which then passes on byte for byte. */
  #amend(request: Request, { result, error }: Reply): Reply | undefined {
    const { method, params } = request;
    if (error?.code === METHOD_NOT_FOUND) return emptyReply(request);
    if (result && method === "server/discover") return { result: withDevCapabilities(result) };
    if (error && method === "resources/subscribe") this.session.subscribedUris.delete(params?.uri);
    if (!this.#failure || !WORK_METHODS.includes(method)) return undefined;

    if (error) return withStaleNote({ error }, this.#failure);
    return result?.isError ? withStaleNote({ result }, this.#failure) : undefined;
  }

  #noticeFromServer(server: ServerProcess, notice: Message, line: string): void {
    const { method = "" } = notice;
    if (method === "notifications/subscriptions/acknowledged") {
      this.toHost(...this.session.acknowledge(metaOf(notice)[SUBSCRIPTION_KEY]));
    } else if (method === "notifications/cancelled") {
      this.toHost(...this.#questions.withdraw(server, notice));
    } else if (server === this.#current || !CHANGE_NOTICE.test(method)) {
      this.#writeLine(line);
    }
  }

  /** A stream outlives its server. Only a refusal of the request itself ends it. */
  #listenEnded(server: ServerProcess, reply: Message): void {
    const isNew = !this.session.listens.get(reply.id)?.isAcknowledged;
    const isRefused = reply.error && reply.error.code !== METHOD_NOT_FOUND;
    if (isNew && isRefused && server === this.#current) {
      this.session.listens.delete(reply.id);
      this.toHost(reply);
    } else {
      this.toHost(...this.session.acknowledge(reply.id));
    }
  }

  #stopIfIdle(server: ServerProcess): void {
    if (server === this.#current) return;
    if (![...this.#calls.values()].some((call) => call.server === server)) server.stop();
  }

  #announce(lists: Partial<Lists>): void {
    const before = this.#lists;
    this.#lists = lists;
    lists.tools?.then((replies) => {
      this.#readOnlyTools = readOnlyToolsIn(replies);
      this.#releaseWrites();
    });
    if (!before) return;

    for (const kind of LIST_KINDS) {
      Promise.all([before[kind], lists[kind]]).then(([old, now]) => {
        if (!old || !now || differ(old, now)) this.toHost(...this.session.listChangedNotices(kind));
        if (kind === "resources" && now) this.toHost(...this.session.resourceUpdatedNotices());
      });
    }
  }

  #reply({ id }: { id: Id }, reply: Reply): void {
    this.toHost({ id, ...reply });
  }

  #writeLine(line: string): void {
    this.#options.output.write(`${line}\n`);
  }
}
