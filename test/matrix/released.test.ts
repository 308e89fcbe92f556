// Projects of 0.2.0 in which the owner has edited every tool, resource and prompt, after an update.
import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { grown, snapshot } from "../support/grow.ts";
import { assertRan, runOwnTests, tool } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { assertClean, borrowPackages } from "../support/python.ts";
import { grownProject, grownProjectNames } from "../support/released.ts";

const OWNERS = /^src\/(\w+_mcp\/)?(tools|resources|prompts)\/[^_]/;

describe("with every file edited", { concurrency: 2 }, () => {
  for (const name of grownProjectNames("0.2.0")) {
    test(`${name} keeps the edits, and passes its type checker and its tests`, async () => {
      const dir = grownProject("0.2.0", name);
      const isPython = name.startsWith("python");
      const mark = `${isPython ? "#" : "//"} Edited.\n`;
      const edited = Object.keys(snapshot(dir)).filter((file) => OWNERS.test(file));
      for (const file of edited) appendFileSync(path.join(dir, file), mark);
      if (name === "python http") borrowPackages(dir);

      const updated = await grown(dir, "update");
      assert.deepEqual(updated.kept, []);
      assert.ok(edited.length > 3);
      for (const file of edited) {
        assert.ok(readFileSync(path.join(dir, file), "utf8").endsWith(mark), file);
      }
      assert.deepEqual((await grown(dir, "update")).files, []);

      if (isPython) await assertClean(updated, { format: false });
      else assertRan(await tool("biome", ["lint", "--error-on-warnings"], dir));
      // On Node 20, the tests start with the compiler.
      assertRan(await runOwnTests(updated, { MCP_TEST_DATABASE: provided("MCP_TEST_DATABASE") }));
    });
  }
});
