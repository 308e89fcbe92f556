// Builds the server, then runs the tests. Node 20 neither finds nor runs TypeScript by itself.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

const tests = readdirSync("test", { recursive: true }).filter((file) => file.endsWith(".test.ts"));
node(path.join("node_modules", "typescript", "bin", "tsc"));
node("--import", "tsx", "--test", ...tests.map((file) => path.join("test", file)));
