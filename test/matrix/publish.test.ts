// What `add publish` and HTTP put into a project, and where an installed copy keeps its data.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { cli, run, scratchFolder } from "../support/cli.ts";
import { edit, grown, read } from "../support/grow.ts";
import { assertRan, build, generate } from "../support/project.ts";
import { generatePython, packageFolder } from "../support/python.ts";
import { connect } from "../support/wire.ts";

const SHIPPING = /^(Dockerfile|\.dockerignore|compose|server\.json|manifest|\.mcpbignore|\.github)/;

async function written(args) {
  const done = await cli([...args, "--json", "--no-install"]);
  assertRan(done);
  return JSON.parse(done.stdout)
    .files.filter((file) => SHIPPING.test(file))
    .sort();
}

async function published(flags) {
  const dir = path.join(scratchFolder(), "my-notes");
  const before = await written([dir, ...flags]);
  const added = await written(["add", "publish", "--dir", dir, "--owner", "Ada-L"]);
  const text = (file) => readFileSync(path.join(dir, file), "utf8");
  const entry = JSON.parse(text("server.json"));
  assert.equal(entry.name, "io.github.Ada-L/my-notes");
  assert.match(entry.description, /^.{1,100}$/su);
  assert.deepEqual(entry.packages[0].transport, { type: "stdio" });
  return { before, added, text, entry, offered: entry.packages[0] };
}

test("a TypeScript project's registry entry agrees with its package", async () => {
  const description = 'Say "hi" \\ 日本';
  const { before, added, text, entry, offered } = await published(["--description", description]);
  assert.deepEqual(before, []);
  assert.deepEqual(added, [
    ".github/workflows/test.yml",
    ".mcpbignore",
    "manifest.json",
    "server.json",
  ]);
  const { name, version, mcpName, private: isPrivate } = JSON.parse(text("package.json"));
  assert.deepEqual([mcpName, isPrivate, description], [entry.name, undefined, entry.description]);
  assert.deepEqual(
    [offered.registryType, offered.identifier, offered.version],
    ["npm", name, version],
  );
  assert.deepEqual([entry.version, JSON.parse(text("manifest.json")).version], [version, version]);
});

test("a Python project's entry does too, with a long description and a secret", async () => {
  const flags = ["--language=python", "--transport=http", "--store=postgres"];
  const { before, added, text, entry, offered } = await published([
    ...flags,
    "--description",
    "x".repeat(101),
  ]);
  assert.deepEqual(before, [".dockerignore", "Dockerfile", "compose.yaml"]);
  assert.deepEqual(added, [".github/workflows/test.yml", "server.json"]);
  assert.equal(offered.registryType, "pypi");
  assert.ok(
    text("pyproject.toml").includes(
      `name = "${offered.identifier}"\nversion = "${offered.version}"`,
    ),
  );
  assert.ok(text("README.md").includes(`mcp-name: ${entry.name} `));
  const [{ name, isRequired, isSecret }] = offered.environmentVariables;
  assert.deepEqual([name, isRequired, isSecret], ["MCP_DATABASE", true, true]);
});

for (const [language, generated] of [
  ["TypeScript", generate],
  ["Python", generatePython],
]) {
  test(`a release made as the ${language} README says is served, and outlasts an update`, async (t) => {
    const project = await generated();
    const { dir } = project;
    await grown(dir, "add", "publish", "--owner", "Ada-L", "--no-install");
    const [, sentence] = /raise the version in (.+)/.exec(read(dir, "README.md"));
    const files = [...sentence.matchAll(/`(.+?)`/g)].map(([, file]) => file);
    for (const file of files) edit(dir, file, (text) => text.replaceAll('"0.1.0"', '"2.3.4"'));

    await grown(dir, "update", "--description", "Another", "--access", "full", "--no-install");
    for (const file of files) assert.match(read(dir, file), /"2\.3\.4"/, file);
    assert.equal(JSON.parse(read(dir, "server.json")).description, "Another");
    await build(project);
    const wire = await connect(t, project.launch);
    assert.equal(wire.opening.serverInfo.version, "2.3.4");
  });
}

const inUserFolder = (home) => path.join(home, ".local", "share", "server", "a.db");

test("installed TypeScript keeps its data in the user's folder, unless it has data/", async () => {
  const { dir } = await generate(["--node", "20"]);
  rmSync(path.join(dir, "src"), { recursive: true });
  const HOME = scratchFolder();
  const script = `import("./dist/vendor/data/path.js").then(({ resolveDataPath }) =>
    console.log(resolveDataPath({ variable: "MCP_X", defaultPath: "a.db", serverName: "server" })))`;
  const locate = async () =>
    (await run(process.execPath, ["-e", script], { cwd: dir, env: { HOME } })).stdout.trim();

  assert.equal(await locate(), inUserFolder(HOME));
  mkdirSync(path.join(dir, "data"));
  assert.equal(await locate(), path.join(dir, "a.db"));
});

test("installed Python keeps its data in the same folder", async () => {
  const project = await generatePython();
  const HOME = scratchFolder();
  const cwd = path.join(scratchFolder(), "site-packages");
  cpSync(packageFolder(project), path.join(cwd, "server_mcp"), { recursive: true });
  const script = `from server_mcp._vendor.data.path import resolve_data_path
print(resolve_data_path(variable="MCP_X", default_path="a.db", server_name="server"))`;
  const { stdout, stderr } = await run(project.launch.command, ["-c", script], {
    cwd,
    env: { HOME },
  });
  assert.equal(stdout.trim(), inUserFolder(HOME), stderr);
});
