// Correct servers that are slow. Only waiting shows these.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { checkJson, fixture, foreign, problems } from "../support/check.ts";
import { cli } from "../support/cli.ts";

const slowTool = {
  name: "slow",
  annotations: { readOnlyHint: true },
  inputSchema: { type: "object", properties: {} },
};

describe("a slow server", { concurrency: true }, () => {
  test("is named as slow to start, and checked all the same", async () => {
    const { status, report } = await checkJson([
      "--timeout",
      "2",
      ...foreign({ startDelay: 2100 }),
    ]);
    assert.deepEqual([status, report.eras.legacy], [0, "2025-06-18"]);
    assert.match(problems(report)[0], /^a slow start: .* --timeout is 2 s/);
  });

  test("is not taken for unflushed if it starts just as input ends", async () => {
    const { status, stdout } = await cli([
      "check",
      "--timeout",
      "1",
      ...foreign({ startDelay: 2100 }),
    ]);
    assert.equal(status, 1);
    assert.match(stdout, /slow.*--timeout/s);
    assert.doesNotMatch(stdout, /not flushed/);
  });

  test("is told from one that does not flush", async () => {
    const server = [process.execPath, fixture("broken/server.js"), "never-flushes"];
    const { stdout } = await cli(["check", "--timeout", "3", "--", ...server]);
    assert.match(stdout, /FAIL .*output is not flushed/);
  });

  test("does not fail for being busy with one call", async () => {
    const { report } = await checkJson([
      "--timeout",
      "3",
      ...foreign({ tools: [slowTool], blocks: "slow" }),
    ]);
    assert.equal(report.failures, 0);
    assert.match(
      problems(report).join(),
      /slow: no reply within 3 s, and the server answers nothing else/,
    );
  });

  test("is given up by call only with --timeout", async () => {
    const { status, stderr } = await cli([
      "call",
      "slow",
      "--timeout",
      "3",
      ...foreign({ tools: [slowTool], blocks: "slow" }),
    ]);
    assert.equal(status, 1);
    assert.match(stderr, /No reply to tools\/call: nothing came within 3 s/);
  });
});
