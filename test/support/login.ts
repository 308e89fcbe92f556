import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { bin, cleanEnv } from "./cli.ts";

/** Runs `login`, and has `visit` go to the URL that it prints. Gives its status and its JSON. */
export async function logIn(t, { dir }, visit, args = [], env = {}) {
  const child = spawn(process.execPath, [bin, "login", "--no-browser", "--json", ...args], {
    cwd: dir,
    env: { ...cleanEnv(), ...env },
  });
  t.after(() => child.kill());
  const [closed, stdout] = [once(child, "close"), text(child.stdout)];
  for await (const line of createInterface(child.stderr)) {
    if (line.startsWith("  http")) await visit(line.trim());
  }
  return { status: (await closed)[0], ...JSON.parse(await stdout) };
}
