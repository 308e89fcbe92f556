import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { parse, stringify } from "smol-toml";
import { mergeManifest } from "../src/project/change/manifest.ts";

const mergeJson = (mine, old, next) => mergeManifest("package.json", mine, old, next);
const mergeToml = (mine, old, next) =>
  mergeManifest("pyproject.toml", mine, parse(old), parse(next));

test("package.json keeps the user's keys, values, deletions and tabs", () => {
  const old = {
    version: "1",
    scripts: { lint: "a", test: "a" },
    dependencies: { gone: "1", bumped: "1" },
  };
  const next = { version: "1", scripts: { lint: "b", test: "b" }, dependencies: { sdk: "2" } };
  const mine = {
    version: "7",
    scripts: { test: "a", own: "x" },
    dependencies: { gone: "1", bumped: "5" },
  };
  const merged = {
    version: "7",
    scripts: { test: "b", own: "x" },
    dependencies: { bumped: "5", sdk: "2" },
  };
  assert.deepEqual(mergeJson(JSON.stringify(mine, null, "\t"), old, next), {
    text: JSON.stringify(merged, null, "\t"),
    conflicts: [],
  });
});

test("a key that both changed is a conflict, and a broken manifest names its line", () => {
  const { conflicts } = mergeJson(
    '{"dependencies": {"zod": "3"}}',
    {},
    { dependencies: { zod: "4" } },
  );
  assert.deepEqual(conflicts, ["dependencies.zod"]);
  assert.throws(() => mergeJson('{\n"a" 1}', {}, { a: 2 }), /package.json: line 2/);
  assert.throws(() => mergeToml("a = 1\nb =", "", "a = 2"), /pyproject.toml: line 2/);
});

test("pyproject.toml is merged by package, and keeps comments", () => {
  const old = '[project]\nname = "a"\ndependencies = ["psycopg>=3"]\n';
  const next =
    '[project]\nname = "b"\ndependencies = ["fastmcp>=4"]\n[tool.hatch.build]\nonly = ["src"]\n';
  const mine = `# Mine
[project]
name = "a"  # the name
dependencies = [
    "httpx",  # for the weather
    "psycopg>=3",
]

[tool.own]
since = 2020-01-01
ratio = 1.0
`;
  const { text, conflicts } = mergeToml(mine, old, next);
  assert.deepEqual(conflicts, []);
  assert.deepEqual(parse(text).project.dependencies, ["httpx", "fastmcp>=4"]);
  assert.deepEqual(parse(text).tool.hatch.build.only, ["src"]);
  for (const line of [
    "# Mine",
    'name = "b"  # the name',
    '    "httpx",  # for the weather',
    "since = 2020-01-01",
    "ratio = 1.0",
  ])
    assert.ok(text.split("\n").includes(line), `${line} in\n${text}`);

  const pinned = mine.replace("httpx", "FastMCP[all]==3");
  assert.deepEqual(mergeToml(pinned, old, next).conflicts, ["project.dependencies.fastmcp"]);
});

test("in both formats, each key follows the one rule", () => {
  const value = fc.constantFrom(undefined, "1", "2", "3");
  const row = fc.tuple(value, value, value);
  const rule = ([old, next, mine]) =>
    mine === old ? next : old === next || mine === undefined || next === undefined ? mine : next;
  const manifest = (values) => {
    const whole = {};
    for (const [at, each] of values.entries()) {
      if (!each) continue;
      whole.tool ??= {};
      whole.tool[`t${at % 2}`] = { ...whole.tool[`t${at % 2}`], [`k${at}`]: each };
    }
    return whole;
  };
  const leaves = (whole) => Object.assign({}, ...Object.values(whole.tool ?? {}));
  fc.assert(
    fc.property(fc.array(row, { maxLength: 5 }), (rows) => {
      const [old, next, mine] = [0, 1, 2].map((at) => manifest(rows.map((each) => each[at])));
      const expected = leaves(manifest(rows.map(rule)));
      assert.deepEqual(
        leaves(JSON.parse(mergeJson(JSON.stringify(mine, null, 2), old, next).text)),
        expected,
      );
      assert.deepEqual(
        leaves(parse(mergeManifest("pyproject.toml", stringify(mine), old, next).text)),
        expected,
      );
    }),
    { seed: 6, numRuns: 300 },
  );
});
