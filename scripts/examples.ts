// Rebuilds examples/ with the generator. CI fails if that changes anything.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

const examples = {
  blank: ["--domain", "blank", "--node", "22"],
  notes: ["--domain", "notes", "--node", "22"],
  tickets: [
    "--domain",
    "tickets",
    "--node",
    "22",
    "--access",
    "full",
    "--transport",
    "http",
    "--auth",
    "oauth",
    "--store",
    "postgres",
  ],
  files: ["--domain", "files", "--language", "python", "--access", "write"],
  database: ["--domain", "database", "--node", "22"],
  library: ["--openapi", "examples/library-api.yaml", "--node", "22", "--access", "full"],
  recipes: ["--spec", "examples/recipes.yaml", "--language", "python", "--runtime", "sdk"],
};

// Made inside this repository, they would be set up to keep out of its tools' way.
const scratch = mkdtempSync(path.join(tmpdir(), "examples-"));

for (const [name, flags] of Object.entries(examples)) {
  const dir = `examples/${name}`;
  rmSync(dir, { recursive: true, force: true });
  execFileSync(process.execPath, [
    "bin/create-mcp-server.js",
    path.join(scratch, name),
    ...flags,
    "--no-install",
    "--json",
  ]);
  cpSync(path.join(scratch, name), dir, { recursive: true });
  console.log(dir);
}
rmSync(scratch, { recursive: true });
