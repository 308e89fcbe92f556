// The generator as a new user gets it: packed, installed elsewhere, and run through npm.
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { cli, repository, run, scratchFolder } from "../support/cli.ts";
import { nodes, userOf } from "../support/nodes.ts";
import { withOfficialClient } from "../support/official-clients.ts";
import { assertRan } from "../support/project.ts";

const home = scratchFolder();
// A clone, because packing may build, and other tests are using the build in this checkout.
const clone = path.join(scratchFolder(), "clone");
const gitUrl = `git+${pathToFileURL(clone)}`;

async function npm(args, cwd, node = nodes[20]) {
  const result = await run("npm", args, { cwd, env: userOf(node), timeout: 400_000 });
  assertRan(result);
  return result.stdout;
}

async function installInto(folder, source) {
  writeFileSync(path.join(folder, "package.json"), "{}");
  await npm(["install", "--no-audit", source], folder);
}

async function create(cwd, args, node) {
  return JSON.parse(
    await npm(["create", "--silent", "mcp-server", "--", ...args, "--json"], cwd, node),
  );
}

before(async () => {
  assertRan(await run("git", ["clone", repository, clone]));
  // The install from git shows that a clean clone builds.
  cpSync(path.join(repository, "dist"), path.join(clone, "dist"), { recursive: true });
  await npm(["pack", "--ignore-scripts", "--pack-destination", home], clone);
  await installInto(home, `./${readdirSync(home)[0]}`);
});

test("the tarball installs as one package under 4 MB, with its libraries' licences", () => {
  const modules = path.join(home, "node_modules");
  assert.deepEqual(
    readdirSync(modules).filter((name) => !name.startsWith(".")),
    ["create-mcp-server"],
  );
  const sizes = readdirSync(modules, { recursive: true }).map(
    (file) => statSync(path.join(modules, file)).size,
  );
  assert.ok(sizes.reduce((sum, size) => sum + size) < 4_000_000);
  assert.match(
    readFileSync(
      path.join(modules, "create-mcp-server", "dist", "THIRD-PARTY-LICENSES.txt"),
      "utf8",
    ),
    /^commander /m,
  );
});

test("it renders the same tree as the source does, .gitignore included", async () => {
  const packed = await create(home, ["same", "--no-install"]);
  const source = JSON.parse(
    (await cli([path.join(scratchFolder(), "same"), "--no-install", "--json"])).stdout,
  );
  assert.ok(packed.files.includes(".gitignore"));
  const tree = ({ dir, files }) =>
    files.map((file) => [file, readFileSync(path.join(dir, file), "utf8")]);
  assert.deepEqual(tree(packed), tree(source));
});

test("flags that npm keeps for itself stop the run", async () => {
  for (const flags of [
    ["--domain", "files"],
    ["--domain=files"],
    ["--dry-run"],
    ["--no-install"],
    ["--json"],
  ]) {
    const { status, stderr } = await run("npm", ["create", "mcp-server", "eaten", ...flags], {
      cwd: home,
      env: userOf(nodes[20]),
    });
    assert.equal(status, 2, `${flags}: ${stderr}`);
    assert.match(stderr, /npm create mcp-server \S+ -- --/);
    assert.ok(!existsSync(path.join(home, "eaten")));
  }
});

const library = path.join(repository, "examples", "library-api.yaml");

test("from a git URL, it creates a blank and an API server that answer", async () => {
  const folder = scratchFolder();
  await installInto(folder, gitUrl);
  const call = (...args) =>
    npm(["exec", "create-mcp-server", "--", "call", ...args], folder, nodes[24]);
  await create(folder, ["blank", "--domain", "blank"], nodes[24]);
  assert.match(await call("greet", "name=Ada", "--dir", "blank"), /Hello, Ada!/);
  await create(folder, ["api", "--openapi", library, "--tools", "search"], nodes[24]);
  assert.match(await call("api_search", "query=find a book", "--dir", "api"), /\/books/);
});

const cases = [
  ["notes", "stdlib", 20],
  ["tickets", "stdlib", 22],
  ["notes", "sdk", 24],
];

for (const [domain, runtime, version] of cases) {
  test(`${domain} on ${runtime}, Node ${version}: tested, and driven by both official clients`, async () => {
    const node = nodes[version];
    const { dir, launch } = await create(
      home,
      [`${domain}-${runtime}`, "--domain", domain, "--runtime", runtime],
      node,
    );
    assert.equal(launch.command, node);
    assert.equal(existsSync(path.join(dir, "node_modules")), runtime === "sdk" || version === 20);
    await npm(["test"], dir, node);

    for (const [writer, reader] of [
      ["legacy", "modern"],
      ["modern", "legacy"],
    ]) {
      const created = await withOfficialClient(writer, launch, async (client) => {
        await client.listTools();
        return (
          await client.callTool({
            name: `${domain}_create`,
            arguments: { title: `Žluť ${writer}` },
          })
        ).structuredContent;
      });
      const uri = `${domain}://${created.id}`;
      const { contents } = await withOfficialClient(reader, launch, (client) =>
        client.readResource({ uri }),
      );
      assert.deepEqual(JSON.parse(contents[0].text), { ...created, title: `Žluť ${writer}` });
    }
  });
}

test("a project's own scripts lint and type-check it", async () => {
  for (const script of ["typecheck", "lint"]) {
    await npm(["run", script], path.join(home, "notes-sdk"), nodes[24]);
  }
});
