import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { querySuite } from "./suites/query.ts";
import { variant } from "./suites/variant.ts";
import { generate } from "./support/project.ts";

querySuite(variant("TypeScript", []), { seed: 1, numRuns: 200 });
querySuite(variant("Python", ["--language", "python"]), { seed: 1, numRuns: 200 });

test("notes carries no code for queries", async () => {
  for (const flags of [
    ["--node", "22"],
    ["--language", "python"],
  ]) {
    const { dir, files } = await generate(flags);
    for (const file of files.filter((name) => name.startsWith("src/"))) {
      assert.doesNotMatch(file, /query/);
      assert.doesNotMatch(readFileSync(path.join(dir, file), "utf8"), /group_by|QueryResult/, file);
    }
  }
});
