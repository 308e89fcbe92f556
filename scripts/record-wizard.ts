// Runs the wizard in tmux at 80 columns, and puts the screen that it leaves into the README.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const home = mkdtempSync(path.join(tmpdir(), "wizard-"));
const env = {
  ...process.env,
  HOME: home,
  XDG_CONFIG_HOME: home,
  npm_config_userconfig: path.join(homedir(), ".npmrc"),
  npm_config_cache: path.join(homedir(), ".npm"),
};
const tmux = (...args: string[]): string =>
  execFileSync("tmux", ["-u", "-S", path.join(home, "socket"), ...args], { env, encoding: "utf8" });

async function screenWith(text: string): Promise<string> {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(100)) {
    const screen = tmux("capture-pane", "-p");
    if (screen.includes(text)) return screen;
  }
  throw new Error(`The wizard never showed "${text}"`);
}

const script: [prompt: string, ...keys: string[]][] = [
  ["Folder", "tickets", "Enter"],
  ["What should it serve?", "Down", "Enter"],
  ["Language", "Enter"],
  ["Runtime", "Enter"],
  ["What may a model do?", "Enter"],
  ["Hosts to configure", "Space", "Enter"],
  ["Create it?", "Enter"],
  ["Add it to your settings", "Enter"],
];

try {
  const wizard = [process.execPath, path.resolve("bin/create-mcp-server.js"), "--no-git"];
  tmux(
    "new",
    "-d",
    "-x",
    "80",
    "-y",
    "200",
    "-c",
    home,
    ...wizard,
    ";",
    "set",
    "remain-on-exit",
    "on",
  );
  for (const [prompt, ...keys] of script) {
    await screenWith(prompt);
    tmux("send-keys", ...keys);
  }
  // What follows the last line holds this machine's paths.
  const [screen = ""] = /^┌.*?is ready[^\n]*/ms.exec(await screenWith("is ready")) ?? [];
  const recording = screen.replaceAll("\n│\n◇", "\n◇");
  const readme = readFileSync("README.md", "utf8");
  writeFileSync(
    "README.md",
    readme.replace(/(?<=```text\n)┌.*?(?=\n```)/s, () => recording),
  );
} finally {
  tmux("kill-server");
  rmSync(home, { recursive: true, force: true });
}
