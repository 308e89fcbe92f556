// The generator as a new user gets it: packed, installed elsewhere, and run through npm.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { cli, repository, run, scratchFolder } from "../support/cli.ts";
import { nodes, userOf } from "../support/nodes.ts";
import { withOfficialClient } from "../support/official-clients.ts";
import { assertRan, recipesSpec } from "../support/project.ts";

const home = scratchFolder();
// A clone, because packing builds, and other tests are running the build in this checkout.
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
  await npm(["ci", "--no-audit"], clone);
  await npm(["pack", "--ignore-scripts", "--pack-destination", home], clone);
  await installInto(home, `./${readdirSync(home)[0]}`);
});

test("the tarball installs as one package under 2 MB, with its libraries' licences", () => {
  const modules = path.join(home, "node_modules");
  assert.deepEqual(
    readdirSync(modules).filter((name) => !name.startsWith(".")),
    ["create-mcp-server"],
  );
  const sizes = readdirSync(modules, { recursive: true }).map(
    (file) => statSync(path.join(modules, file)).size,
  );
  assert.ok(sizes.reduce((sum, size) => sum + size) < 2_000_000);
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

test("it runs from a git URL, installed or through npx", async () => {
  const folder = scratchFolder();
  await installInto(folder, gitUrl);
  assert.ok(
    existsSync(path.join((await create(folder, ["a", "--no-install"])).dir, "src", "notes.ts")),
  );
  const cwd = scratchFolder();
  assertRan(
    await run("npx", ["-y", gitUrl, "b", "--domain", "tickets", "--no-install"], {
      cwd,
      env: userOf(nodes[20]),
      timeout: 400_000,
    }),
  );
  assert.ok(existsSync(path.join(cwd, "b", "src", "tickets.ts")));
});

const domains = {
  notes: ["--domain", "notes"],
  tickets: ["--domain", "tickets"],
  recipes: ["--spec", recipesSpec],
};
const cases = [
  ["notes", "stdlib", 20],
  ["tickets", "sdk", 20],
  ["tickets", "stdlib", 22],
  ["recipes", "sdk", 22],
  ["recipes", "stdlib", 24],
  ["notes", "sdk", 24],
];

for (const [domain, runtime, version] of cases) {
  test(`${domain} on ${runtime}, Node ${version}: tested, checked, and driven by both official clients`, async () => {
    const node = nodes[version];
    const { dir, launch } = await create(
      home,
      [`${domain}-${runtime}`, ...domains[domain], "--runtime", runtime],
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

    await npm(["install", "--no-audit"], dir, node);
    await npm(["run", "typecheck"], dir, node);
    await npm(["exec", "--", "biome", "check", "--error-on-warnings"], dir, node);
  });
}
