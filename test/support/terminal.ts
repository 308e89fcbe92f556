import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { bin, cleanEnv } from "./cli.ts";

export const keys = {
  enter: "\r",
  down: "\x1b[B",
  up: "\x1b[A",
  space: " ",
  interrupt: "\x03",
  endOfInput: "\x04",
};

/** Python's pty module, which this rests on, does not exist on Windows. */
export const needsTerminal = { skip: process.platform === "win32" && "Windows has no pty" };

/** Runs the generator in a real terminal of 80 columns. */
export function inTerminal(t, args, { cwd, env = {} }) {
  const relay = path.join(import.meta.dirname, "terminal.py");
  const child = spawn("python3", [relay, process.execPath, bin, ...args], {
    cwd,
    env: { ...cleanEnv(env.HOME), TERM: "xterm-256color", CI: "", ...env },
  });
  t.after(() => child.kill());
  let raw = "";
  let stderr = "";
  let read = 0;
  child.stdout.setEncoding("utf8").on("data", (text) => {
    raw += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr += text;
  });
  const closed = once(child, "close");
  const screen = () => stripVTControlCharacters(raw).replaceAll("\r", "");

  return {
    /** Waits for text that has not been waited for yet, then types. */
    async on(text, ...typed) {
      const signal = AbortSignal.timeout(90_000);
      while (!screen().includes(text, read)) {
        const more = await Promise.race([
          once(child.stdout, "data", { signal }).catch(() => {}),
          closed.then(() => {}),
        ]);
        assert.ok(more, `Never saw "${text}" in:\n${screen()}\n${stderr}`);
      }
      read = screen().indexOf(text, read) + text.length;
      for (const each of typed) child.stdin.write(each);
    },

    async ended() {
      const [status] = await closed;
      const isCursorShown = raw.lastIndexOf("\x1b[?25h") >= raw.lastIndexOf("\x1b[?25l");
      return {
        status,
        screen: screen(),
        isRestored: isCursorShown && stderr.includes("terminal restored"),
      };
    },
  };
}
