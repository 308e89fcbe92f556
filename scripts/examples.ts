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
  triage: ["--openapi", "examples/triage-api.yaml", "--node", "22"],
  recipes: ["--spec", "examples/recipes.yaml", "--language", "python", "--runtime", "sdk"],
  shop: ["--from", "examples/customers.csv", "examples/orders.csv", "--language", "python"],
};

/** What an owner then did: a command, and the files that they wrote, which stay as they are. */
const grown: Record<string, { command: string[]; ownFiles: string[] }> = {
  triage: {
    command: ["add", "operation", "issue_list_issues"],
    ownFiles: ["src/tools/issues_by_label.ts", "test/tools/issues_by_label.test.ts"],
  },
};

function generator(...args: string[]): void {
  execFileSync(process.execPath, ["bin/create-mcp-server.js", ...args, "--no-install", "--json"]);
}

// Made inside this repository, they would be set up to keep out of its tools' way.
const scratch = mkdtempSync(path.join(tmpdir(), "examples-"));

for (const [name, flags] of Object.entries(examples)) {
  const dir = `examples/${name}`;
  const made = path.join(scratch, name);
  const { command, ownFiles = [] } = grown[name] ?? {};
  generator(made, ...flags);
  if (command) generator(...command, "--dir", made);
  for (const file of ownFiles) cpSync(path.join(dir, file), path.join(made, file));

  rmSync(dir, { recursive: true, force: true });
  cpSync(made, dir, { recursive: true, filter: (file) => !/(store\.db|__pycache__)$/.test(file) });
  console.log(dir);
}
rmSync(scratch, { recursive: true });
