// Queries on PostgreSQL and on a newer SQLite. test/query.test.ts has the other two.
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { queryFlags, querySuite } from "../suites/query.ts";
import { variant } from "../suites/variant.ts";
import { nodes } from "../support/nodes.ts";
import { runSql } from "../support/postgres.ts";
import { assertRan, generate, tool } from "../support/project.ts";
import { assertClean, pythonVariant } from "../support/python.ts";

/** A database whose own order of text and whose time zone are not those of a query. */
async function localDatabase(t) {
  const server = process.env.MCP_TEST_DATABASE;
  const name = `scratch_${randomUUID().replaceAll("-", "")}`;
  await runSql(
    server,
    `CREATE DATABASE ${name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'`,
  );
  t.after(() => runSql(server, `DROP DATABASE ${name} WITH (FORCE)`));
  await runSql(server, `ALTER DATABASE ${name} SET timezone = 'Asia/Kathmandu'`);
  return { MCP_DATABASE: Object.assign(new URL(server), { pathname: name }).href };
}

function onNode24(name, flags, overrides) {
  async function create(more) {
    const project = await generate(["--node", "22", ...flags, ...more]);
    return { ...project, launch: { ...project.launch, command: nodes[24] } };
  }
  return variant(name, flags, { create, ...overrides });
}

const postgres = ["--store", "postgres"];
const typescript = onNode24("TypeScript on PostgreSQL", postgres, { data: localDatabase });
const python = pythonVariant("Python on PostgreSQL", postgres, { data: localDatabase });

for (const each of [typescript, python, onNode24("TypeScript on Node 24", ["--runtime", "sdk"])]) {
  querySuite(each, { seed: 2, numRuns: 400 });
}

test("a project with every type of field passes its own checkers", async () => {
  const { dir } = await typescript.shared(queryFlags);
  assertRan(await tool("tsc", ["--noEmit"], dir));
  assertRan(await tool("biome", ["check", "--vcs-enabled=false"], dir));
  await assertClean(await python.shared(queryFlags));
});
