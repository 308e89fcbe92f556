import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { DatabaseSync } from "../vendor/data/sqlite/driver.ts";

/** A database made from fixture.sql for one test, far from the real one. */
export async function scratchData() {
  const folder = await mkdtemp(path.join(tmpdir(), "mcp-test-"));
  const file = path.join(folder, "test.db");
  const database = new DatabaseSync(file);
  const fixture = new URL("fixture.sql", import.meta.url);
  database.exec(await readFile(fixture, "utf8"));
  database.close();
  return {
    env: { MCP_DATABASE: file },
    remove: () => rm(folder, { recursive: true, force: true, maxRetries: 5 }),
  };
}
