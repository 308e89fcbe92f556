import type { Observer } from "../client/client.ts";
import type { Fields } from "../client/json.ts";

/** Without a terminal, a server that reports every step gets no more than a line in this time. */
const LINE_INTERVAL = 200;

/** Shows on stderr that a call is under way: one changing line in a terminal, else a line a notice. */
export class ProgressDisplay implements Observer {
  readonly #safeText: (text: string) => string;
  readonly #started = Date.now();
  #status = "Waiting";
  #ticker: NodeJS.Timeout | undefined;
  #isDrawn = false;
  #lastLineAt = 0;

  constructor(safeText: (text: string) => string) {
    this.#safeText = safeText;
    this.#startTicker();
  }

  progress({ progress, total, message }: Fields): void {
    const amount = total === undefined ? `${progress}` : `${progress} of ${total}`;
    const status = message ? `${message} (${amount})` : amount;
    this.#status = this.#safeText(status).replace(/\s+/g, " ");

    if (this.#ticker) {
      this.#draw();
    } else if (!process.stderr.isTTY && this.#isLineDue(progress === total)) {
      console.error(this.#status);
      this.#lastLineAt = Date.now();
    }
  }

  beforeQuestion(): void {
    this.stop();
  }

  afterQuestion(): void {
    this.#startTicker();
  }

  stop(): void {
    clearInterval(this.#ticker);
    this.#ticker = undefined;
    this.#erase();
  }

  #isLineDue(isLast: boolean): boolean {
    return isLast || Date.now() - this.#lastLineAt >= LINE_INTERVAL;
  }

  #startTicker(): void {
    if (process.stderr.isTTY) {
      this.#ticker = setInterval(() => this.#draw(), 1000);
    }
  }

  #draw(): void {
    const seconds = Math.round((Date.now() - this.#started) / 1000);
    const line = `${seconds} s  ${this.#status}`;
    this.#erase();
    process.stderr.write(line.slice(0, (process.stderr.columns || 80) - 1));
    this.#isDrawn = true;
  }

  #erase(): void {
    if (this.#isDrawn) {
      process.stderr.cursorTo(0);
      process.stderr.clearLine(0);
      this.#isDrawn = false;
    }
  }
}
