import { EventEmitter } from "node:events";
import { isObject, parseJson } from "../../system/json.ts";
import type { Fields } from "./json.ts";
import type { Message } from "./protocol.ts";

const LONGEST_LOG = 16_000;
/** The longest delay that a timer takes. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** A client's end of the wire. What the server says waits here until it is taken. */
export abstract class Connection {
  readonly inbox: Message[] = [];
  /** The first thing the server said that was not a JSON-RPC message. */
  noise: string | undefined;
  /** Why nothing more will arrive. */
  ended: string | undefined;
  /** Whether it was the client that gave up, through no fault of the server's. */
  wasAbandoned = false;
  /** The end of the server's stderr. */
  log = "";
  /** Answers a legacy server's `elicitation/create`. Without it, the method is unknown. */
  answerForm: ((params: Fields) => Promise<Fields>) | undefined;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #pauses = 0;

  abstract write(data: string | Buffer): void;
  abstract endInput(): void;
  abstract close(): Promise<void>;

  send(message: Message): void {
    this.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** The first message that is wanted, or undefined once the time is up or the server is gone. */
  take(wanted: (message: Message) => boolean, timeout: number): Promise<Message | undefined> {
    return this.until(() => {
      const index = this.inbox.findIndex(wanted);
      return index < 0 ? undefined : this.inbox.splice(index, 1)[0];
    }, timeout);
  }

  /** Tries `find` whenever something happens, until it gives a value. */
  until<T>(find: () => T | undefined, timeout: number): Promise<T | undefined> {
    return new Promise((resolve) => {
      const finish = (found?: T): void => {
        clearTimeout(timer);
        this.#events.off("change", look).off("resume", restartTimer);
        resolve(found);
      };
      const look = (): void => {
        const found = find();
        if (found !== undefined || this.ended) {
          finish(found);
        }
      };
      const expire = (): void => {
        if (this.#pauses === 0) {
          finish();
        }
      };
      const restartTimer = (): void => {
        timer.refresh();
      };

      const timer = setTimeout(expire, Math.min(timeout, LONGEST_TIMER));
      this.#events.on("change", look).on("resume", restartTimer);
      look();
    });
  }

  /** No wait runs out while the client itself is the delay, and each starts afresh afterwards. */
  async pauseTimeouts<T>(delay: Promise<T>): Promise<T> {
    this.#pauses += 1;
    try {
      return await delay;
    } finally {
      this.#pauses -= 1;
      this.#events.emit("resume");
    }
  }

  /** The server's own account, to follow a sentence about what went wrong. */
  logText(): string {
    return this.log.trim() && `. Its stderr:\n${this.log.trim()}`;
  }

  abandon(reason: string): void {
    if (!this.ended) {
      this.wasAbandoned = true;
      this.end(reason);
    }
  }

  protected receive(line: string): void {
    const message = parseJson(line);
    if (!isObject(message) || message.jsonrpc !== "2.0") {
      this.noise ??= line;
    } else if (typeof message.method === "string" && message.id !== undefined) {
      this.#answer(message);
    } else {
      this.inbox.push(message);
    }
    this.#events.emit("change");
  }

  protected receiveLog(text: string): void {
    this.log += text;
    if (this.log.length > LONGEST_LOG) {
      // The rest of a word that was cut could be part of a secret, and no longer be known as one.
      this.log = this.log.slice(-LONGEST_LOG).replace(/^\S*/, "…");
    }
  }

  protected end(reason: string): void {
    this.ended ??= reason;
    this.#events.emit("change");
  }

  /** A legacy server may send requests of its own, and wait for the answers. */
  #answer({ id, method, params = {} }: Message): void {
    if (method === "ping") {
      this.send({ id, result: {} });
    } else if (method === "elicitation/create" && this.answerForm) {
      this.pauseTimeouts(this.answerForm(params)).then(
        (result) => this.send({ id, result }),
        (error: Error) => this.send({ id, error: { code: -32602, message: error.message } }),
      );
    } else {
      this.send({ id, error: { code: -32601, message: "Method not found" } });
    }
  }
}
