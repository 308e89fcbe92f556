import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { filesSuite } from "./suites/files.ts";
import { variant } from "./suites/variant.ts";
import { cli, scratchFolder } from "./support/cli.ts";
import { fullFiles, pathsOf, scratchRoot } from "./support/files.ts";
import { assertWireShowsPlan } from "./support/listed.ts";
import { assertRan } from "./support/project.ts";
import { packageFolder } from "./support/python.ts";
import { connect, launchServer } from "./support/wire.ts";

const typescript = variant("TypeScript, stdlib", []);
const python = variant("Python, stdlib", ["--language", "python"]);
const pythonFiles = ["--language", "python", "--domain", "files"];

for (const each of [typescript, python]) {
  filesSuite(each);

  test(`${each.name}: the wire shows the plan, and the released schemas`, async (t) => {
    const project = await each.shared(fullFiles);
    await assertWireShowsPlan(await connect(t, project.launch), project.plan);
  });

  test(`${each.name}: the root is the sample unless MCP_ROOT names a folder`, async (t) => {
    const { launch } = await each.shared(fullFiles);
    const sample = await connect(t, launch);
    assert.deepEqual(await pathsOf(sample, "files_list"), ["plants.csv", "welcome.md"]);

    const { root, at } = scratchRoot({ "docs/a.txt": "a" });
    const atHome = await connect(t, launch, { env: { HOME: root, MCP_ROOT: "~/docs" } });
    assert.deepEqual(await pathsOf(atHome, "files_list"), ["a.txt"]);

    const wrong = launchServer(t, launch, { env: { MCP_ROOT: at("none") } });
    assert.equal(await wrong.exited, 1);
    const advice = "is not a folder. Set MCP_ROOT to the folder to serve.";
    assert.equal(wrong.stderr, `${at("none")} ${advice}\n`);
    assert.ok(!existsSync(at("none")));
  });
}

test("a --root inside the project gets no sample", async (t) => {
  const dir = scratchFolder();
  mkdirSync(path.join(dir, "docs"));
  writeFileSync(path.join(dir, "docs", "a.txt"), "a");
  const created = await cli([".", ...pythonFiles, "--root", "docs", "--force", "--json"], {
    cwd: dir,
  });
  assertRan(created);
  const wire = await connect(t, JSON.parse(created.stdout).launch);
  assert.deepEqual(await pathsOf(wire, "files_list"), ["a.txt"]);
  assert.ok(!existsSync(path.join(dir, "data")));
});

const places = [
  ["posix", "/srv/root", "a/./b//c/..", ["a", "b"]],
  ["posix", "/srv/root", "/srv/root/a", ["a"]],
  ["posix", "/srv/root", "..a/..\\b", ["..a", "..\\b"]],
  ["posix", "/srv/root", "C:\\a", ["C:\\a"]],
  ["posix", "/srv/root", "/srv/root2/a", null],
  ["posix", "/srv/root", "/srv/ROOT/a", null],
  ["posix", "/srv/root", "a/../..", null],
  ["posix", "/", "../a", ["a"]],
  ["win32", "C:\\root", "a\\b/c", ["a", "b", "c"]],
  ["win32", "C:\\root", "c:/ROOT/A", ["A"]],
  ["win32", "C:\\root", "a.txt:stream", ["a.txt:stream"]],
  ["win32", "C:\\root", ".git.\\config", [".git.", "config"]],
  ["win32", "C:\\", "a", ["a"]],
  ["win32", "\\\\host\\share\\root", "a", ["a"]],
  ["win32", "\\\\host\\share\\root", "..\\a", null],
  ...[
    ...["..\\a", "a\\..\\..\\b", "a/..\\../b", "\\a", "/a", "C:\\a", "C:..\\a", "C:\\root2\\a"],
    ...["D:\\root\\a", "D:a", "\\\\host\\share\\a", "//host/share/a", "\\\\?\\C:\\a", "\\\\.\\NUL"],
  ].map((target) => ["win32", "C:\\root", target, null]),
];

/** Whether a name is allowed on macOS and Linux, and on Windows. */
const names = [
  ...["a.txt", ".gitignore", "env", "console.log", "com10", "~1"].map((name) => [name, true, true]),
  ...[".git", ".GIT", ".gi\u200dt", ".env", ".Env.local"].map((name) => [name, false, false]),
  ...[
    ...[".git.", ".git ", ".git::$INDEX_ALLOCATION", "a.txt:stream", ".. ", "...", "a*", "a\u0001"],
    ...["NUL", "con.txt", "aux .tar.gz", "COM1", "lpt²", "CONIN$"],
  ].map((name) => [name, true, false]),
];

const expected = [places.map((place) => place[3]), names.map(([, ...allowed]) => allowed)];

test("TypeScript judges the paths of Linux, macOS and Windows", async () => {
  const { dir } = await typescript.shared(fullFiles);
  const { namesBetween, isAllowed } = await import(pathToFileURL(`${dir}/src/files/names.ts`).href);
  const judged = [
    places.map(([system, root, target]) => namesBetween(root, target, path[system]) ?? null),
    names.map(([name]) => [isAllowed(name, path.posix), isAllowed(name, path.win32)]),
  ];
  assert.deepEqual(judged, expected);
});

test("Python judges them alike", async () => {
  const project = await python.shared(fullFiles);
  const folder = packageFolder(project);
  const script = `
import json, pathlib, sys
from ${path.basename(folder)}.files.names import is_allowed, names_between
places, names = json.load(sys.stdin.buffer)
kinds = {"posix": pathlib.PurePosixPath, "win32": pathlib.PureWindowsPath}
print(json.dumps([
    [names_between(kinds[system](root), target) for system, root, target, _ in places],
    [[is_allowed(name, False), is_allowed(name, True)] for name, *_ in names],
]))`;
  const options = { cwd: path.dirname(folder), input: JSON.stringify([places, names]) };
  const judged = execFileSync(project.launch.command, ["-c", script], options);
  assert.deepEqual(JSON.parse(judged), expected);
});
