import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import { describe, test } from "node:test";
import { NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { checkJson, listen, problems } from "../support/check.ts";
import { cli } from "../support/cli.ts";

const token = "s3cret-token-0123456789-0123456789";

function weather(calls = []) {
  const server = new McpServer({ name: "weather", version: "1.0.0" });
  server.registerTool(
    "forecast",
    {
      inputSchema: z.object({
        city: z
          .string()
          .max(20)
          .meta({ "x-mcp-header": "City", examples: ["Plzeň"] }),
        days: z.number().int().min(1).max(7).default(1),
      }),
      outputSchema: z.object({ city: z.string() }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    ({ city }) => {
      calls.push(city);
      return {
        structuredContent: { city },
        content: [{ type: "text", text: JSON.stringify({ city }) }],
      };
    },
  );
  return server;
}

/** A server of an earlier revision that offers nothing. It refuses any Origin with 400. */
function bare(revision) {
  return async (request, response) => {
    const { id, method } = await json(request);
    if (id === undefined || request.headers.origin) {
      return response.writeHead(id === undefined ? 202 : 400).end();
    }
    const serverInfo = { name: "bare", version: "1" };
    const result = {
      initialize: { protocolVersion: revision, capabilities: {}, serverInfo },
      ping: {},
    }[method];
    const outcome = result ? { result } : { error: { code: -32601, message: "No" } };
    response.end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  };
}

describe("check --url", { concurrency: 3 }, () => {
  test("passes an SDK server in both eras, with a token and headers", async (t) => {
    const calls = [];
    const serve = toNodeHandler(createMcpHandler(() => weather(calls)));
    const url = await listen(t, (request, response) => {
      const { authorization, "x-team": team, "x-site": site } = request.headers;
      if (authorization === `Bearer ${token}` && team === "a" && site === "b:c") {
        return serve(request, response);
      }
      response.writeHead(401).end();
    });
    const headers = ["--header", "X-Team: a", "--header", "X-Site:b:c"];
    const { status, report } = await checkJson(["--strict", "--url", url, ...headers], {
      env: { MCP_TOKEN: token },
    });
    assert.deepEqual(problems(report), []);
    assert.deepEqual([status, report.eras], [0, { legacy: "2025-11-25", modern: "2026-07-28" }]);
    assert.deepEqual([new Set(calls), report.notes], [new Set(["Plzeň"]), []]);

    const refused = await cli(["check", "--url", url]);
    assert.equal(refused.status, 1);
    assert.match(refused.stdout, /HTTP 401.*MCP_TOKEN/);
  });

  test("blames the URL, not initialize, where nothing serves MCP", async (t) => {
    const url = await listen(t, (_, response) => response.writeHead(404).end("Not found"));
    const { status, stdout } = await cli(["check", "--url", url]);
    assert.equal(status, 1);
    assert.match(stdout, /HTTP 404 Not Found: this is no Streamable HTTP endpoint.*Check the URL/s);
  });

  test("keeps and ends a legacy session, and fails an unchecked Origin", async (t) => {
    const sessions = new Map();
    const handle = async (request, response) => {
      let transport = sessions.get(request.headers["mcp-session-id"]);
      if (!transport) {
        transport = new NodeStreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          onsessioninitialized: (id) => sessions.set(id, transport),
          onsessionclosed: (id) => sessions.delete(id),
        });
        await weather().connect(transport);
      }
      await transport.handleRequest(request, response);
    };
    const { status, report } = await checkJson([
      "--url",
      await listen(t, handle, { checksOrigin: false }),
    ]);
    assert.deepEqual(problems(report), [
      "a foreign Origin: the status is 200",
      "the server does not speak revision 2026-07-28",
    ]);
    assert.deepEqual([status, report.tools, sessions.size], [1, 1, 0]);
  });

  test("holds a server only to the statuses of its revision", async (t) => {
    const found = async (revision) => {
      const url = await listen(t, bare(revision), { checksOrigin: false });
      return problems((await checkJson(["--url", url])).report, "http");
    };
    const header = "an unsupported MCP-Protocol-Version: the status is 200";
    assert.deepEqual(await found("2025-03-26"), []);
    assert.deepEqual(await found("2025-06-18"), [header]);
    assert.deepEqual(await found("2025-11-25"), ["a foreign Origin: the status is 400", header]);
  });

  test("waits out a short rate limit, and says that a long one cut it short", async (t) => {
    const checkLimited = async (isLimited, seconds) => {
      const serve = toNodeHandler(createMcpHandler(() => weather()));
      let count = 0;
      const url = await listen(t, (request, response) =>
        isLimited(++count)
          ? response.writeHead(429, { "retry-after": seconds }).end()
          : serve(request, response),
      );
      return checkJson(["--url", url]);
    };

    const brief = await checkLimited((count) => count % 10 === 0, "0.05");
    assert.deepEqual([brief.status, problems(brief.report)], [0, []]);
    assert.match(brief.report.notes.join(), /HTTP 429\), so the check waited/);

    const long = await checkLimited((count) => count > 20, "600");
    const limited = "the server limited the rate of requests (HTTP 429) for another 600 s";
    assert.deepEqual([long.report.failures, problems(long.report)], [0, [limited, limited]]);

    const total = await checkLimited(() => true, "600");
    assert.deepEqual(
      [total.status, total.report.passed, problems(total.report)],
      [1, 0, [limited]],
    );
  });

  test("warns of a server that speaks only the modern era", async (t) => {
    const handler = createMcpHandler(() => weather(), { legacy: "reject" });
    const { status, report } = await checkJson(["--url", await listen(t, toNodeHandler(handler))]);
    assert.deepEqual(problems(report), ["the server does not speak the initialize handshake"]);
    assert.equal(status, 0);
  });

  test("hides a credential that the server quotes back, even where the quote is cut", async (t) => {
    const url = await listen(t, ({ headers }, response) =>
      response.end(`${headers["x-key"]} ${"-".repeat(160)} ${headers.authorization}`),
    );
    for (const format of [[], ["--json"]]) {
      const args = [
        "check",
        ...format,
        "--url",
        `${url}?key=in-the-query`,
        "--header",
        "X-Key: other-key",
      ];
      const { status, stdout, stderr } = await cli(args, { env: { MCP_TOKEN: token } });
      assert.equal(status, 1);
      assert.match(stdout, /\[hidden\] -+ Bearer \[hidden\]…/);
      assert.doesNotMatch(stdout + stderr, /s3cret|other-key|in-the-query/);
    }
  });

  test("does not follow a redirect with the token", async (t) => {
    let followed = false;
    const location = await listen(t, (_, response) => {
      followed = true;
      response.end();
    });
    const url = await listen(t, (_, response) => response.writeHead(307, { location }).end());
    const { status, stdout } = await cli(["check", "--url", url], { env: { MCP_TOKEN: token } });
    assert.deepEqual([status, followed], [1, false]);
    assert.ok(stdout.includes(`Check ${location} instead`), stdout);
  });

  test("diagnoses a dropped connection and a silent server", async (t) => {
    const dropped = await cli(["check", "--url", await listen(t, (request) => request.destroy())]);
    assert.equal(dropped.status, 1);
    assert.match(dropped.stdout, /the connection failed/);
    const silent = await cli(["check", "--timeout", "0.2", "--url", await listen(t, () => {})]);
    assert.equal(silent.status, 1);
    assert.match(silent.stdout, /no reply within 0.2 s/);
  });
});
