import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { allCases } from "../src/inspect/check/cases/index.ts";
import { explain } from "../src/inspect/check/finding.ts";
import { runCases } from "../src/inspect/check/run.ts";
import { StdioConnection } from "../src/inspect/client/stdio.ts";
import { repository } from "./support/cli.ts";

const broken = path.join(repository, "test", "fixtures", "broken");
const faults = JSON.parse(readFileSync(path.join(broken, "faults.json"), "utf8"));
/** Only waiting shows these, so they get a short wait once the server is up. */
const silent = ["never-flushes", "stays-alive", "sends-no-notices"];
process.setMaxListeners(0);

async function run(era, fault) {
  const args = [path.join(broken, "server.js"), ...(fault ? [fault] : [])];
  const server = new StdioConnection({ command: process.execPath, args }, { cwd: broken, env: {} });
  try {
    const timeout = silent.includes(fault) ? 4000 : 60_000;
    return await runCases(allCases, server, {
      era,
      timeout,
      startAllowance: 0,
      runtime: "stdlib",
      mayCall: () => true,
    });
  } finally {
    await server.close();
  }
}

test("each MUST names its section of the specification", () => {
  const rules = allCases.flatMap(({ expect }) => expect);
  const unsourced = rules.filter(
    ({ level, section, projectOnly }) => level === "must" && !section && !projectOnly,
  );
  assert.deepEqual(unsourced, []);
});

describe("the conformance cases", { concurrency: 6 }, () => {
  for (const era of ["legacy", "modern"]) {
    test(`pass a correct server, ${era}`, async () => {
      const { outcomes, unverified } = await run(era);
      assert.deepEqual(outcomes.flatMap(({ findings }) => findings).map(explain), []);
      assert.deepEqual(unverified, []);
      assert.equal(outcomes.at(-1).name, "exit code");
    });

    for (const [fault, cause] of Object.entries(faults)) {
      test(`catch ${fault}, ${era}`, async () => {
        const { outcomes } = await run(era, fault);
        const [first] = outcomes.flatMap(({ findings }) => findings);
        assert.ok(first, "nothing was found");
        assert.ok(explain(first).includes(cause), explain(first));
      });
    }
  }
});
