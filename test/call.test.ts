import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { describe, test } from "node:test";
import { NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { readArguments } from "../src/inspect/call/arguments.ts";
import { runCallLine } from "../src/inspect/call/line.ts";
import { formAsker } from "../src/inspect/call/questions.ts";
import { parseRequest } from "../src/inspect/call/request.ts";
import { Client } from "../src/inspect/client/client.ts";
import { commandTarget, urlTarget } from "../src/inspect/client/target.ts";
import { askingServer } from "./fixtures/check/asking.js";
import { asking, fixture, foreign, listen } from "./support/check.ts";
import { cli, scratchFolder } from "./support/cli.ts";
import { inTerminal, keys, needsTerminal } from "./support/terminal.ts";

const inputSchema = {
  type: "object",
  properties: {
    text: { type: "string" },
    count: { type: "integer" },
    ratio: { anyOf: [{ type: "number" }, { type: "null" }] },
    either: { type: ["integer", "string"] },
    done: { type: "boolean" },
    level: { enum: [1, 2, "max"] },
    tags: { type: "array", items: { type: "string" } },
    points: { type: "array", items: { $ref: "#/$defs/point" } },
    ids: { type: "array", items: { type: "integer" } },
    anything: {},
  },
  $defs: { point: { type: "object" } },
};
const tools = [
  { name: "echo", description: "Say it back. Then stop.", inputSchema },
  { name: "leak", inputSchema: { type: "object" } },
];
const server = foreign({ tools });
const counter = (...fault) => ["--", process.execPath, fixture("broken/server.js"), ...fault];

describe("NAME=VALUE", () => {
  const read = (words, args, schema = inputSchema) =>
    readArguments("echo", schema, parseRequest(["echo", ...words], { args }).given);

  test("is read by the schema", () => {
    for (const [words, expected] of [
      [["text=007", "count=007", "either=5"], { text: "007", count: 7, either: "5" }],
      [["text=a=b", "ratio=-.5", "done=True"], { text: "a=b", ratio: -0.5, done: true }],
      [["text=", "tags=", "ratio=null"], { text: "", tags: [], ratio: null }],
      [["text=[1]", "level=2", "anything=[1]"], { text: "[1]", level: 2, anything: [1] }],
      [["tags=a, 1", "ids=1,2", "anything=x"], { tags: ["a", "1"], ids: [1, 2], anything: "x" }],
      [["tags=a,b", "tags=c", "ids=[3]"], { tags: ["a,b", "c"], ids: [3] }],
      [['points={"x":1,"y":2}'], { points: [{ x: 1, y: 2 }] }],
    ]) {
      assert.deepEqual(read(words), expected);
    }
  });

  test("adds to --args, and wins over it", () => {
    assert.deepEqual(read(["count=2"], '{"count": 1, "text": "a"}'), { count: 2, text: "a" });
  });

  test("may have any name where the schema allows others", () => {
    const open = { properties: {}, additionalProperties: { type: "integer" } };
    assert.equal(JSON.stringify(read(["__proto__=1"], undefined, open)), '{"__proto__":1}');
  });

  test("is refused with the cause", () => {
    for (const [words, args, message, schema] of [
      [["count=1.5"], undefined, /count takes a whole number/],
      [["count="], undefined, /count takes a whole number/],
      [["count=9007199254740993"], undefined, /too large/],
      [["ids=1,x"], undefined, /Each item of ids takes a whole number/],
      [["tags=[a,b]"], undefined, /dropped its quotes/],
      [["text=a", "text=b"], undefined, /given 2 times/],
      [["text=Buy", "milk"], undefined, /Argument 2 is not of the form NAME=VALUE/],
      [["cuont=1"], undefined, /no argument "cuont". Did you mean count\?/],
      [[], '{"Text": "a"}', /Did you mean text\?/],
      [[], "[1]", /one JSON object/],
      [[], undefined, /echo needs count\./, { ...inputSchema, required: ["count"] }],
    ]) {
      assert.throws(() => read(words, args, schema), { message, exitCode: 2 });
    }
  });
});

describe("call", { concurrency: 3 }, () => {
  test("lists what a server offers", async () => {
    const { status, stdout } = await cli(["call", ...counter()]);
    assert.equal(status, 0);
    assert.match(stdout, /^counter .*\n\nTools\n {2}add amount=<integer>\n {4}The counter's add\n/);
    assert.match(stdout, /Resources .*\n {2}counter:\/\/total/);
  });

  test("prints a result once, and with --json as the protocol has it", async () => {
    const plain = await cli(["call", "add", "amount=3", ...counter()]);
    assert.deepEqual(plain, { status: 0, stdout: '{\n  "total": 3\n}\n', stderr: "" });
    const { stdout } = await cli([
      "call",
      "--json",
      "--era",
      "modern",
      "--resource",
      "counter://total",
      ...counter(),
    ]);
    const { contents, resultType } = JSON.parse(stdout);
    assert.deepEqual([contents, resultType], [[{ uri: "counter://total", text: "0" }], "complete"]);
  });

  test("exits 1 on isError, with the server's stderr and without its secrets", async () => {
    const env = { API_KEY: 'hunter"22-key', DB: "postgres://me:hunter%4033@localhost/db" };
    const { status, stdout, stderr } = await cli(["call", "leak", "--json", ...server], { env });
    assert.deepEqual([status, JSON.parse(stdout).isError], [1, true]);
    assert.match(stderr, /The server's stderr:\nError: bad key \[hidden\]\n +at leak/);
    assert.doesNotMatch(stdout + stderr, /hunter/);
  });

  test("explains a server that does not start, and one that does not answer", async () => {
    const dead = await cli(["call", ...counter("entry-point-throws")]);
    assert.equal(dead.status, 1);
    assert.match(dead.stderr, /exited with code 1.*Cannot find the settings file/s);

    const client = await Client.open(commandTarget(foreign({ tools, ignores: ["echo"] }).slice(1)));
    const pending = client.request("tools/call", { name: "echo" });
    await Promise.all([
      assert.rejects(pending, /No reply to tools\/call: the server exited/),
      client.close(),
    ]);
  });

  test("exits 2 on bad input", async () => {
    for (const [args, message] of [
      [["ecoh", ...server], /no tool "ecoh". Did you mean echo\?/],
      [["--resource", "a://b", "echo"], /URI alone/],
      [["--dir", ".", ...server], /one server at a time/],
      [[], /mcp-server\.json.*call -- node/],
    ]) {
      const { status, stderr } = await cli(["call", ...args]);
      assert.equal(status, 2, stderr);
      assert.match(stderr, message);
    }
  });

  test("shows progress over HTTP, sends the token, and cannot be asked without a terminal", async (t) => {
    const serve = toNodeHandler(createMcpHandler(askingServer));
    const url = await listen(t, (request, response) =>
      request.headers.authorization === "Bearer s3cret"
        ? serve(request, response)
        : response.writeHead(401).end(),
    );
    const options = { env: { MCP_TOKEN: "s3cret" } };
    assert.deepEqual(await cli(["call", "count", "--url", url], options), {
      status: 0,
      stdout: "counted\n",
      stderr: "Counting (1 of 2)\nCounting (2 of 2)\n",
    });

    const { status, stderr } = await cli(["call", "wipe", "--url", url], options);
    assert.equal(status, 1);
    assert.match(stderr, /-32021.*run this in a terminal/s);
  });

  for (const era of ["legacy", "modern"]) {
    test(`passes two rounds of questions to the terminal, ${era}`, needsTerminal, async (t) => {
      const terminal = inTerminal(t, ["call", "book", "--era", era, ...asking], {
        cwd: scratchFolder(),
      });
      const answer = (prompt, line) => terminal.on(prompt, line, keys.enter);
      await answer("Email (email): ", "nobody");
      await answer('Email must match format "email"', "a@example.com");
      await answer("seats [2]: ", "");
      await answer("note (optional): ", "");
      await answer("dish: ", "2");
      await answer("sides (", "kale, 1");
      await answer("wine (", "n");

      const { status, screen } = await terminal.ended();
      const who = { email: "a@example.com", seats: 2 };
      const meal = { dish: "r", sides: ["kale", "peas"], wine: false };
      assert.ok(screen.includes(JSON.stringify({ who, meal })), screen);
      assert.equal(status, 0);
    });
  }
});

describe("an open client", () => {
  test("runs lines, and agrees only to a yes", async (t) => {
    const typed = ["", undefined, ":decline", "y", "yes"];
    const ask = formAsker(async () => typed.shift());
    const client = await Client.open(commandTarget(asking.slice(1)), { ask });
    t.after(() => client.close());
    const errors = t.mock.method(console, "error", () => {});
    const printed = t.mock.method(console, "log", () => {});

    const statuses = [];
    for (const line of [
      "wipe",
      "wipe",
      "book",
      "--json --prompt 'invite'",
      "--json --resource asking://diary",
      "wipe 'open",
    ]) {
      statuses.push(await runCallLine(client, line));
    }
    assert.deepEqual(statuses, [1, 1, 1, 0, 0, 2]);
    const complaints = errors.mock.calls.map(({ arguments: [text] }) => text).join("\n");
    assert.deepEqual(complaints.match(/(?<=The answer was )\w+/g), [
      "decline",
      "cancel",
      "decline",
    ]);
    const [prompt, resource] = printed.mock.calls.map(({ arguments: [text] }) => JSON.parse(text));
    assert.deepEqual(
      [prompt.messages[0].content.text, resource.contents[0].text],
      ['{"sure":{}}', '{"sure":{}}'],
    );
  });

  test("falls back to a legacy HTTP session, and does not count the person's time", async (t) => {
    let transport: NodeStreamableHTTPServerTransport;
    const url = await listen(t, async (request, response) => {
      if (!request.headers["mcp-session-id"]) {
        transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
        await askingServer().connect(transport);
      }
      await transport.handleRequest(request, response);
    });
    const ask = async () => {
      await new Promise((resolve) => setTimeout(resolve, 1700));
      return { action: "accept", content: {} };
    };
    const client = await Client.open(urlTarget(url, [], 0), { ask, timeout: 1500 });
    t.after(() => client.close());

    const { content } = await client.request("tools/call", { name: "wipe" });
    assert.deepEqual([client.era, content[0].text], ["legacy", '{"sure":{}}']);
  });

  test("asks for the rest of an event stream that ends before its reply", async (t) => {
    const url = await listen(t, ({ method, headers }, response) => {
      const reply = {
        jsonrpc: "2.0",
        id: 1,
        result: { protocolVersion: headers["last-event-id"] },
      };
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(
        method === "GET" ? `data: ${JSON.stringify(reply)}\n\n` : "id: first\nretry: 10\ndata:\n\n",
      );
    });
    const client = await Client.open(urlTarget(url, [], 0), { era: "legacy" });
    t.after(() => client.close());
    assert.equal(client.revision, "first");
  });
});
