import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

/** A small root for one test, far from the real one. The folder around it is scratch too. */
export async function scratchData() {
  const folder = await mkdtemp(path.join(tmpdir(), "mcp-test-"));
  const root = path.join(folder, "root");
  await mkdir(path.join(root, "notes"), { recursive: true });
  await writeFile(path.join(root, "hello.txt"), "one\ntwo\nthree\n");
  await writeFile(path.join(root, "notes", "to do.md"), "Water the plants\n");
  return {
    env: { MCP_ROOT: root, MCP_CACHE: path.join(folder, "cache") },
    remove: () => rm(folder, { recursive: true, force: true, maxRetries: 5 }),
  };
}
