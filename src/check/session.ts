// One conversation with a server: a request at a time, and what has been learned so far.
import { setTimeout as sleep } from "node:timers/promises";
import type { Connection } from "../client/connection.ts";
import { type Fields, show } from "../client/json.ts";
import type { Message } from "../client/protocol.ts";
import type { Case, Exchange, Lists, Options, Suite } from "./types.ts";

const SLOW = 3000;

/** The conversation cannot go on. */
export class Broken extends Error {
  readonly fault: keyof Suite["faults"];
  readonly exchange: Exchange;

  constructor(fault: keyof Suite["faults"], problem: string, exchange: Exchange) {
    super(problem);
    this.fault = fault;
    this.exchange = exchange;
  }
}

export class Session {
  readonly connection: Connection;
  readonly options: Options;
  readonly log: Exchange[] = [];
  readonly lists: Lists = { tools: [], resources: [], resourceTemplates: [], prompts: [] };
  /** Tools that were slow, and so are not called again and again. */
  readonly slow = new Set<unknown>();
  /** Ids of requests whose replies may come at any time, or never. */
  readonly unawaited = new Set<unknown>();
  /** What the watched resources held when the subscription began. */
  readonly watched = new Map<string, string>();
  /** The revision agreed on. Undefined until the opening case has passed. */
  version: string | undefined;
  capabilities: Record<string, Fields | undefined> = {};
  readonly #meta: Fields;
  #lastId = 0;

  constructor(connection: Connection, options: Options, meta: Fields) {
    this.connection = connection;
    this.options = options;
    this.#meta = meta;
  }

  /** Whether the server declares a capability, such as "tools" or "resources.subscribe". */
  declares(capability: string): boolean {
    const [name = "", flag] = capability.split(".");
    return Boolean(flag ? this.capabilities[name]?.[flag] : this.capabilities[name]);
  }

  request(method: string, params?: Fields, id: unknown = ++this.#lastId): Message {
    const full = this.options.era === "modern" ? { _meta: this.#meta, ...params } : params;
    return { id, method, ...(full && { params: full }) };
  }

  async ask(method: string, params?: Fields, how: Partial<Case> = {}): Promise<Exchange> {
    const sent = this.request(method, params, how.id);
    const started = Date.now();
    await this.#write(JSON.stringify({ jsonrpc: "2.0", ...sent }), how.framing);
    const reply = await this.#nextReply();
    const slow = !reply || Date.now() - started > SLOW;
    if (slow && method === "tools/call") this.slow.add(params?.name);
    if (!reply) return { ...(await this.#unanswered(sent)), slow };
    if (reply.id !== sent.id) {
      const problem = `the reply has the wrong id: ${show(reply.id)} instead of ${show(sent.id)}`;
      throw new Broken("wrong id", problem, { sent, reply });
    }
    this.log.push({ sent, reply });
    return { sent, reply, slow };
  }

  /** Sends what is not a request. The reply to a ping behind it proves that no more is coming. */
  async tell(sent: Message | string): Promise<Exchange> {
    if (typeof sent === "string") this.connection.write(`${sent}\n`);
    else this.connection.send(sent);
    const ping = this.request("ping");
    this.connection.send(ping);
    const reply = await this.#nextReply();
    if (reply?.id === ping.id) return { sent };
    if (reply && (await this.#nextReply())) return { sent, reply };
    throw await this.#diagnose(this.connection.ended ? sent : ping);
  }

  async #write(line: string, framing: Case["framing"]): Promise<void> {
    if (framing === "split") {
      // The cut falls inside the first character that takes several bytes.
      const bytes = Buffer.from(`${line}\n`);
      const cut = bytes.findIndex((byte) => byte > 127) + 1;
      this.connection.write(bytes.subarray(0, cut));
      await sleep(20);
      this.connection.write(bytes.subarray(cut));
    } else if (framing === "last") {
      this.connection.write(line);
      this.connection.endInput();
    } else {
      this.connection.write(line + (framing === "crlf" ? "\r\n" : "\n"));
    }
  }

  #nextReply(timeout = this.options.timeout): Promise<Message | undefined> {
    return this.connection.take(({ id, method }) => !method && !this.unawaited.has(id), timeout);
  }

  /** One request that goes unanswered is survived, as long as the server answers the next. */
  async #unanswered(sent: Message): Promise<Exchange> {
    if (!this.version || this.connection.ended) throw await this.#diagnose(sent);
    this.unawaited.add(sent.id);
    await this.tell({ method: "notifications/cancelled", params: { requestId: sent.id } });
    return { sent, problem: `no reply within ${this.options.timeout / 1000} s` };
  }

  async #diagnose(sent: Message | string): Promise<Broken> {
    const { ended } = this.connection;
    if (ended) return new Broken("exit", ended, { sent });
    this.connection.endInput();
    const reply = await this.#nextReply(1000);
    const problem = `no reply within ${this.options.timeout / 1000} s`;
    if (!reply) return new Broken("silence", problem + this.connection.logText(), { sent });
    const late = `${problem}, but one came once input ended: output is not flushed`;
    return new Broken("unflushed", late, { sent, reply });
  }
}
