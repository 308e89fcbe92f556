import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import pg from "pg";

async function runSql(url: string, sql: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

/** A database made from fixture.sql for one test, on the server that MCP_TEST_DATABASE names. */
export async function scratchData() {
  const server = process.env.MCP_TEST_DATABASE;
  if (!server) {
    throw new Error("Set MCP_TEST_DATABASE to a PostgreSQL URL whose user may create databases.");
  }
  const name = `mcp_test_${randomUUID().replaceAll("-", "")}`;
  const url = server.replace(/(\/\/[^/?]*)[^?]*/, `$1/${name}`);
  await runSql(server, `CREATE DATABASE ${name}`);
  const remove = () => runSql(server, `DROP DATABASE ${name} WITH (FORCE)`);
  try {
    await runSql(url, await readFile(new URL("fixture.sql", import.meta.url), "utf8"));
  } catch (error) {
    await remove();
    throw error;
  }
  return { env: { MCP_DATABASE: url }, remove };
}
