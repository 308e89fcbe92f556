// Every files project as it is generated, and the behaviour suite on the SDKs.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { filesSuite } from "../suites/files.ts";
import { variant } from "../suites/variant.ts";
import { nodes } from "../support/nodes.ts";
import { assertRan, generate, runOwnTests, tool } from "../support/project.ts";
import { assertClean, generatePython, pythonVariant } from "../support/python.ts";

const VERBS = ["list", "read", "search", "write", "edit", "move", "delete"];

async function generateOnNode22(flags) {
  const project = await generate(["--node", "22", ...flags]);
  const command = nodes[22];
  return { ...project, launch: { ...project.launch, command }, test: { ...project.test, command } };
}

async function assertCleanTypeScript({ dir }) {
  assertRan(await tool("tsc", ["--noEmit"], dir));
  assertRan(await tool("biome", ["check", "--error-on-warnings"], dir));
}

describe("a files project passes its own tests and checks", { concurrency: 2 }, () => {
  for (const [access, count] of Object.entries({ read: 3, write: 6, full: 7 })) {
    // The runtime changes no file of this domain, so one level stands for the SDKs.
    for (const runtime of access === "write" ? ["sdk"] : ["stdlib"]) {
      for (const [language, create, assertLints] of [
        ["TypeScript", generateOnNode22, assertCleanTypeScript],
        ["Python", generatePython, assertClean],
      ]) {
        test(`${language}, ${runtime}, ${access}`, async () => {
          const flags = ["--domain", "files", "--runtime", runtime, "--access", access];
          const project = await create(flags);
          assert.deepEqual(
            project.plan.tools.map(({ name }) => name),
            VERBS.slice(0, count).map((verb) => `files_${verb}`),
          );
          const canWrite = project.files.some((file) => /\/write\.(ts|py)$/.test(file));
          assert.equal(canWrite, access !== "read");
          await assertLints(project);
          assertRan(await runOwnTests(project));
        });
      }
    }
  }

  test("TypeScript, Node 20", async () => {
    const project = await generate(["--domain", "files", "--access", "full", "--node", "20"]);
    await assertCleanTypeScript(project);
    assertRan(await runOwnTests(project));
  });
});

filesSuite(
  variant("TypeScript, SDK, Node 22", [], {
    create: (flags) => generateOnNode22(["--runtime", "sdk", ...flags]),
  }),
);
filesSuite(pythonVariant("Python, FastMCP", ["--runtime", "sdk"]));
