// A project's own tests stay away from its real data, whatever variables they set.
import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { run } from "./support/cli.ts";
import { assertRan, generate } from "./support/project.ts";

test("TypeScript", async () => {
  const { dir } = await generate(["--node", "20"]);
  const source = `import { test } from "node:test";
import { startServer } from "./client.ts";
test("writes", async (t) => {
  await (await startServer(t, { API_KEY: "x" })).call("notes_create", { title: "a" });
});`;
  writeFileSync(path.join(dir, "test", "keyed.ts"), source);
  assertRan(await run(process.execPath, ["--import", "tsx", "test/keyed.ts"], { cwd: dir }));
  assert.ok(!existsSync(path.join(dir, "data")));
});

test("Python", async () => {
  const { dir, launch } = await generate(["--language", "python"]);
  const source = `from tests.client import start_server
with start_server({"API_KEY": "x"}) as client:
    client.call("notes_create", {"title": "a"})`;
  assertRan(await run(launch.command, ["-c", source], { cwd: dir }));
  assert.ok(!existsSync(path.join(dir, "data")));
});
