// An ordinary client: it opens in whichever era the server speaks, and sees each request through.

import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../../../package.json";
import { Failure } from "../../system/errors.ts";
import { isObject } from "../../system/json.ts";
import type { Connection } from "./connection.ts";
import { type Fields, objectsIn, printable, show } from "./json.ts";
import {
  type Answer,
  type Era,
  type Form,
  LEGACY_REVISION,
  type Lists,
  type Message,
  MISSING_CAPABILITY,
  MODERN_REVISION,
  modernMeta,
  serverNameIn,
  TAKES_FORMS,
} from "./protocol.ts";
import { hideSecrets, hideSecretsIn } from "./secrets.ts";
import type { Target } from "./target.ts";

/** Puts a form to the person. `signal` aborts once the answer is no longer wanted. */
export type Ask = (form: Form, signal: AbortSignal) => Promise<Answer>;

export interface ClientOptions {
  /** Milliseconds to wait for a reply or for progress. By default a call may take any time. */
  timeout?: number;
  /** By default, whichever the server speaks. */
  era?: Era;
  /** Without it, the server is told that nobody can be asked. */
  ask?: Ask;
}

/** Hears what happens during one request. */
export interface Observer {
  progress(params: Fields): void;
  beforeQuestion(): void;
  afterQuestion(): void;
}

/** The server answered with a JSON-RPC error. */
export class ProtocolError extends Failure {
  readonly code: number;

  constructor(message: string, code: number) {
    super(message);
    this.code = code;
  }
}

const clientInfo = { name: "create-mcp-server", version };
/** For the opening and the lists, which no server has reason to be slow about. */
const USUAL_TIMEOUT = 60_000;
const MOST_PAGES = 1000;
const MOST_ROUNDS = 100;

const listMethods = {
  tools: { capability: "tools", method: "tools/list" },
  resources: { capability: "resources", method: "resources/list" },
  resourceTemplates: { capability: "resources", method: "resources/templates/list" },
  prompts: { capability: "prompts", method: "prompts/list" },
};

export class Client {
  readonly connection: Connection;
  readonly secrets: string[];
  readonly era: Era;
  readonly #options: ClientOptions;
  #opening: Fields = {};
  #lastId = 0;
  #observer: Observer | undefined;
  #requestEnded = new AbortController();
  #questions: Promise<unknown> = Promise.resolve();

  /** Throws a Failure that says why, if the server does not start or speaks neither era. */
  static async open(target: Target, options: ClientOptions = {}): Promise<Client> {
    // On stdio, some legacy servers die of any other first message. Over HTTP without sessions,
    // only the modern era can carry a question.
    const eras: Era[] = target.isHttp ? ["modern", "legacy"] : ["legacy", "modern"];
    const refusals: string[] = [];

    for (const era of options.era ? [options.era] : eras) {
      const client = new Client(target, era, options);
      try {
        await client.#open();
        return client;
      } catch (error) {
        await client.close();
        if (!(error instanceof ProtocolError)) {
          throw error;
        }
        refusals.push(`In the ${era} era: ${error.message}`);
      }
    }
    throw new Failure(["The server refused to open a conversation.", ...refusals].join("\n"));
  }

  private constructor(target: Target, era: Era, options: ClientOptions) {
    this.connection = target.connect(era);
    this.secrets = target.secrets;
    this.era = era;
    this.#options = options;
    if (options.ask) {
      this.connection.answerForm = (params) => this.#ask(params);
    }
  }

  get serverName(): string | undefined {
    return serverNameIn(this.#opening);
  }

  get revision(): string {
    return String(this.#opening.protocolVersion ?? MODERN_REVISION);
  }

  /** One of the server's lists, which is empty if it has none. `nextCursor` is set if it goes on. */
  async list<Key extends keyof Lists>(
    key: Key,
    mostPages = MOST_PAGES,
  ): Promise<{ items: Lists[Key]; nextCursor?: string }> {
    const { capability, method } = listMethods[key];
    const { capabilities } = this.#opening;
    const items: Fields[] = [];
    let cursor: string | undefined;

    const pages = isObject(capabilities) && capabilities[capability] ? mostPages : 0;
    for (let page = 0; page < pages; page++) {
      const result = await this.#listPage(method, cursor);
      items.push(...objectsIn(result[key]));
      cursor = typeof result.nextCursor === "string" ? result.nextCursor : undefined;
      if (!cursor) {
        break;
      }
    }
    return { items: items as unknown as Lists[Key], nextCursor: cursor };
  }

  /** The final result, after any questions that the server has on the way. */
  async request(method: string, params: Fields, observer?: Observer): Promise<Fields> {
    const timeout = this.#options.timeout ?? Number.POSITIVE_INFINITY;
    this.#observer = observer;
    this.#requestEnded = new AbortController();

    try {
      let retryParams: Fields = {};
      for (let round = 0; round < MOST_ROUNDS; round++) {
        const result = await this.#exchange(method, { ...params, ...retryParams }, timeout);
        if (result.resultType !== "input_required") {
          return result;
        }
        const inputResponses = await this.#answerAll(result.inputRequests);
        retryParams = { inputResponses, requestState: result.requestState };
      }
      throw new Failure(`The server still wanted input after ${MOST_ROUNDS} rounds.`);
    } finally {
      this.#observer = undefined;
      this.#requestEnded.abort();
    }
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  /** A server's text, fit to be shown. */
  safeText(text: string): string {
    return printable(hideSecrets(text, this.secrets));
  }

  get #capabilities(): Fields {
    return this.#options.ask ? TAKES_FORMS : {};
  }

  get #usualTimeout(): number {
    return this.#options.timeout ?? USUAL_TIMEOUT;
  }

  async #open(): Promise<void> {
    if (this.era === "modern") {
      this.#opening = await this.#exchange("server/discover", {}, this.#usualTimeout);
      return;
    }
    const params = {
      protocolVersion: LEGACY_REVISION,
      capabilities: this.#capabilities,
      clientInfo,
    };
    this.#opening = await this.#exchange("initialize", params, this.#usualTimeout);
    this.connection.send({ method: "notifications/initialized" });
  }

  async #listPage(method: string, cursor: string | undefined): Promise<Fields> {
    try {
      return await this.#exchange(method, { cursor }, this.#usualTimeout);
    } catch (error) {
      // Many servers that have resources do not know the method for templates.
      if (error instanceof ProtocolError && error.code === -32601) {
        return {};
      }
      throw error;
    }
  }

  /** One request and its result. Each notice of progress starts the timeout afresh. */
  async #exchange(method: string, params: Fields, timeout: number): Promise<Fields> {
    const id = ++this.#lastId;
    const meta = {
      ...(this.era === "modern" && modernMeta(clientInfo, this.#capabilities)),
      ...(this.#observer && { progressToken: id }),
    };
    const hasMeta = Object.keys(meta).length > 0;
    // Whatever is left concerns earlier requests.
    this.connection.inbox.length = 0;
    this.connection.send({ id, method, params: hasMeta ? { ...params, _meta: meta } : params });

    const isProgress = (message: Message): boolean =>
      message.method === "notifications/progress" && message.params?.progressToken === id;
    // A server that could not read a request, such as one that is too large, answers with no id.
    const isReply = (message: Message): boolean => !message.method && (message.id ?? id) === id;
    for (;;) {
      const message = await this.connection.take(
        (each) => isReply(each) || isProgress(each),
        timeout,
      );
      if (!message) {
        throw this.#giveUp(id, method, timeout);
      }
      if (isReply(message)) {
        return this.#resultOf(message);
      }
      this.#observer?.progress(message.params ?? {});
    }
  }

  #giveUp(id: number, method: string, timeout: number): Failure {
    const { ended, noise } = this.connection;
    if (!ended && method !== "initialize") {
      this.connection.send({ method: "notifications/cancelled", params: { requestId: id } });
    }

    const silence = `nothing came within ${timeout / 1000} s; --timeout gives it longer`;
    const lines = [`No reply to ${method}: ${ended ?? silence + this.connection.logText()}`];
    if (noise !== undefined) {
      lines.push(`It sent text that is not a message: ${show(noise, 200)}`);
    }
    return new Failure(this.safeText(lines.join("\n")));
  }

  #resultOf({ result, error }: Message): Fields {
    if (isObject(result)) {
      return result;
    }
    if (!isObject(error)) {
      throw new Failure("The server's reply has neither a result nor an error.");
    }

    const lines = [`${error.message} (error ${error.code})`];
    if (error.code === MISSING_CAPABILITY && show(error.data).includes("elicitation")) {
      lines.push(this.#whyUnanswerable());
    }
    throw new ProtocolError(this.safeText(lines.join("\n")), error.code);
  }

  async #answerAll(inputRequests: unknown): Promise<Fields | undefined> {
    const requests = Object.entries(isObject(inputRequests) ? inputRequests : {});
    if (requests.length === 0) {
      // The server only wants to be asked again.
      await sleep(250);
      return undefined;
    }

    const answers = new Map<string, Answer>();
    for (const [key, request] of requests) {
      const { method, params = {} }: Message = isObject(request) ? request : {};
      if (method !== "elicitation/create") {
        throw new Failure(this.safeText(`The server needs ${show(method)}, which is not offered.`));
      }
      answers.set(key, await this.#ask(params));
    }
    return Object.fromEntries(answers);
  }

  /** Questions that arrive together are put one after another. */
  async #ask({ message, requestedSchema }: Fields): Promise<Answer> {
    const { ask } = this.#options;
    if (!ask || !isObject(requestedSchema)) {
      throw new Failure(this.#whyUnanswerable());
    }

    const form = hideSecretsIn({ message: String(message), requestedSchema }, this.secrets);
    const { signal } = this.#requestEnded;
    const answer = this.#questions.then(async () => {
      this.#observer?.beforeQuestion();
      try {
        return await ask(form, signal);
      } finally {
        this.#observer?.afterQuestion();
      }
    });
    this.#questions = answer.catch(() => {});
    return answer;
  }

  #whyUnanswerable(): string {
    return this.#options.ask
      ? "The server has a question that is not a form, and only forms can be answered here."
      : "The server has a question for you. To answer it, run this in a terminal, without --json or --yes.";
  }
}
