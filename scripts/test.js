// Runs the *.test.ts files of one folder. Node 20's test runner finds no TypeScript by itself.
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import { needsMatrix } from "../test/support/library.js";

const [folder = "test"] = process.argv.slice(2);
const testsIn = (parent, options) =>
  readdirSync(parent, options)
    .filter((file) => file.endsWith(".test.ts"))
    .map((file) => path.join(parent, file));
const isMatrix = folder !== "test";
const inLibrary = testsIn("lib/typescript", { recursive: true });
const files = [...testsIn(folder), ...inLibrary.filter((file) => needsMatrix(file) === isMatrix)];
// A version manager's shim takes longer to start than Python does, so the real one comes first.
const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], {
  encoding: "utf8",
});
const pythonFolder = path.dirname(python.trim());
if (!process.env.PATH.split(path.delimiter).includes(pythonFolder)) {
  process.env.PATH = [pythonFolder, process.env.PATH].join(path.delimiter);
}

const { status } = spawnSync(
  process.execPath,
  ["--import", "tsx", "--test", "--test-reporter=spec", "--test-concurrency=3", ...files],
  { stdio: "inherit" },
);
if (folder === "test") {
  console.log("\nLeft to the wider matrix (bash .ci/run):");
  for (const file of readdirSync("test/matrix").filter((name) => name.endsWith(".test.ts"))) {
    console.log(`  test/matrix/${file}`);
  }
}
process.exit(status ?? 1);
