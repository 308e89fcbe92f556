import { randomUUID } from "node:crypto";
import pg from "pg";

async function run(url: string, statement: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** An empty store for one test: a schema of its own in the database that MCP_TEST_DATABASE names. */
export async function scratchData() {
  const url = process.env.MCP_TEST_DATABASE;
  if (!url) {
    throw new Error(
      "Set MCP_TEST_DATABASE to the URL of a PostgreSQL database in which the tests may create schemas.",
    );
  }
  const schema = `mcp_test_${randomUUID().replaceAll("-", "")}`;
  await run(url, `CREATE SCHEMA ${schema}`);
  return {
    // Of two `options`, the last counts.
    env: {
      MCP_DATABASE: `${url}${url.includes("?") ? "&" : "?"}options=-csearch_path%3D${schema}`,
    },
    remove: () => run(url, `DROP SCHEMA ${schema} CASCADE`),
  };
}
