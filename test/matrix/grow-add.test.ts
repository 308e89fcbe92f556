// What `add` writes passes the project's own checks, whatever its names and texts hold.
import assert from "node:assert/strict";
import { test } from "node:test";
import { typescriptOn } from "../suites/implementations.ts";
import { awkwardAdditions, awkwardText } from "../support/additions.ts";
import { grown } from "../support/grow.ts";
import { assertRan, runOwnTests, tool } from "../support/project.ts";
import { assertClean, generatePython } from "../support/python.ts";
import { connect } from "../support/wire.ts";

async function addAll(t, project) {
  for (const args of awkwardAdditions) await grown(project.dir, "add", ...args);
  assertRan(await runOwnTests(project));
  const server = await connect(t, project.launch);
  const { tools } = await server.result("tools/list");
  assert.equal(tools.find(({ name }) => name === "class").title, awkwardText);
  const { contents } = await server.result("resources/read", { uri: "tree://me/files/a/b.md" });
  assert.match(contents[0].text, /me.*a\/b\.md/);
  const { messages } = await server.result("prompts/get", {
    name: "class",
    arguments: { def: "one", text_block: "two" },
  });
  assert.ok(messages[0].content.text.startsWith(`${awkwardText}\ndef: one\ntext_block: two`));
}

test("TypeScript", async (t) => {
  const project = await typescriptOn(24, "stdlib").create(["--access", "read"]);
  await addAll(t, project);
  assertRan(await tool("tsc", ["--noEmit"], project.dir));
  assertRan(await tool("biome", ["check", "--error-on-warnings"], project.dir));
});

test("Python", async (t) => {
  const project = await generatePython(["--access", "read"]);
  await addAll(t, project);
  await assertClean(project);
});
