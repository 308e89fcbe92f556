// A line editor that shares the screen with a log, and keeps what is typed or pasted ahead.
import { EventEmitter, once } from "node:events";
import { clearLine, createInterface, cursorTo } from "node:readline";

export class Prompt {
  readonly #editor = createInterface({ input: process.stdin, output: process.stdout });
  readonly #typed: string[] = [];
  readonly #events = new EventEmitter();
  #isShown = false;
  #isClosed = false;

  constructor() {
    this.#editor.on("line", (line) => {
      this.#typed.push(line);
      this.#events.emit("change");
    });
    this.#editor.on("close", () => {
      if (this.#isShown) process.stdout.write("\n");
      this.#isClosed = true;
      this.#isShown = false;
      this.#events.emit("change");
    });
    // In raw mode Ctrl-C is a key, and no signal.
    this.#editor.on("SIGINT", () => process.emit("SIGINT"));
  }

  /** Undefined at the end of input, or once `signal` aborts. */
  async read(label: string, signal?: AbortSignal): Promise<string | undefined> {
    if (this.#typed.length === 0 && !this.#isClosed) {
      this.#editor.setPrompt(label);
      this.#editor.prompt(true);
      this.#isShown = true;
      await once(this.#events, "change", { signal }).catch(() => {});
      this.#isShown = false;
    }
    return this.#typed.shift();
  }

  printAbove(line: string): void {
    if (process.stdout.isTTY) {
      cursorTo(process.stdout, 0);
      clearLine(process.stdout, 0);
    }
    console.error(line);
    if (this.#isShown) this.#editor.prompt(true);
  }

  close(): void {
    this.#typed.length = 0;
    this.#editor.close();
  }
}
