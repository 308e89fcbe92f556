// Builds the server, then runs the tests. Node 20 neither finds nor runs TypeScript by itself.
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import path from "node:path";

process.chdir(path.join(import.meta.dirname, ".."));

function runNode(...args) {
  const { status } = spawnSync(process.execPath, args, { stdio: "inherit" });
  if (status !== 0) {
    process.exit(status ?? 1);
  }
}

// The compiler would leave a deleted tool behind.
rmSync("dist", { recursive: true, force: true });
runNode(path.join("node_modules", "typescript", "bin", "tsc"));

const tests = readdirSync("test", { recursive: true }).filter((file) => file.endsWith(".test.ts"));
runNode("--import", "tsx", "--test", ...tests.map((file) => path.join("test", file)));
