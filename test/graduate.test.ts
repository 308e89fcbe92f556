import assert from "node:assert/strict";
import { test } from "node:test";
import { cli } from "./support/cli.ts";
import { edit, editJson, grown, read, snapshot, written } from "./support/grow.ts";
import { assertRan } from "./support/project.ts";

test("graduate changes the runtime and the manifest, shows that, and keeps the user's keys", async () => {
  const dir = await written("--domain", "tickets");
  for (const file of [
    "src/tools/tickets_get.ts",
    "src/entities.ts",
    "src/main.ts",
    "test/tickets.test.ts",
  ])
    edit(dir, file, (text) => `${text}// mine\n`);
  editJson(dir, "package.json", (manifest) => {
    Object.assign(manifest, { version: "2.0.0", dependencies: { own: "1" } });
  });
  const before = snapshot(dir);
  const result = await cli(["graduate", dir, "--no-install"]);
  assertRan(result);
  assert.match(result.stdout, /change +src\/mcp\/serve\.ts/);
  const changed = Object.entries(snapshot(dir))
    .filter(([file, text]) => before[file] !== text && !/^(src|vendor)\/mcp\//.test(file))
    .map(([file]) => file);
  assert.deepEqual(changed, [".mcp-server.lock", "README.md", "mcp-server.json", "package.json"]);
  const { version, dependencies } = JSON.parse(read(dir, "package.json"));
  assert.deepEqual([version, dependencies.own], ["2.0.0", "1"]);
  assert.ok(dependencies["@modelcontextprotocol/server"]);
  assert.deepEqual((await grown(dir, "graduate")).files, []);
});
