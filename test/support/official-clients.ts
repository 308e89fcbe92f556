// The official clients: SDK 1 speaks the legacy era, SDK 2 is pinned to the modern one.
import {
  Client as ModernClient,
  StreamableHTTPClientTransport as ModernHttp,
} from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernStdio } from "@modelcontextprotocol/client/stdio";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as LegacyHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const SDKS = {
  modern: {
    Client: ModernClient,
    Stdio: ModernStdio,
    Http: ModernHttp,
    options: { versionNegotiation: { mode: { pin: "2026-07-28" } } },
    elicitation: "elicitation/create",
  },
  legacy: {
    Client: LegacyClient,
    Stdio: LegacyStdio,
    Http: LegacyHttp,
    elicitation: ElicitRequestSchema,
  },
};

/**
 * Runs `work` with a connected client. The target is `{url, headers}`, or a launch, which starts
 * from the root folder with an empty PATH. With a `person`, the client passes forms on to it.
 */
export async function withOfficialClient(era, target, work, { person } = {}) {
  const { Client, Stdio, Http, options, elicitation } = SDKS[era];
  const capabilities = person ? { elicitation: {} } : {};
  const client = new Client({ name: "test", version: "1" }, { ...options, capabilities });
  if (person) client.setRequestHandler(elicitation, ({ params }) => person(params));

  await client.connect(
    target.url
      ? new Http(new URL(target.url), { requestInit: { headers: target.headers } })
      : new Stdio({ ...target, env: { PATH: "", ...target.env }, cwd: "/", stderr: "ignore" }),
  );
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}
