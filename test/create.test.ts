import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  watch,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { runsTypeScript } from "../src/project/languages/typescript.ts";
import { pathWithin } from "../src/system/disk/files.ts";
import { commandLine } from "../src/system/terminal/shell.ts";
import { bin, cleanEnv, cli, run, scratchFolder } from "./support/cli.ts";
import {
  assertRan,
  generate,
  lendDependencies,
  runOwnTests,
  specFile,
  tool,
} from "./support/project.ts";
import { connect } from "./support/wire.ts";

const read = (...parts) => readFileSync(path.join(...parts), "utf8");
const create = (dir, ...flags) => cli([dir, "--no-install", ...flags]);
const filesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) =>
      path.relative(dir, path.join(entry.parentPath, entry.name)).replaceAll(path.sep, "/"),
    )
    .sort();

test("a new project passes its own tests, type check, linter and formatter", async () => {
  const project = await generate(["--domain", "tickets", "--access", "full"]);
  assertRan(await tool("biome", ["check", "--error-on-warnings"], project.dir));
  const sentinel = path.join(scratchFolder(), "real.db");
  assertRan(await runOwnTests(project, { MCP_DATABASE: sentinel }));
  assert.deepEqual(
    [existsSync(sentinel), existsSync(path.join(project.dir, "data"))],
    [false, false],
  );
});

test("the plan follows from the domain and the access level", async () => {
  const planOf = async (...flags) =>
    JSON.parse((await create(scratchFolder(), "--json", "--dry-run", ...flags)).stdout).plan;
  const hints = ({ annotations: a }) =>
    [a.readOnlyHint, a.destructiveHint, a.idempotentHint, a.openWorldHint].map(Number).join("");
  const { tools, resources, prompts } = await planOf("--domain", "tickets", "--access", "full");
  assert.deepEqual(Object.fromEntries(tools.slice(0, 9).map((each) => [each.name, hints(each)])), {
    ...{
      tickets_list: "1010",
      tickets_get: "1010",
      tickets_search: "1010",
      tickets_query: "1010",
      tickets_create: "0000",
    },
    ...{ tickets_update: "0110", tickets_edit: "0100" },
    ...{ tickets_transition: "0110", tickets_delete: "0110" },
  });
  assert.deepEqual(
    resources.map(({ uriTemplate }) => uriTemplate),
    ["tickets://{id}", "comments://{id}"],
  );
  assert.ok([...tools, ...resources, ...prompts].every(({ reason }) => reason.length > 10));

  const verbs = async (...flags) =>
    (await planOf(...flags)).tools.map(({ name }) => name.split("_").at(-1)).join(" ");
  assert.equal(await verbs(), "list get search create update edit list undo");
  assert.equal(await verbs("--access", "read"), "list get search list");
  const plain = ["--entity", "reading", "--field", "value:number"];
  assert.equal(await verbs(...plain), "list get query create update list undo");
  assert.equal((await planOf(...plain)).capabilities.prompts, undefined);
});

test("--dry-run lists exactly the files that a real run writes, and none holds a local path", async () => {
  const dir = path.join(scratchFolder(), "notes");
  const outside = path.join(scratchFolder(), "my.db");
  const flags = ["--json", "--database", outside, "--host", "codex,goose"];
  const dry = JSON.parse((await create(dir, "--dry-run", ...flags)).stdout);
  assert.ok(!existsSync(dir));
  const real = JSON.parse((await create(dir, ...flags)).stdout);
  assert.deepEqual(real, dry);
  assert.deepEqual(filesIn(dir), [...real.files].sort());
  assert.deepEqual(real.launch.env, { MCP_DATABASE: outside });

  const ignored = ".mcp-server.local.json";
  assert.ok(read(dir, ".gitignore").includes(ignored));
  for (const file of real.files.filter((each) => each !== ignored)) {
    for (const local of [path.dirname(dir), outside, process.execPath])
      assert.ok(!read(dir, file).includes(local), file);
  }
});

test("a database inside the project becomes the server's own default", async (t) => {
  const cwd = scratchFolder();
  const { files, launch } = JSON.parse(
    (await cli(["app", "--no-install", "--json", "--database", "app/var/my [1].db"], { cwd }))
      .stdout,
  );
  assert.deepEqual([launch.env, files.includes(".mcp-server.local.json")], [{}, false]);
  assertRan(await run("git", ["init"], { cwd: path.join(cwd, "app") }));
  assertRan(
    await run("git", ["check-ignore", "var/my [1].db-wal"], { cwd: path.join(cwd, "app") }),
  );
  await lendDependencies({ dir: path.join(cwd, "app"), files });
  await (await connect(t, launch)).call("notes_create", { title: "Here" });
  assert.ok(existsSync(path.join(cwd, "app", "var", "my [1].db")));
});

test("no option loses a file that was in the folder", async () => {
  const dir = scratchFolder();
  mkdirSync(path.join(dir, ".git"));
  const mine = {
    ".git/HEAD": "head",
    "keep.txt": "keep",
    "README.md": "readme",
    "README.md.orig": "older",
    test: "a file",
  };
  for (const [file, text] of Object.entries(mine)) writeFileSync(path.join(dir, file), text);

  const refused = await create(dir);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /not empty.*--force/);
  assert.notEqual(
    (await create(dir, "--force")).status,
    0,
    "a file stands where a folder is needed",
  );
  assert.deepEqual(filesIn(dir), Object.keys(mine).sort());
  assert.deepEqual(readdirSync(dir).sort(), [
    ".git",
    "README.md",
    "README.md.orig",
    "keep.txt",
    "test",
  ]);

  renameSync(path.join(dir, "test"), path.join(dir, "moved"));
  assertRan(await create(dir, "--force"));
  const kept = [".git/HEAD", "keep.txt", "README.md.orig", "README.md.orig2"].map((file) =>
    read(dir, file),
  );
  assert.deepEqual(kept, ["head", "keep", "older", "readme"]);
});

test("a folder that holds only .git counts as empty", async () => {
  const dir = scratchFolder();
  assertRan(await run("git", ["init"], { cwd: dir }));
  const before = filesIn(path.join(dir, ".git"));
  assertRan(await create(dir, "--git"));
  assert.deepEqual(filesIn(path.join(dir, ".git")), before);
  assert.ok(existsSync(path.join(dir, "package.json")));
});

test("--git commits the project, but not the paths of this machine", async () => {
  const dir = path.join(scratchFolder(), "app");
  const env = Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "A"],
      [`GIT_${role}_EMAIL`, "a@example.com"],
    ]),
  );
  const created = await cli(
    [dir, "--no-install", "--git", "--json", "--database", path.join(scratchFolder(), "a.db")],
    { env },
  );
  const { stdout } = await run("git", ["ls-tree", "-r", "--name-only", "HEAD"], { cwd: dir });
  const committed = JSON.parse(created.stdout).files.filter(
    (file) => file !== ".mcp-server.local.json",
  );
  assert.deepEqual(stdout.trim().split("\n").sort(), committed.sort());
});

test("wrong usage exits 2, names the flag and writes nothing", async () => {
  const cases = [
    [["--domain", "note"], /--domain.*notes, tickets/],
    [["--host", "cursor,emacs"], /--host.*claude-desktop/],
    [["--colour"], /--colour/],
    [["extra"], /too many arguments/],
    [["--domain", "notes", "--spec", "a.yaml"], /--domain.*--spec/],
    [["--transport", "http", "--runtime", "stdlib"], /graduate/],
    [["--auth", "token"], /--transport http/],
    [["--root", "."], /--domain files/],
    [["--domain", "files", "--root", "nowhere"], /not a folder/],
    [["--domain", "files", "--root", ""], /--root is empty/],
    [["--domain", "database", "--database", "nowhere.db"], /not a file/],
    [["--database", "postgresql://me:hunter2@127.0.0.1/db"], /MCP_DATABASE/],
    [["--language", "python", "--node", "22"], /--node/],
    [["--runtime", "sdk", "--check"], /--install/],
    [["--name", "笔记"], /--name/],
    [["--description", " "], /--description/],
    [["--entity", "plant"], /--field/],
    [["--entity", "plant", "--field", "age:years"], /--field.*integer/],
  ];
  for (const [flags, message] of cases) {
    const cwd = scratchFolder();
    const { status, stdout, stderr } = await cli(["app", "--no-install", "--json", ...flags], {
      cwd,
    });
    assert.deepEqual([status, readdirSync(cwd)], [2, []], flags.join(" "));
    assert.match(stderr, message);
    assert.match(JSON.parse(stdout).error, message);
    assert.doesNotMatch(stdout + stderr, /hunter2/);
  }
});

test("a command after a flag is no folder, and a ~ that no shell has seen is the home", async () => {
  const cwd = scratchFolder();
  const late = await cli(["--yes", "update"], { cwd });
  assert.deepEqual([late.status, readdirSync(cwd)], [2, []]);
  assert.match(late.stderr, /Put update before its flags/);
  const { stdout } = await cli(["~/app", "--dry-run", "--json"], { env: { HOME: cwd } });
  assert.equal(JSON.parse(stdout).dir, path.join(cwd, "app"));
});

test("with stdin an idle pipe and no answers, the defaults are used", async () => {
  const cwd = scratchFolder();
  const child = spawn(process.execPath, [bin, "--no-install"], {
    cwd,
    env: cleanEnv(),
    stdio: ["pipe", "ignore", "ignore"],
  });
  assert.deepEqual(await once(child, "exit"), [0, null]);
  assert.deepEqual(readdirSync(cwd), ["notes"]);
});

test("any folder name gives a valid package name, and steps that can be pasted", async () => {
  const names = {
    "My Server": "my-server",
    我的笔记: "notes",
    123: "server-123",
    "./config": "config",
    "it's $HOME": "its-home",
    Žluť: "zlut",
  };
  for (const [folder, name] of Object.entries(names)) {
    const cwd = scratchFolder();
    const { stdout } = await cli([folder, "--no-install"], { cwd });
    const pasted = await run(
      "sh",
      ["-c", `${/^ {2}(cd .+)$/m.exec(stdout)[1]} && cat package.json`],
      { cwd },
    );
    assert.equal(JSON.parse(pasted.stdout).name, name);
  }
});

test("Ctrl-C while writing exits 130 and leaves no partial project", async () => {
  const entities = Object.fromEntries(
    Array.from({ length: 100 }, (_, index) => [
      `kind${index}x`,
      { fields: { a: { type: "text" } } },
    ]),
  );
  const spec = specFile({ name: "big", entities });
  const cwd = scratchFolder();
  // Running git keeps the process alive if the signal comes after the last file.
  const child = spawn(process.execPath, [bin, "app", "--spec", spec, "--no-install", "--git"], {
    cwd,
    env: cleanEnv(),
    stdio: "ignore",
  });
  const watcher = watch(cwd).once("change", () => child.kill("SIGINT"));
  const [status] = await once(child, "exit");
  watcher.close();
  assert.equal(status, 130);
  const left = readdirSync(cwd);
  assert.ok(
    left.length === 0 ||
      (left.join() === "app" && existsSync(path.join(cwd, "app", "tsconfig.json"))),
    left.join(),
  );
});

test("paths and pasted commands are right on every system", () => {
  assert.equal(pathWithin("C:\\app", "c:\\app\\data\\a.db", path.win32), "data/a.db");
  assert.equal(pathWithin("C:\\app", "D:\\app\\a.db", path.win32), undefined);
  assert.equal(pathWithin("/Users/me/app", "/Users/me/app2/a.db", path.posix), undefined);
  assert.equal(pathWithin("/srv/app", "/srv/app/..data", path.posix), "..data");
  assert.equal(commandLine(["cd", "it's here"], "darwin"), `cd 'it'\\''s here'`);
  assert.equal(
    commandLine(["C:\\Program Files\\node.exe", "--", "a,b", "it's"], "win32"),
    "& 'C:\\Program Files\\node.exe' '--' 'a,b' 'it''s'",
  );
  assert.deepEqual(["20.20.0", "22.17.1", "22.18.0", "23.11.0", "24.0.0"].map(runsTypeScript), [
    false,
    false,
    true,
    false,
    true,
  ]);
});
