// The rules of Streamable HTTP, which are about statuses and headers rather than messages.
import { parseJson } from "../../../system/json.ts";
import { bodyText, type HttpConnection } from "../../client/http.ts";
import type { HeaderValues } from "../../client/http-headers.ts";
import { show } from "../../client/json.ts";
import type { Era, Message } from "../../client/protocol.ts";
import { findingOf } from "../finding.ts";
import { faultFinding } from "../run.ts";
import { holdsIn, sections } from "../sections.ts";
import type { Session } from "../session.ts";
import type { Exchange, Outcome, Rule } from "../types.ts";

interface HttpRule extends Rule {
  /** By default, any status that refuses. */
  status?: number;
  code?: number;
}

interface HttpCase {
  name: string;
  era?: Era;
  /** Only a local server is certain not to serve a page on a made-up origin. */
  loopbackOnly?: boolean;
  method?: string;
  headers?: HeaderValues;
  /** The first that holds in the server's revision is applied. */
  rules: HttpRule[];
}

const headerMismatch: HttpRule = {
  level: "must",
  section: sections.headerValidation,
  status: 400,
  code: -32020,
  rule: "A request whose headers are missing or differ from its body gets HTTP 400 and -32020.",
  fix: "Compare MCP-Protocol-Version, Mcp-Method and Mcp-Name with the body.",
};

const originIsValidated: HttpRule = {
  level: "must",
  section: sections.origin,
  rule: "A server validates the Origin header.",
  fix: "Allow only known origins, or any web page can reach this server by DNS rebinding.",
};

const cases: HttpCase[] = [
  {
    name: "a foreign Origin",
    loopbackOnly: true,
    headers: { origin: "http://conformance.invalid" },
    rules: [
      {
        ...originIsValidated,
        since: "2025-11-25",
        status: 403,
        rule: "A server validates the Origin header, and answers an invalid one with HTTP 403.",
      },
      originIsValidated,
    ],
  },
  {
    name: "an unsupported MCP-Protocol-Version",
    era: "legacy",
    headers: { "mcp-protocol-version": "1999-01-01" },
    rules: [
      {
        level: "must",
        section: sections.versionHeader,
        status: 400,
        rule: "An invalid or unsupported MCP-Protocol-Version header gets HTTP 400.",
        fix: "Compare the header with the revisions that the server supports.",
      },
    ],
  },
  {
    name: "a wrong Mcp-Method",
    era: "modern",
    headers: { "mcp-method": "tools/list" },
    rules: [headerMismatch],
  },
  {
    name: "no Mcp-Method",
    era: "modern",
    headers: { "mcp-method": undefined },
    rules: [headerMismatch],
  },
  {
    name: "the status of an unknown method",
    era: "modern",
    method: "conformance/unknown",
    rules: [
      {
        level: "must",
        section: sections.versionHeader,
        since: "2026-07-28",
        status: 404,
        code: -32601,
        rule: "An unknown method gets HTTP 404 and -32601.",
        fix: "Set the status as well as the error.",
      },
    ],
  },
];

export async function runHttpCases(
  connection: HttpConnection,
  session: Session,
): Promise<Outcome[]> {
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(connection.endpoint.url.hostname);
  const outcomes: Outcome[] = [];

  for (const httpCase of cases) {
    const { name, era = session.options.era, loopbackOnly, rules } = httpCase;
    const rule = rules.find((each) => holdsIn(each, session.revision));
    if (!rule || era !== session.options.era || (loopbackOnly && !isLoopback)) {
      continue;
    }

    const seen = await attempt(httpCase, rule, connection, session);
    if (connection.wasAbandoned) {
      const findings = [faultFinding("cutShort", String(connection.ended), seen, session)];
      return [...outcomes, { group: "http", name, findings }];
    }
    const finding = findingOf(rule, `${name}: ${seen.problem}`, seen, session.revision);
    outcomes.push({ group: "http", name, findings: seen.problem ? [finding] : [] });
  }
  return outcomes;
}

async function attempt(
  { method, headers }: HttpCase,
  { status, code }: HttpRule,
  connection: HttpConnection,
  session: Session,
): Promise<Exchange> {
  const { era, timeout } = session.options;
  const sent = session.request(method ?? (era === "modern" ? "server/discover" : "ping"));

  try {
    const response = await connection.post(sent, headers, timeout);
    if (response.ok) {
      await response.body?.cancel();
      return { sent, problem: `the status is ${response.status}` };
    }

    const reply = parseJson(await bodyText(response)) as Message | undefined;
    if (status && response.status !== status) {
      return { sent, reply, problem: `the status is ${response.status}` };
    }
    if (code && reply?.error?.code !== code) {
      return { sent, reply, problem: `the error code is ${show(reply?.error?.code)}` };
    }
    return { sent, reply };
  } catch (error) {
    return { sent, problem: `no response: ${(error as Error).message}` };
  }
}
