import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

/** An empty store for one test, far from the real one. */
export async function scratchData() {
  const folder = await mkdtemp(path.join(tmpdir(), "mcp-test-"));
  return {
    env: { MCP_DATABASE: path.join(folder, "store.db") },
    remove: () => rm(folder, { recursive: true, force: true, maxRetries: 5 }),
  };
}
