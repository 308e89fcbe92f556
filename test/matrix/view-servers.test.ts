// Each runtime serves views. shipping.test.ts reads one over HTTP, and from packages and images.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { readView } from "../support/apps-host.ts";
import { grown } from "../support/grow.ts";
import { withOfficialClient } from "../support/official-clients.ts";
import { assertRan, generate, runOwnTests, tool } from "../support/project.ts";
import { assertClean, borrowPackages, generatePython } from "../support/python.ts";
import { writeFiles } from "../support/released.ts";
import { connect, eras } from "../support/wire.ts";

const PYDANTIC_TOOL = `from pydantic import BaseModel

from ..mcp import DESTRUCTIVE, tool


class Point(BaseModel):
    x: int


@tool(title="Move", annotations=DESTRUCTIVE)
def move(point: Point) -> Point:
    """Moves a point."""
    return point
`;

/** Edits the page of greet as Notepad would save it, and leaves a page whose tool is gone. */
function editViews(folder) {
  const page = path.join(folder, "greet.html");
  writeFileSync(page, `\uFEFF${readFileSync(page, "utf8")}<p>Grüße</p>\r\n`);
  writeFileSync(path.join(folder, "deleted_tool.html"), "");
}

async function assertServesView(launch) {
  for (const era of eras) {
    await withOfficialClient(era, launch, async (client) => {
      const page = await readView(client, "greet");
      assert.match(page, /^<!doctype html>.*data-tool="greet" data-read-only="true".*Grüße/s);
      assert.deepEqual((await client.listResources()).resources, []);
      assert.deepEqual((await client.listResourceTemplates()).resourceTemplates, []);
    });
  }
}

test("TypeScript serves a view from a Node 20 build, before and after it graduates", async (t) => {
  const project = await generate(["--domain", "blank", "--node", "20"]);
  const greet = ["tools/call", { name: "greet", arguments: { name: "Ada" } }];
  const plain = await connect(t, project.launch);
  const [plainTool] = (await plain.result("tools/list")).tools;
  const plainResult = await plain.result(...greet);

  await grown(project.dir, "add", "view", "greet");
  assertRan(await tool("biome", ["check", "--error-on-warnings"], project.dir));
  assertRan(await runOwnTests(project));
  editViews(path.join(project.dir, "src", "views"));
  await assertServesView(project.launch);
  const wire = await connect(t, project.launch);
  const _meta = { ui: { resourceUri: "ui://views/greet.html" } };
  assert.deepEqual((await wire.result("tools/list")).tools, [{ ...plainTool, _meta }]);
  assert.deepEqual(await wire.result(...greet), plainResult);
  assert.match(wire.stderr, /views\/deleted_tool.html is not served/);

  const { launch, warnings } = await grown(project.dir, "graduate");
  assert.doesNotMatch(warnings.join(), /error TS/);
  await assertServesView(launch);
});

test("Python serves a view before and after it graduates, also for a pydantic tool", async () => {
  const project = await generatePython(["--domain", "blank"]);
  await grown(project.dir, "add", "view", "greet");
  editViews(path.join(project.dir, "src", "server_mcp", "views"));
  await assertServesView(project.launch);
  await assertClean(project);

  await grown(project.dir, "graduate");
  borrowPackages(project.dir);
  writeFiles(project.dir, { "src/server_mcp/tools/move.py": PYDANTIC_TOOL });
  const { launch } = await grown(project.dir, "add", "view", "move");
  await assertServesView(launch);
  const page = await withOfficialClient("modern", launch, (client) => readView(client, "move"));
  assert.match(page, /data-tool="move" data-read-only="false"/);
});
