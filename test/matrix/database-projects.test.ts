// Generated database projects pass their own tests, type check, linter and formatter.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { databaseFlags, postgres, sqlite, TABLE_T } from "../suites/database-engines.ts";
import { assertTidy, pythonOn, typescriptOn } from "../suites/implementations.ts";
import { assertRan, runOwnTests } from "../support/project.ts";
import { provided } from "../support/provided.ts";

// Each access level, and each language on each engine. The runtime changes no file of this domain.
const projects = [
  ["read", sqlite, pythonOn("stdlib")],
  ["write", sqlite, typescriptOn(24, "stdlib")],
  ["write", postgres, pythonOn("stdlib")],
  ["full", postgres, typescriptOn(24, "stdlib")],
];

describe("database projects", { concurrency: 2 }, () => {
  for (const [access, engine, variant] of projects) {
    test(`${variant.name}, ${engine.name}, ${access}`, async (t) => {
      const project = await variant.create([...databaseFlags(engine, access), "--show", "token"]);
      await assertTidy(project);
      const real = await engine.database(t, TABLE_T);
      const env = { ...real.env, MCP_TEST_DATABASE: provided("MCP_TEST_DATABASE") };
      assertRan(await runOwnTests(project, env));
      assert.deepEqual(await real.rows("SELECT v FROM t"), [["a"], ["b"]]);

      if (engine === postgres) {
        const { status, stdout, stderr } = await runOwnTests(project);
        assert.notEqual(status, 0);
        assert.match(stdout + stderr, /Set MCP_TEST_DATABASE to a PostgreSQL URL/);
      }
    });
  }
});
