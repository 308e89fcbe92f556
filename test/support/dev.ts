import assert from "node:assert/strict";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { bin, cleanEnv } from "./cli.ts";

export async function until(what, find) {
  const deadline = Date.now() + 30_000;
  for (;;) {
    const found = await find();
    if (found) return found;
    assert.ok(Date.now() < deadline, `Never happened: ${what}`);
    await sleep(10);
  }
}

export function save(file, text) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text);
}

/** As Vim and JetBrains' editors do. */
export function saveByRename(file, text) {
  save(`${file}~`, text);
  renameSync(`${file}~`, file);
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const devLaunch = (dir, node = process.execPath) => ({
  command: node,
  args: [bin, "dev", dir],
  env: cleanEnv(),
});

/** The official client of an era, connected until the test ends, with all that it has heard. */
export async function connectHost(t, era, launch) {
  const info = { name: "test", version: "1" };
  const options = { ...launch, cwd: "/", stderr: "pipe" };
  const [client, transport] =
    era === "modern"
      ? [
          new ModernClient(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
          new ModernTransport(options),
        ]
      : [new LegacyClient(info), new LegacyTransport(options)];
  const host = {
    client,
    log: "",
    notices: [],
    errors: [],
    toolNames: async () => (await client.listTools()).tools.map(({ name }) => name),
    text: async (name, args = {}) =>
      (await client.callTool({ name, arguments: args })).content.map(({ text }) => text).join("\n"),

    /** Makes a change, and waits for the notice. */
    async hears(method, change) {
      host.notices.length = 0;
      await change();
      await until(method, () => host.notices.includes(`notifications/${method}`));
    },

    /** Makes a change, and waits for the line in the log. */
    async logs(pattern, change) {
      host.log = "";
      await change();
      await until(pattern, () => pattern.test(host.log));
    },

    async subscribe(uris = []) {
      if (era === "legacy") {
        for (const uri of uris) await client.subscribeResource({ uri });
        return;
      }
      const lists = {
        toolsListChanged: true,
        promptsListChanged: true,
        resourcesListChanged: true,
      };
      await client.listen({ ...lists, resourceSubscriptions: uris });
    },
  };
  transport.stderr.on("data", (text) => {
    host.log += text;
  });
  client.fallbackNotificationHandler = async ({ method }) => host.notices.push(method);
  client.onerror = (error) => host.errors.push(error);
  await client.connect(transport);
  t.after(() => client.close());
  return host;
}
