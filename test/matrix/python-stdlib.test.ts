// `npm test` runs the records suite on the Python at hand. These run on Debian's, an early 3.11.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { durabilitySuite } from "../suites/durability.ts";
import { runtimeSuite } from "../suites/runtime.ts";
import { sqliteFileSuite } from "../suites/sqlite-file.ts";
import { variant } from "../suites/variant.ts";
import { scratchFolder } from "../support/cli.ts";
import { writeSource } from "../support/probes.ts";
import { provided } from "../support/provided.ts";
import { generatePython } from "../support/python.ts";
import { connect } from "../support/wire.ts";

const stdlib = variant("Python, stdlib", [], {
  async create(flags) {
    const project = await generatePython(flags);
    return { ...project, launch: { ...project.launch, command: provided("OLD_PYTHON") } };
  },
});
for (const suite of [runtimeSuite, durabilitySuite, sqliteFileSuite]) suite(stdlib);

test("garbage is collected once the server is up, and an open file is flushed at its end", async (t) => {
  const project = await generatePython(["--domain", "blank"]);
  const log = path.join(scratchFolder(), "calls.log");
  const source = `import gc
from ..mcp import ADDITIVE, tool

log = open(${JSON.stringify(log)}, "w")

@tool(title="T", description="For tests", annotations=ADDITIVE)
def note() -> str:
    log.write("called")
    return str(gc.isenabled())
`;
  writeSource(project, "tools/note.py", source);
  const wire = await connect(t, project.launch);
  assert.equal((await wire.result("tools/call", { name: "note" })).content[0].text, "True");
  assert.equal(await wire.end(), 0);
  assert.equal(readFileSync(log, "utf8"), "called");
});
