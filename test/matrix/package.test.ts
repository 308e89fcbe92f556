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

test("the tarball installs as one package under 5 MB, with its libraries' licences", () => {
  const modules = path.join(home, "node_modules");
  assert.deepEqual(
    readdirSync(modules).filter((name) => !name.startsWith(".")),
    ["create-mcp-server"],
  );
  const sizes = readdirSync(modules, { recursive: true }).map(
    (file) => statSync(path.join(modules, file)).size,
  );
  assert.ok(sizes.reduce((sum, size) => sum + size) < 5_000_000);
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
  // Inside a package, as the other is.
  const cwd = scratchFolder();
  writeFileSync(path.join(cwd, "package.json"), "{}");
  const source = JSON.parse((await cli(["same", "--no-install", "--json"], { cwd })).stdout);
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

const example = (name) => path.join(repository, "examples", name);

/** The flags of each kind, and a call with what it must print. */
const kinds = {
  blank: [["--domain", "blank"], ["greet", "name=Ada"], /Hello, Ada!/],
  notes: [["--language", "python"], ["notes_create", "title=Kept"], /"id": 1/],
  files: [["--domain", "files"], ["files_search", "query=plants"], /"path"/],
  database: [["--domain", "database"], ["database_query", "sql=select 6 * 7"], /42/],
  api: [
    ["--openapi", example("library-api.yaml"), "--tools", "search"],
    ["api_search", "query=find a book"],
    /\/books/,
  ],
  sheet: [["--from", example("customers.csv")], ["customers_list"], /Ada Byron/],
};

for (const origin of ["the tarball", "a git URL"]) {
  test(`from ${origin}, it makes a server of every kind that answers`, async () => {
    const folder = origin === "the tarball" ? home : scratchFolder();
    if (folder !== home) await installInto(folder, gitUrl);
    const program = path.join(folder, "node_modules", ".bin", "create-mcp-server");
    const generator = async (...args) => {
      const ran = await run(nodes[24], [program, ...args], { cwd: folder });
      assertRan(ran);
      return ran.stdout;
    };
    for (const [kind, [flags, words, printed]] of Object.entries(kinds)) {
      await generator(kind, "--yes", ...flags);
      assert.match(await generator("call", ...words, "--dir", kind), printed);
    }
  });
}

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
