// Generated Python projects as their owners meet them: tested, linted and type-checked.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { outputFileSync } from "fs-extra/esm";
import { randomSpecsSuite } from "../suites/random-specs.ts";
import { cli, repository, run, scratchFolder } from "../support/cli.ts";
import { grown } from "../support/grow.ts";
import { writeSource } from "../support/probes.ts";
import { assertRan, recipesSpec, runOwnTests, specFile } from "../support/project.ts";
import { assertClean, generatePython, pythonTool, pythonVariant } from "../support/python.ts";
import { writeFiles } from "../support/released.ts";
import { connect } from "../support/wire.ts";

const KEYED_TOOL = `from ..env import env
from ..mcp import READ_ONLY, tool


@tool(title="Keyed", annotations=READ_ONLY)
def keyed() -> dict[str, str | None]:
    """Needs a key."""
    return {"key": env.API_KEY, "region": env.REGION}
`;

const kitchenSink = path.join(repository, "test", "fixtures", "kitchen-sink.yaml");

/** Every entity, field and argument has a name that the templates or Python use for something else. */
const taken =
  "l|o|i|none|text|str|list|int|type|models|catalog|record|current|context|self|function|cls|fields|match|embed_record|open_table|page_table".split(
    "|",
  );
const fieldsOf = (names) => Object.fromEntries(names.map((name) => [name, { type: "list" }]));
const state = { type: "enum", values: ["a", "b"], transitions: { a: ["b"] } };
const clashes = {
  name: "custom",
  entities: {
    ...Object.fromEntries(
      ["open", "none", "i", "tools", "stamps", "page", "page fields", "id", "client"].map(
        (name, index) => [
          name,
          {
            plural: `${name} all`,
            fields: { [taken[index + 9]]: state, title: { type: "string" } },
          },
        ],
      ),
    ),
    plain: { fields: { ...fieldsOf(taken), count: { type: "integer" }, name: { type: "string" } } },
    keyword: { fields: fieldsOf(["class", "from"]) },
  },
  prompts: {
    all: {
      arguments: Object.fromEntries(
        [...taken.slice(0, 16), "class", "embed_record", "page_table"].map((name) => [
          name,
          { ref: "page" },
        ]),
      ),
      text: "{text} {class}",
    },
  },
};

describe("a generated project passes its tests, ruff and strict mypy", { concurrency: 2 }, () => {
  for (const [domain, access] of [
    ["notes", "read"],
    ["tickets", "write"],
  ]) {
    test(`${domain}, ${access}`, async () => {
      const project = await generatePython(["--domain", domain, "--access", access]);
      await assertClean(project);
      assertRan(await runOwnTests(project));
    });
  }

  for (const [name, spec] of Object.entries({
    recipesSpec,
    kitchenSink,
    clashes: specFile(clashes),
  })) {
    test(`${name}, under pytest`, async () => {
      const project = await generatePython(["--spec", spec, "--access", "full"]);
      await assertClean(project, { format: false });
      assertRan(await run(pythonTool("pytest"), [], { cwd: project.dir }));
    });
  }
});

randomSpecsSuite(pythonVariant("Python", []), {
  seed: 2,
  count: Number(process.env.COUNT ?? 3),
  inspect: (project) => assertClean(project, { format: false }),
});

test("the runtimes share the tools and the library, byte for byte", async () => {
  const [stdlib, sdk] = await Promise.all(
    ["stdlib", "sdk"].map((runtime) =>
      generatePython(["--domain", "tickets", "--runtime", runtime]),
    ),
  );
  const shared = stdlib.files.filter((file) =>
    /^src\/\w+\/(?!__main__|_vendor\/mcp\/stdlib\/)/.test(file),
  );
  assert.ok(shared.includes("src/server_mcp/tools/tickets_create.py"));
  for (const file of shared) {
    const [left, right] = [stdlib, sdk].map(({ dir }) =>
      readFileSync(path.join(dir, file), "utf8"),
    );
    assert.equal(left, right, file);
  }
});

test("a repository's own pytest and ruff pass over two projects inside it", async () => {
  const root = scratchFolder();
  const ownTest = (module) =>
    `from ${module} import WHOSE\n\n\ndef test_own():\n    assert WHOSE == 'ours'\n`;
  writeFiles(root, {
    "pyproject.toml": `[tool.ruff]\nline-length = 60\nformat.quote-style = "single"\n`,
    "conftest.py": "WHOSE = 'ours'\n",
    "server.py": "WHOSE = 'ours'\n",
    "tests/__init__.py": "WHOSE = 'ours'\n",
    "tests/test_conformance.py": ownTest("tests"),
    "tests/test_server.py": ownTest("server"),
    "tests/test_shared.py": ownTest("conftest"),
  });
  // One is collected before the repository's tests, and one after.
  for (const [folder, flags] of [
    ["agent", ["--domain", "blank"]],
    ["tools/desk", ["--domain", "tickets", "--transport", "http"]],
  ]) {
    const created = [path.join(root, folder), "--language", "python", "--no-install", ...flags];
    assertRan(await cli(created));
  }

  const inRoot = (tool, ...args) => run(pythonTool(tool), args, { cwd: root });
  for (const args of [[], ["--import-mode=importlib", "-o", "pythonpath=."]]) {
    assert.match((await inRoot("pytest", "-q", ...args)).stdout, /^3 passed in/m);
  }
  assert.match((await inRoot("pytest", "-q", "agent")).stdout, /^18 passed in/m);
  assertRan(await inRoot("ruff", "check"));
  assertRan(await inRoot("ruff", "format", "--diff"));
  assert.doesNotMatch((await inRoot("ruff", "check", "--show-files")).stdout, /_vendor/);
});

test("the README's examples work as they are, and its tests pass without a variable", async (t) => {
  const project = await generatePython(["--domain", "blank"]);
  const readme = readFileSync(path.join(project.dir, "README.md"), "utf8");
  for (const [, source, file] of readme.matchAll(/```python\n(# (\S+)\n[^`]+)/g)) {
    outputFileSync(path.join(project.dir, file), source);
  }
  await grown(project.dir, "add", "env", "API_KEY", "--secret");
  await grown(project.dir, "add", "env", "REGION", "--optional");
  writeSource(project, "tools/keyed.py", KEYED_TOOL);
  writeFileSync(path.join(project.dir, ".env"), "API_KEY=from-the-file\n");

  await assertClean(project);
  const tested = await runOwnTests(project);
  assertRan(tested);
  assert.match(tested.stderr, /keyed refused the made-up arguments: API_KEY is not set.*\.env/);

  const wire = await connect(t, project.launch);
  assert.deepEqual(await wire.call("word_count", { text: "one two" }), { words: 2 });
  assert.deepEqual(await wire.call("keyed"), { key: "from-the-file", region: null });
  const { contents } = await wire.result("resources/read", { uri: "glossary://host" });
  assert.match(contents[0].text, /^The app/);
  const params = { name: "proofread", arguments: { text: "Teh end" } };
  assert.match((await wire.result("prompts/get", params)).messages[0].content.text, /Teh end$/);
});
