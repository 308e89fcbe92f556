import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { probe } from "../src/inspect/check/probe.ts";
import { Failure } from "../src/system/errors.ts";
import { asking, checkJson, fixture, foreign, problems } from "./support/check.ts";
import { bin, cli, scratchFolder } from "./support/cli.ts";

const broken = (...fault) => ["--", process.execPath, fixture("broken/server.js"), ...fault];
const tool = (name, annotations, more) => ({
  name,
  annotations,
  inputSchema: { type: "object", properties: { n: { type: "integer" } } },
  ...more,
});
const readOnly = { readOnlyHint: true };
const lines = (file) => readFileSync(file, "utf8").trim().split("\n");

async function eventually(condition, what) {
  for (const end = Date.now() + 30_000; !condition(); await sleep(20)) {
    assert.ok(Date.now() < end, what);
  }
}

function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    // A killed orphan keeps its id until it is reaped, which a container may never do.
    const stat = `/proc/${pid}/stat`;
    return !(existsSync(stat) && /\) Z /.test(readFileSync(stat, "utf8")));
  } catch {
    return false;
  }
}

describe("check", { concurrency: 3 }, () => {
  test("passes a correct server in both eras, even with --strict", async () => {
    const { status, report } = await checkJson(["--strict", "--allow-writes", ...broken()]);
    assert.deepEqual(problems(report), []);
    assert.deepEqual(report.eras, { legacy: "2025-11-25", modern: "2026-07-28" });
    assert.deepEqual([status, report.ok, report.server, report.tools], [0, true, "counter", 2]);
  });

  test("fails a MUST, with what was sent, the reply, the rule and the fix", async () => {
    const { status, stdout } = await cli(["check", "--allow-writes", ...broken("skips-a-bound")]);
    assert.equal(status, 1);
    assert.match(
      stdout,
      /FAIL add with amount above its maximum of 10: the call was accepted\n +sent: .*"amount":11.*\n +reply: .*\n +rule: +MUST: .*\n +fix: .*\n +see: .*\/2025-11-25\/server\/tools#security-considerations \(since 2024-11-05\)/,
    );
  });

  test("warns of a missing era, fails on it with --strict, and keeps our habits out", async () => {
    // This server would die of a line that is not JSON, and its refusals name no field.
    const server = foreign({ tools: [tool("look", readOnly)] });
    const { status, report } = await checkJson(server);
    assert.deepEqual(problems(report), ["the server does not speak revision 2026-07-28"]);
    assert.deepEqual([status, report.eras], [0, { legacy: "2025-06-18", modern: null }]);
    assert.equal((await cli(["check", "--strict", ...server])).status, 1);
  });

  test("calls only read-only tools unless writes are allowed, and never open-world ones", async () => {
    const tools = [
      tool("reads", readOnly),
      tool("adds", { readOnlyHint: false, destructiveHint: false }),
      tool("deletes", { destructiveHint: true }),
      tool("claims_in_text", { readOnlyHint: "true" }),
      tool("browses", { readOnlyHint: true, openWorldHint: true }),
      tool("only_titled", { title: "Titled" }),
      tool("unannotated"),
    ];
    const called = async (...flags) => {
      const CALLS = path.join(scratchFolder(), "calls");
      await cli(["check", ...flags, ...foreign({ tools })], { env: { CALLS } });
      return [...new Set(lines(CALLS))].sort();
    };
    assert.deepEqual(await called(), ["reads"]);
    assert.deepEqual(await called("--allow-writes"), [
      "adds",
      "claims_in_text",
      "deletes",
      "reads",
    ]);
  });

  test("does not call a name that a writing tool shares with a read-only one", async () => {
    const CALLS = path.join(scratchFolder(), "calls");
    const tools = [tool("twin", { readOnlyHint: false }), tool("twin", readOnly)];
    const { report } = await checkJson(foreign({ tools }), { env: { CALLS } });
    assert.ok(problems(report).includes("duplicate name: twin"));
    assert.equal(existsSync(CALLS), false);
  });

  test("warns of each host quirk", async () => {
    const input = (more) => ({ inputSchema: { type: "object", properties: {}, ...more } });
    const draft7 = { type: "object", $schema: "http://json-schema.org/draft-07/schema#" };
    const tools = [
      tool("l".repeat(51), readOnly),
      tool("l".repeat(50), readOnly),
      tool("a.b", readOnly),
      tool("union", readOnly, input({ anyOf: [{}] })),
      tool("bare", readOnly, input({ properties: undefined })),
      tool("list", readOnly, input({ properties: { tags: { type: "array" } } })),
      tool("rows", readOnly, input({ properties: { a: { items: { type: ["object", "null"] } } } })),
      tool(
        "levels",
        readOnly,
        input({ properties: { a: { type: "array", items: {}, enum: [1] } } }),
      ),
      tool("remote", readOnly, input({ properties: { a: { $ref: "other.json" } } })),
      tool("old", readOnly, { outputSchema: draft7 }),
      tool("plain"),
    ];
    const { status, report } = await checkJson(foreign({ tools }));
    assert.equal(status, 0);
    assert.deepEqual(problems(report, "hosts"), [
      "schema that does not compile: remote",
      `long name: ${"l".repeat(51)}`,
      "dot in the name: a.b",
      "union at the root of inputSchema: union (anyOf)",
      "inputSchema without properties: bare",
      "array without items: list",
      "list of types in items: rows",
      "enum on an array: levels",
      "draft-07 outputSchema: old",
      "missing annotations: plain",
    ]);
  });

  test("fails invalid schemas, results off a $ref, and an echoed revision", async () => {
    const outputSchema = {
      type: "object",
      properties: { n: { $ref: "#/$defs/n" } },
      $defs: { n: { type: "integer" } },
    };
    const odd = { type: "object", properties: { a: null, b: { minItems: -1, type: "array" } } };
    const tools = [
      tool("typo", readOnly, {
        inputSchema: { type: "object", properties: { n: { type: "int" } } },
      }),
      tool("odd", readOnly, { inputSchema: odd }),
      tool("off", readOnly, { inputSchema: { type: "object", properties: {} }, outputSchema }),
    ];
    const results = {
      off: { content: [], structuredContent: { n: "one" } },
      initialize: {
        protocolVersion: "2999-01-01",
        capabilities: { tools: {} },
        serverInfo: { name: "foreign", version: "1" },
      },
    };
    const { status, report } = await checkJson(foreign({ tools, results }));
    const found = problems(report).join("\n");
    assert.equal(status, 1);
    assert.match(found, /invalid schema: typo \(\/properties\/n\/type .*, odd/);
    assert.match(found, /off: result\.n is "one", but by its output schema it must be integer/);
    assert.match(found, /initialize with an unknown revision: result\.protocolVersion/);
  });

  test("goes on past a tool that does not answer, and a server that ignores discovery", async () => {
    const tools = [tool("hangs", readOnly, { inputSchema: { type: "object", properties: {} } })];
    const server = foreign({ tools, ignores: ["hangs", "server/discover"] });
    const { status, report } = await checkJson(["--timeout", "3", ...server]);
    assert.equal(status, 0);
    assert.ok(report.notes.includes("Not judged: hangs: no reply within 3 s"), report.notes.join());
    assert.equal(report.eras.modern, null);
  });

  test("shows a tool that never succeeded as unverified, not passed", async () => {
    const results = { wordy: { content: [{ type: "text", text: "Error: no such thing" }] } };
    const tools = [
      tool("throws", readOnly),
      tool("wordy", readOnly),
      tool("writes", { readOnlyHint: false }),
    ];
    const { status, stdout } = await cli(["check", ...foreign({ tools, results })]);
    assert.equal(status, 0);
    assert.match(stdout, /No made-up call succeeded: throws, wordy\n +Not called: writes\n/);
    assert.match(stdout, /WARN wordy with n not of type integer: the result reads as an error/);

    const alone = await cli(["check", ...foreign({ tools: tools.slice(0, 1) })]);
    assert.match(
      alone.stdout,
      /\?{4} {2}tools .*no success to judge by: tools that read, invalid arguments/s,
    );
    assert.doesNotMatch(alone.stdout, /PASS {2}tools/);
  });

  test("holds a server only to the rules of its revision", async () => {
    const pair = { type: "array", items: [{ type: "string" }] };
    const tools = [
      tool("pair", readOnly, {
        inputSchema: { type: "object", properties: { pair } },
        outputSchema: { type: "object" },
      }),
      tool("no_content", readOnly, {
        inputSchema: { type: "object", properties: {} },
        outputSchema: { type: "object" },
      }),
    ];
    const results = { no_content: { content: [] } };
    const failures = async (revision) => {
      const { report } = await checkJson(foreign({ tools, results, revision }));
      const failed = report.cases.filter(({ status }) => status === "fail");
      return failed.map(({ name, findings }) => [name, findings[0].since]);
    };
    assert.deepEqual(await failures("2025-03-26"), []);
    assert.deepEqual(await failures("2025-11-25"), [
      ["tools that read", "2025-06-18"],
      ["invalid schema", "2025-11-25"],
    ]);
  });

  test("leaves external resources and prompts alone", async () => {
    const CALLS = path.join(scratchFolder(), "calls");
    const _meta = { "create-mcp-server/external": true };
    const resources = [
      { uri: "a://own", name: "own" },
      { uri: "a://far", name: "far", _meta },
      { uri: "web://1", name: "listed by the template" },
    ];
    const results = {
      "resources/list": { resources },
      "resources/templates/list": {
        resourceTemplates: [
          { uriTemplate: "web://{id}", name: "web", _meta },
          { uriTemplate: "b://{id}", name: "b" },
        ],
      },
      "prompts/list": { prompts: [{ name: "own" }, { name: "far", _meta }] },
    };
    const { report } = await checkJson(["--allow-writes", ...foreign({ results })], {
      env: { CALLS },
    });
    assert.deepEqual(new Set(lines(CALLS)), new Set(["a://own", "own"]));
    assert.ok(report.unverified.some(({ name }) => name === "b://{id}"));
    const leftAlone = report.unverified.filter(({ reason }) => reason.includes("external"));
    assert.deepEqual(
      leftAlone.map(({ name }) => name),
      ["a://far", "web://{id}", "far"],
    );
  });

  test("agrees to nothing that a server asks, and does not fail it for asking", async () => {
    const ANSWERS = path.join(scratchFolder(), "answers");
    const { status, report } = await checkJson(asking, { env: { ANSWERS } });
    assert.deepEqual(
      [status, problems(report)],
      [
        0,
        [
          "a cursor that was never issued: it did not get -32602",
          "a cursor that was never issued: it did not get -32602",
        ],
      ],
    );
    assert.deepEqual(new Set(lines(ANSWERS)), new Set(["cancel"]));
    const asked = (era) =>
      report.unverified
        .filter((each) => each.era === era && each.reason.startsWith("Asked"))
        .map(({ name }) => name);
    assert.deepEqual(asked("legacy"), ["book", "wipe", "asking://diary", "invite"]);
    assert.deepEqual(asked("modern"), ["book", "wipe", "sample", "asking://diary", "invite"]);
  });

  const startFailures = {
    "a missing command": [["--", "no-such-mcp-server"], /command not found: no-such-mcp-server/],
    "an early exit": [broken("entry-point-throws"), /code 1.*Cannot find the settings file/s],
    "text on stdout": [broken("prints-to-stdout"), /"Counter server is ready"/],
    silence: [
      ["--timeout", "0.3", "--", process.execPath, "-e", "setTimeout(() => {}, 120_000)"],
      /no reply within 0.3 s; if it is slow to start, give a longer --timeout/,
    ],
  };
  for (const [name, [args, diagnosis]] of Object.entries(startFailures)) {
    test(`diagnoses ${name}, and so does probe`, async () => {
      const { status, stdout } = await cli(["check", ...args]);
      assert.equal(status, 1);
      assert.match(stdout, diagnosis);

      const [command, ...rest] = args.slice(args.indexOf("--") + 1);
      const options = {
        cwd: scratchFolder(),
        env: {},
        timeout: name === "silence" ? 300 : 60_000,
      };
      await assert.rejects(
        probe({ command, args: rest, env: {} }, options),
        (error) => error instanceof Failure && diagnosis.test(error.message),
      );
    });
  }

  test("probe counts tools, and passes on only the environment it is given", async () => {
    const script = `if (process.env.PATH || process.env.A + process.env.B !== "12") process.exit(9);
      import(require("node:url").pathToFileURL(process.argv[1]))`;
    const args = ["-e", script, fixture("broken/server.js")];
    const launch = { command: process.execPath, args, env: { B: "2" } };
    assert.deepEqual(await probe(launch, { cwd: scratchFolder(), env: { A: "1" } }), { tools: 2 });
  });

  test("leaves no process behind", async () => {
    const pidFile = path.join(scratchFolder(), "pids");
    assert.equal((await cli(["check", ...foreign({ pidFile })])).status, 0);
    await eventually(() => !lines(pidFile).some(isRunning), "a process outlived check");
  });

  test("leaves no process behind when it is interrupted", async () => {
    const pidFile = path.join(scratchFolder(), "pids");
    const server = foreign({ pidFile, ignores: ["initialize"] });
    const child = spawn(process.execPath, [bin, "check", ...server], { stdio: "ignore" });
    await eventually(() => existsSync(pidFile), "the server never started");
    child.kill("SIGINT");
    assert.deepEqual(await once(child, "exit"), [130, null]);
    await eventually(() => !lines(pidFile).some(isRunning), "a process outlived check");
  });

  test("refuses wrong usage with exit 2", async () => {
    for (const [args, message] of [
      [["node", "server.js"], /a command after --/],
      [["--"], /Name a command/],
      [["--url", "localhost:3000"], /http or https URL/],
      [["--url", "http://localhost", "--header", "Bearer hunter22"], /"Name: value"/],
      [["--url", "http://me:hunter22@localhost"], /user and password/],
      [["--timeout", "soon"], /number of seconds/],
      [["--yes"], /mcp-server\.json.*check -- node/],
    ]) {
      const { status, stderr } = await cli(["check", ...args]);
      assert.equal(status, 2, stderr);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /hunter22/);
    }
  });
});
