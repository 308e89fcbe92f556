// Rebuilds examples/ with the generator. CI fails if that changes anything.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";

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

for (const [name, flags] of Object.entries(examples)) {
  const dir = `examples/${name}`;
  rmSync(dir, { recursive: true, force: true });
  execFileSync(process.execPath, [
    "bin/create-mcp-server.js",
    dir,
    ...flags,
    "--no-install",
    "--json",
  ]);
  console.log(dir);
}
