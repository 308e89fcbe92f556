// The official clients: SDK 1 speaks the legacy era, SDK 2 is pinned to the modern one.
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/** Runs `work` with a connected client, started from the root folder with an empty PATH. */
export async function withOfficialClient(era, launch, work) {
  const info = { name: "test", version: "1" };
  const options = { ...launch, env: { PATH: "", ...launch.env }, cwd: "/", stderr: "ignore" };
  const [client, transport] =
    era === "modern"
      ? [
          new ModernClient(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
          new ModernTransport(options),
        ]
      : [new LegacyClient(info), new LegacyTransport(options)];
  await client.connect(transport);
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}
