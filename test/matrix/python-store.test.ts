// What only the Python store can get wrong: Python brings whichever SQLite it was built with.
import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.ts";
import { failedStart } from "../support/postgres-variants.ts";
import { pythonVariant } from "../support/python.ts";

const variant = pythonVariant("Python", []);

/** Each makes the sqlite3 module answer as such a build does. */
const builds = {
  "3.34.1": `sqlite3.sqlite_version, sqlite3.sqlite_version_info = "3.34.1", (3, 34, 1)`,
  "without FTS5": [
    "class Plain(sqlite3.Connection):",
    "    def execute(self, text):",
    `        options = "SELECT * FROM pragma_compile_options WHERE compile_options != 'ENABLE_FTS5'"`,
    `        return super().execute(text.replace("PRAGMA compile_options", options))`,
    "sqlite3.connect = Plain",
  ].join("\n"),
};

for (const [build, disguise] of Object.entries(builds)) {
  test(`SQLite ${build} stops the start with what is needed, and makes no file`, async (t) => {
    const { launch } = await variant.shared();
    const env = { ...(await variant.data(t)), PYTHONPATH: scratchFolder() };
    writeFileSync(path.join(env.PYTHONPATH, "sitecustomize.py"), `import sqlite3\n${disguise}\n`);

    const said = await failedStart(t, launch, env);
    assert.match(said, /needs SQLite 3\.35 or later with FTS5/);
    assert.ok(said.includes(build), said);
    assert.ok(!existsSync(env.MCP_DATABASE));
  });
}
