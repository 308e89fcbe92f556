// One conversation with a server: a request at a time, and what has been learned so far.
import { setTimeout as sleep } from "node:timers/promises";
import type { Connection } from "../client/connection.ts";
import { type Fields, show } from "../client/json.ts";
import {
  LEGACY_REVISION,
  type Lists,
  type Message,
  MISSING_CAPABILITY,
  MODERN_REVISION,
  modernMeta,
  TAKES_FORMS,
} from "../client/protocol.ts";
import type { Fault } from "./cases/faults.ts";
import { isCrash } from "./tool-results.ts";
import type { Exchange, Framing, RunOptions } from "./types.ts";

const SLOW = 3000;
/** A stack on stderr may arrive just after the reply on stdout. */
const LOG_DELAY = 50;
/** These run the server's own work, which may fairly take any time. */
const WORKING_METHODS = ["tools/call", "resources/read", "prompts/get"];

const clientInfo = { name: "conformance", version: "1.0.0" };

/** Forms are declared so that a question can be told from a failure. None is ever accepted. */
export const initializeParams = {
  protocolVersion: LEGACY_REVISION,
  capabilities: TAKES_FORMS,
  clientInfo,
};

/** The conversation cannot go on. */
export class Broken extends Error {
  readonly fault: Fault;
  readonly exchange: Exchange;

  constructor(fault: Fault, problem: string, exchange: Exchange) {
    super(problem);
    this.fault = fault;
    this.exchange = exchange;
  }
}

export class Session {
  readonly connection: Connection;
  readonly options: RunOptions;
  /** Every request that was answered. */
  readonly log: (Exchange & { sent: Message; reply: Message })[] = [];
  readonly lists: Lists = { tools: [], resources: [], resourceTemplates: [], prompts: [] };
  readonly triedTools = new Set<unknown>();
  /** Tools that were slow, and so are not called again and again. */
  readonly slowTools = new Set<unknown>();
  /** Ids of requests whose replies may come at any time, or never. */
  readonly unawaited = new Set<unknown>();
  /** What the watched resources held when the subscription began. */
  readonly watched = new Map<string, string>();
  /** The revision agreed on. Undefined until the opening case has passed. */
  version: string | undefined;
  capabilities: Record<string, Fields | undefined> = {};
  /** Milliseconds until the first reply. */
  startTime = 0;
  startedLate = false;
  #lastId = 0;
  #questions = 0;

  constructor(connection: Connection, options: RunOptions) {
    this.connection = connection;
    this.options = options;
    connection.answerForm = async () => {
      this.#questions += 1;
      return { action: "cancel" };
    };
  }

  /** The revision whose rules apply: the agreed one, or until then the one that was asked for. */
  get revision(): string {
    return this.version ?? (this.options.era === "modern" ? MODERN_REVISION : LEGACY_REVISION);
  }

  /** Whether the server declares a capability, such as "tools" or "resources.subscribe". */
  declares(capability: string): boolean {
    const [name = "", flag] = capability.split(".");
    return Boolean(flag ? this.capabilities[name]?.[flag] : this.capabilities[name]);
  }

  request(method: string, params?: Fields, id: unknown = ++this.#lastId): Message {
    if (this.options.era === "modern") {
      return { id, method, params: { _meta: modernMeta(clientInfo, TAKES_FORMS), ...params } };
    }
    return { id, method, ...(params && { params }) };
  }

  async ask(
    method: string,
    params?: Fields,
    how: { id?: unknown; framing?: Framing } = {},
  ): Promise<Exchange> {
    const sent = this.request(method, params, how.id);
    const questionsBefore = this.#questions;
    const logBefore = this.connection.log;
    const started = Date.now();
    await this.#write(JSON.stringify({ jsonrpc: "2.0", ...sent }), how.framing);
    const reply = await (this.log.length === 0 ? this.#firstReply() : this.#nextReply());

    const isSlow = !reply || Date.now() - started > SLOW;
    if (method === "tools/call") {
      this.triedTools.add(params?.name);
      if (isSlow) {
        this.slowTools.add(params?.name);
      }
    }
    if (!reply) {
      return { ...(await this.#surviveSilence(sent)), isSlow };
    }
    if (reply.id !== sent.id) {
      const problem = `the reply has the wrong id: ${show(reply.id)} instead of ${show(sent.id)}`;
      throw new Broken("wrongId", problem, { sent, reply });
    }

    const wantedInput = wantsInput(reply, this.#questions > questionsBefore);
    const log = isCrash(reply) ? await this.#logSince(logBefore) : undefined;
    const exchange = { sent, reply, isSlow, wantedInput, log };
    this.log.push(exchange);
    return exchange;
  }

  /** Sends what is not a request. The reply to a ping behind it proves that no more is coming. */
  async tell(sent: Message | string): Promise<Exchange> {
    if (typeof sent === "string") {
      this.connection.write(`${sent}\n`);
    } else {
      this.connection.send(sent);
    }
    const ping = this.request("ping");
    this.connection.send(ping);

    const reply = await this.#nextReply();
    if (reply?.id === ping.id) {
      return { sent };
    }
    if (reply && (await this.#nextReply())) {
      return { sent, reply };
    }
    throw await this.#diagnose(this.connection.ended ? sent : ping);
  }

  async #write(line: string, framing: Framing | undefined): Promise<void> {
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

  async #firstReply(): Promise<Message | undefined> {
    const started = Date.now();
    const timely = await this.#nextReply();
    const reply = timely ?? (await this.#nextReply(this.options.startAllowance));
    this.startTime = Date.now() - started;
    this.startedLate = Boolean(reply && !timely);
    return reply;
  }

  #nextReply(timeout = this.options.timeout): Promise<Message | undefined> {
    return this.connection.take(({ id, method }) => !method && !this.unawaited.has(id), timeout);
  }

  async #logSince(before: string): Promise<string> {
    await sleep(LOG_DELAY);
    const { log } = this.connection;
    return (log.startsWith(before) ? log.slice(before.length) : log).trim();
  }

  /** One request that goes unanswered is survived, as long as the server answers the next. */
  async #surviveSilence(sent: Message): Promise<Exchange> {
    if (!this.version || this.connection.ended) {
      throw await this.#diagnose(sent);
    }

    this.unawaited.add(sent.id);
    try {
      await this.tell({ method: "notifications/cancelled", params: { requestId: sent.id } });
    } catch (error) {
      // A server that does one thing at a time is silent for as long as it works.
      const isSilent = error instanceof Broken && ["silence", "unflushed"].includes(error.fault);
      if (isSilent && WORKING_METHODS.includes(sent.method ?? "")) {
        const subject = sent.params?.name ?? sent.params?.uri;
        const problem = `${subject}: ${this.#noReply()}, and the server answers nothing else meanwhile`;
        throw new Broken("cutShort", problem, { sent });
      }
      throw error;
    }
    return { sent, problem: this.#noReply() };
  }

  #noReply(): string {
    return `no reply within ${this.options.timeout / 1000} s`;
  }

  async #diagnose(sent: Message | string): Promise<Broken> {
    const { ended, wasAbandoned } = this.connection;
    if (ended) {
      return new Broken(wasAbandoned ? "cutShort" : "exit", ended, { sent });
    }

    this.connection.endInput();
    const reply = await this.#nextReply(1000);
    if (reply) {
      const problem = `${this.#noReply()}, but one came once input ended: output is not flushed`;
      return new Broken("unflushed", problem, { sent, reply });
    }
    const hint = this.log.length === 0 ? "; if it is slow to start, give a longer --timeout" : "";
    return new Broken("silence", this.#noReply() + hint + this.connection.logText(), { sent });
  }
}

/** A legacy server that had its question dismissed may still go on and succeed. */
function wantsInput({ result, error }: Message, hasAsked: boolean): boolean {
  if (result?.resultType === "input_required" || error?.code === MISSING_CAPABILITY) {
    return true;
  }
  return hasAsked && Boolean(error ?? result?.isError);
}
