// The rules of Streamable HTTP, which are about statuses and headers rather than messages.

import { bodyText, type HttpConnection } from "../client/http.ts";
import { type Era, type Message, type Outcome, parseJson, type Run, show } from "./driver.ts";

interface HttpCase {
  name: string;
  era?: Era;
  /** Only a local server is certain not to serve a page on a made-up origin. */
  loopbackOnly?: boolean;
  method?: string;
  headers?: Record<string, string | undefined>;
  status: number;
  code?: number;
  rule: string;
  fix: string;
}

const mismatch = {
  era: "modern",
  status: 400,
  code: -32020,
  rule: "A request whose headers are missing or differ from its body gets HTTP 400 and -32020.",
  fix: "Compare MCP-Protocol-Version, Mcp-Method and Mcp-Name with the body.",
} satisfies Partial<HttpCase>;

const cases: HttpCase[] = [
  {
    name: "a foreign Origin",
    loopbackOnly: true,
    headers: { origin: "http://conformance.invalid" },
    status: 403,
    rule: "A server validates the Origin header, and answers an invalid one with HTTP 403.",
    fix: "Allow only known origins, or any web page can reach this server by DNS rebinding.",
  },
  {
    name: "an unsupported MCP-Protocol-Version",
    era: "legacy",
    headers: { "mcp-protocol-version": "1999-01-01" },
    status: 400,
    rule: "An invalid or unsupported MCP-Protocol-Version header gets HTTP 400.",
    fix: "Compare the header with the revisions that the server supports.",
  },
  { ...mismatch, name: "a wrong Mcp-Method", headers: { "mcp-method": "tools/list" } },
  { ...mismatch, name: "no Mcp-Method", headers: { "mcp-method": undefined } },
  {
    name: "the status of an unknown method",
    era: "modern",
    method: "conformance/unknown",
    status: 404,
    code: -32601,
    rule: "An unknown method gets HTTP 404 and -32601.",
    fix: "Set the status as well as the error.",
  },
];

export async function runHttpCases(connection: HttpConnection, run: Run): Promise<Outcome[]> {
  const { era, timeout } = run.session.options;
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(connection.endpoint.url.hostname);
  const outcomes: Outcome[] = [];
  for (const { name, rule, fix, status, code, ...each } of cases) {
    if ((each.era && each.era !== era) || (each.loopbackOnly && !isLoopback)) continue;
    const sent = run.session.request(
      each.method ?? (era === "modern" ? "server/discover" : "ping"),
    );
    let problem: string | undefined;
    let reply: Message | undefined;
    try {
      const response = await connection.post(sent, each.headers, timeout);
      if (response.ok) await response.body?.cancel();
      else reply = parseJson(await bodyText(response)) as Message | undefined;
      if (response.status !== status) problem = `the status is ${response.status}`;
      else if (code && reply?.error?.code !== code) {
        problem = `the error code is ${show(reply?.error?.code)}`;
      }
    } catch (error) {
      problem = `no response: ${(error as Error).message}`;
    }
    const finding = {
      level: "must" as const,
      problem: `${name}: ${problem}`,
      sent,
      reply,
      rule,
      fix,
    };
    outcomes.push({ group: "http", name, findings: problem ? [finding] : [] });
  }
  return outcomes;
}
