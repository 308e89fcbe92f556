// Generated projects under check and call, as their owner changes them.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { checkJson, problems } from "../support/check.ts";
import { cli } from "../support/cli.ts";
import { generate } from "../support/project.ts";

function addTool(dir, name, { run, hints = "readOnly" }) {
  const source = `
    import * as mcp from "../mcp/index.ts";
    const { readOnly, openWorld } = mcp;
    export default mcp.tool({
      title: "Mine",
      description: "Mine.",
      annotations: ${hints},
      inputSchema: mcp.object({}),
      run: ${run},
    });
    export { readOnly, openWorld };`;
  writeFileSync(path.join(dir, "src", "tools", `${name}.ts`), source);
}

describe("a generated project", { concurrency: 2 }, () => {
  test("passes check --strict, which writes no record, and fails once a tool crashes", async () => {
    const { dir } = await generate(["--node", "20", "--runtime", "sdk"]);
    const clean = await checkJson(["--strict", dir]);
    assert.deepEqual([problems(clean.report), clean.status], [[], 0]);
    assert.deepEqual(clean.report.eras, { legacy: "2025-11-25", modern: "2026-07-28" });
    const listed = await cli(["call", "notes_list", "--json"], { cwd: dir });
    assert.deepEqual(JSON.parse(listed.stdout).structuredContent.items, []);

    addTool(dir, "mine", { run: '(): string => { throw new TypeError("my fault"); }' });
    addTool(dir, "far", { run: "(): string => process.exit(3)", hints: "openWorld(readOnly)" });
    const { status, stdout } = await cli(["check", dir]);
    assert.equal(status, 1);
    assert.match(stdout, /FAIL mine: it crashed. The server's stderr:.*TypeError: my fault/s);
    assert.match(stdout, /Not called: .*far/);
  });

  test("is rebuilt by call, which hides its secrets and says what to install", async () => {
    const { dir } = await generate(["--node", "20"]);
    const call = (...words) => cli(["call", "--dir", dir, ...words]);
    await cli(["add", "env", "MINE", "--secret", "--optional"], { cwd: dir });
    writeFileSync(path.join(dir, ".env"), "\ufeffexport MINE='hunter#22'\r\n");
    addTool(dir, "mine", { run: '(): string => { throw new Error("bad " + process.env.MINE); }' });

    const crashed = await call("mine");
    assert.equal(crashed.status, 1);
    assert.match(crashed.stderr, /failed unexpectedly.*stderr:.*Error: bad \[hidden\]\n +at /s);

    const created = await call("notes_create", "title=007", "tags=a,b");
    const { id, title, tags } = JSON.parse(created.stdout);
    assert.deepEqual([title, tags], ["007", ["a", "b"]]);
    assert.equal(JSON.parse((await call("--resource", `notes://${id}`)).stdout).title, "007");

    rmSync(path.join(dir, "node_modules"));
    const bare = await call("notes_list");
    assert.equal(bare.status, 1);
    assert.match(bare.stderr, /dependencies are not installed.*npm install/s);
  });
});
