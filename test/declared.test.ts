// A project's manifest and compose file name all that its code needs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { parseEnv } from "node:util";
import { parse as parseYaml } from "yaml";
import { generate } from "./support/project.ts";

const served = ["--language", "python", "--transport", "http", "--store", "postgres"];
const projects = {
  "records with OAuth": await generate([...served, "--auth", "oauth"]),
  "a database with a token": await generate([...served, "--domain", "database"]),
};

/** Prints the dependencies, and the modules outside the standard library that src/ imports. */
const IMPORTS = `
import ast, json, pathlib, sys, tomllib
modules = set()
for file in pathlib.Path("src").rglob("*.py"):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
imported = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
declared = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]["dependencies"]
print(json.dumps([declared, sorted(imported)]))`;

/** pyjwt[crypto] brings cryptography. */
const DISTRIBUTIONS = { jwt: "pyjwt", cryptography: "pyjwt" };

for (const [name, { dir, files }] of Object.entries(projects)) {
  const read = (file) => readFileSync(path.join(dir, file), "utf8");

  test(`${name}: every library that is imported is declared, with a cap`, () => {
    const [declared, imported] = JSON.parse(execFileSync("python3", ["-c", IMPORTS], { cwd: dir }));
    assert.ok(imported.includes("fastmcp"));
    for (const module of imported) {
      const wanted = DISTRIBUTIONS[module] ?? module;
      const requirement = declared.find((each) => each.split(/[[>]/)[0] === wanted) ?? "";
      const cap = ["fastmcp", "mcp"].includes(module) ? /,<\d+\.\d+$/ : /,<\d+$/;
      assert.match(requirement, cap, module);
    }
  });

  test(`${name}: compose.yaml passes on every variable that the server reads`, () => {
    const source = files.filter((file) => file.startsWith("src/")).map(read);
    const variables = new Set(source.join().match(/(?<=")MCP_[A-Z_]+(?=")/g));
    // Only a project's own tests set it.
    variables.delete("MCP_NO_ENV_FILES");
    const { environment } = parseYaml(read("compose.yaml")).services.server;
    // Only a folder of files has a cache.
    variables.delete("MCP_CACHE");
    const passedOn = Object.keys({ ...parseEnv(read(".compose.env")), ...environment }).filter(
      (variable) => variable.startsWith("MCP_"),
    );
    assert.deepEqual(passedOn.sort(), [...variables].sort());
  });
}
