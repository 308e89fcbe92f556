// The Python conformance driver, against the servers that the TypeScript one is held to.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { repository, run } from "../support/cli.ts";
import { assertRan } from "../support/project.ts";
import { generatePython } from "../support/python.ts";
import { eras } from "../support/wire.ts";

const broken = path.join(repository, "test", "fixtures", "broken");
const faults = JSON.parse(readFileSync(path.join(broken, "faults.json"), "utf8"));
/** Only waiting shows these, so they get a short wait. */
const silent = ["never-flushes", "stays-alive", "sends-no-notices"];
const project = await generatePython();

async function drive(era, ...fault) {
  const driver = path.join(repository, "test", "support", "run-conformance.py");
  const server = [process.execPath, path.join(broken, "server.js"), ...fault];
  const timeout = silent.includes(fault[0]) ? "4" : "60";
  const ran = await run(project.launch.command, [driver, era, timeout, ...server], {
    cwd: project.dir,
  });
  assertRan(ran);
  return JSON.parse(ran.stdout);
}

describe("the Python conformance driver", { concurrency: 4 }, () => {
  for (const era of eras) {
    test(`passes a correct server, ${era}`, async () => {
      assert.deepEqual(await drive(era), { findings: [], notes: [] });
    });

    for (const [fault, cause] of Object.entries(faults)) {
      test(`catches ${fault}, ${era}`, async () => {
        const { findings } = await drive(era, fault);
        assert.ok(findings[0]?.includes(cause), findings[0] ?? "nothing was found");
      });
    }
  }
});
