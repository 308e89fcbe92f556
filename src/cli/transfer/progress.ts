const WIDTH = 30;
const REDRAW_MS = 100;

/** One changing line on stderr, in a terminal only. It needs no timer, which parsing would hold up. */
export class ProgressBar {
  readonly #isVisible: boolean;
  #label = "";
  #drawnAt = 0;

  constructor(isWanted = true) {
    this.#isVisible = isWanted && process.stderr.isTTY;
  }

  /** `share` is the part of this step that is done, from 0 to 1. */
  show(label: string, share: number): void {
    if (!this.#isVisible) return;
    if (label === this.#label && Date.now() - this.#drawnAt < REDRAW_MS) return;

    const done = Math.min(share, 1);
    const bar = "█".repeat(Math.round(done * WIDTH)).padEnd(WIDTH, "░");
    const line = `${bar} ${String(Math.floor(done * 100)).padStart(3)}%  ${label}`;
    this.erase();
    process.stderr.write(line.slice(0, (process.stderr.columns || 80) - 1));
    this.#label = label;
    this.#drawnAt = Date.now();
  }

  erase(): void {
    if (!this.#label) return;
    process.stderr.cursorTo(0);
    process.stderr.clearLine(0);
    this.#label = "";
  }
}
