// The other kinds of project that 0.1.0 made, and the commands that must work on them as they are.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { cli, scratchFolder } from "../support/cli.ts";
import { answersOfMine, writeCustomTool } from "../support/custom-tools.ts";
import { edit, grown, read, refused } from "../support/grow.ts";
import { assertRan, runOwnTests, tool } from "../support/project.ts";
import { borrowPackages } from "../support/python.ts";
import { releasedProject } from "../support/released.ts";
import { connect } from "../support/wire.ts";

const sdkTools = {
  typescript: (dir) =>
    edit(dir, "src/mcp/sdk-tools.ts", (text) =>
      text.replace(
        "McpServer): void {}",
        `McpServer): void {
  app.registerTool("shout", { description: "Shout" }, () => ({ content: [{ type: "text", text: "HEY" }] }));
}`,
      ),
    ),
  python(dir) {
    borrowPackages(dir);
    const shout = '\n\n@app.tool\ndef shout() -> str:\n    """Shout"""\n    return "HEY"\n';
    appendFileSync(path.join(dir, "src/server_mcp/mcp/sdk_tools.py"), shout);
  },
};

for (const language of ["typescript", "python"]) {
  for (const domain of ["files", "database"]) {
    test(`${language} ${domain}: a tool that imports the logic and the library survives`, async (t) => {
      const dir = releasedProject(language, domain);
      writeCustomTool(dir, language, domain);
      const { launch, warnings } = await grown(dir, "update");
      assert.deepEqual(warnings, []);
      const server = await connect(t, launch);
      assert.deepEqual(await server.call("mine"), { answer: answersOfMine[domain] });
    });
  }

  test(`${language}: tools written the SDK's own way survive, and are not dropped unasked`, async (t) => {
    const dir = releasedProject(language, "sdk");
    sdkTools[language](dir);
    await grown(dir, "update");
    const { launch, files } = await grown(dir, "update");
    assert.deepEqual(files, []);
    const server = await connect(t, launch);
    const { content } = await server.result("tools/call", { name: "shout", arguments: {} });
    assert.equal(content[0].text, "HEY");
    assert.match(
      await refused(dir, 1, "update", "--runtime", "stdlib"),
      /sdk.tools\.\w+: you edited/,
    );
  });

  test(`${language}: check, config, install and call need no update; its tests pass after one`, async () => {
    const dir = releasedProject(language, "notes");
    if (language === "typescript") assertRan(await tool("tsc", [], dir));
    const env = { HOME: scratchFolder() };
    assertRan(await cli(["check", dir], { env }));
    assertRan(await cli(["call", "notes_list", "--dir", dir], { env }));
    assert.match((await cli(["config", dir, "--host", "cursor"], { env })).stdout, /mcpServers/);
    assertRan(await cli(["install", dir, "--host", "cursor", "--scope", "project"], { env }));
    assert.ok(JSON.parse(read(dir, ".cursor/mcp.json")).mcpServers.server);

    await grown(dir, "add", "tool", "echo", "--effect", "read", "--arg", "text");
    assertRan(await runOwnTests(await grown(dir, "update")));
  });
}
