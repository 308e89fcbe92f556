// Queries on PostgreSQL and on a newer SQLite. test/query.test.ts has the other two.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { queryFlags, querySuite } from "../suites/query.ts";
import { variant } from "../suites/variant.ts";
import { nodes } from "../support/nodes.ts";
import { runSql } from "../support/postgres.ts";
import { assertRan, generate, tool } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { assertClean, pythonVariant } from "../support/python.ts";
import { connect } from "../support/wire.ts";

/** A database whose own order of text and whose time zone are not those of a query. */
async function localDatabase(t) {
  const server = provided("MCP_TEST_DATABASE");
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
  querySuite(each, { seed: 2, numRuns: 300 });
}

test("the languages list the same tool, and take each other's cursors", async (t) => {
  const env = await localDatabase(t);
  const wires = [];
  for (const each of [typescript, python]) {
    wires.push(await connect(t, (await each.shared(queryFlags)).launch, { env }));
  }
  const inBoth = (ask) => Promise.all(wires.map(ask));
  const [listed, same] = await inBoth(async (wire) => {
    const { tools } = await wire.result("tools/list");
    return tools.find(({ name }) => name === "things_query");
  });
  assert.deepEqual(same, listed);
  const size = JSON.stringify(listed).length;
  assert.ok(size < 2500, `${size} characters`);

  for (const weight of [2, 2.5]) await wires[0].call("things_create", { title: "É", weight });
  const query = { where: { weight: { gt: 1 } }, sort: ["weight", "size", "title"], limit: 1 };
  const [page, samePage] = await inBoth((wire) => wire.call("things_query", query));
  assert.deepEqual(samePage, page);
  const rest = await wires[1].call("things_query", { ...query, cursor: page.nextCursor });
  assert.equal(rest.items[0].weight, 2.5);
});

test("a project with every type of field passes its own checkers", async () => {
  const { dir } = await typescript.shared(queryFlags);
  assertRan(await tool("tsc", ["--noEmit"], dir));
  assertRan(await tool("biome", ["check", "--vcs-enabled=false"], dir));
  await assertClean(await python.shared(queryFlags));
});
