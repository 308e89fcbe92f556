import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { readHostFile } from "../src/cli/install/host-file.ts";
import { installIntoHosts, uninstallFromHosts } from "../src/cli/install/install.ts";
import { writeIfUnchanged } from "../src/cli/install/write-host-file.ts";
import { hostEntry } from "../src/hosts/entry.ts";
import { variablesOf } from "../src/hosts/entry-fields.ts";
import { locate } from "../src/hosts/files.ts";
import { formatEntry } from "../src/hosts/format.ts";
import { hosts } from "../src/hosts/table.ts";
import { parseEnvFile } from "../src/project/env-file.ts";
import { loadProject } from "../src/project/load.ts";
import { choices } from "../src/settings/choices.ts";
import { bin, cleanEnv, cli, repository, run as runProgram, scratchFolder } from "./support/cli.ts";
import { parsers } from "./support/hosts.ts";
import { assertRan, generate } from "./support/project.ts";

const read = (file) => fs.readFileSync(file, "utf8");
const other =
  '{\n\t"mcpServers": {\n\t\t"other": { "command": "x", "env": { "KEY": "s3cret-key" } }\n\t}\n}\n';

const created = await generate(["--host", "cursor"], { name: "my projects/notes" });
const { dir } = created;

/** A throwaway home, also for the functions that are called in this process. */
function newHome() {
  const home = scratchFolder();
  const env = cleanEnv(home);
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  delete process.env.GEMINI_CLI_HOME;
  delete process.env.GOOSE_PATH_ROOT;
  Object.assign(process.env, env);
  const machine = {
    platform: process.platform,
    home,
    env: process.env,
    exists: () => false,
    list: () => [],
  };
  const fileOf = (id) => locate(id, "user", dir, machine).file;
  return {
    home,
    fileOf,
    run: (...args) => cli(args, { cwd: dir, env: { HOME: home } }),
    put(id, text) {
      fs.mkdirSync(path.dirname(fileOf(id)), { recursive: true });
      fs.writeFileSync(fileOf(id), text);
      return fileOf(id);
    },
  };
}

const user = { scope: "user" };
const overHttp = { scope: "user", url: "http://127.0.0.1:3000/mcp" };
const httpProject = () => ({ ...loadProject(dir), transport: "http", auth: "token" });

test("all twelve hosts get what config prints, once, and lose it again", async () => {
  const { run, put, fileOf } = newHome();
  for (const id of choices.host) put(id, "");
  const all = ["--host", choices.host.join(","), "--json"];
  const actions = ({ stdout }) => [
    ...new Set(JSON.parse(stdout).hosts.map(({ action }) => action)),
  ];
  const installed = await run("install", ...all);
  assert.deepEqual(actions(installed), ["added"]);
  assert.equal(JSON.parse(installed.stdout).tools, created.plan.tools.length);
  for (const { file, text } of JSON.parse((await run("config", ...all)).stdout).hosts) {
    assert.equal(read(file), `${text}\n`);
  }
  assert.deepEqual(actions(await run("install", ...all)), ["unchanged"]);
  assert.deepEqual(actions(await run("uninstall", ...all)), ["removed"]);
  for (const id of choices.host) {
    const { syntax, key } = hosts[id];
    assert.deepEqual(parsers[syntax](read(fileOf(id)))[key] ?? {}, {});
    assert.match(read(`${fileOf(id)}.create-mcp-server.bak`), /notes/);
  }
  assert.deepEqual(actions(await run("uninstall", ...all)), ["absent"]);
});

test("a linked, private file with a BOM and CRLF keeps its link, mode and text", async () => {
  const { home, run, fileOf } = newHome();
  const [link, real] = [fileOf("cursor"), path.join(home, "dotfile.json")];
  const text = other.replaceAll("\n", "\r\n");
  fs.writeFileSync(real, `\ufeff${text}`, { mode: 0o600 });
  fs.mkdirSync(path.dirname(link));
  fs.symlinkSync("../dotfile.json", link);
  const { stdout } = await run("install");
  assert.match(stdout, new RegExp(`lists ${created.plan.tools.length} tools`));
  assert.deepEqual(JSON.parse(read(real)).mcpServers.notes.args, created.launch.args);
  assert.ok(fs.lstatSync(link).isSymbolicLink());
  const backup = `${link}.create-mcp-server.bak`;
  assert.equal(read(backup), `\ufeff${text}`);
  for (const file of [real, backup]) assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  await run("uninstall");
  assert.equal(read(real), text);
});

test("a link to a file that is not there yet stays a link", async () => {
  const { home, fileOf } = newHome();
  fs.symlinkSync("dotfiles/claude.json", fileOf("claude-code"));
  await installIntoHosts(httpProject(), ["claude-code"], overHttp);
  assert.match(read(path.join(home, "dotfiles", "claude.json")), /Bearer \$\{MCP_TOKEN\}/);
});

test("a write that is cut short leaves the file whole", async () => {
  const { home, put } = newHome();
  const text = JSON.stringify({
    history: "x".repeat(100_000),
    mcpServers: { notes: created.launch },
  });
  const file = put("cursor", text);
  const limited = ["-c", 'ulimit -f 8 && exec "$@"', "sh", process.execPath, bin, "uninstall", dir];
  const { status, stderr } = await runProgram("sh", limited, { env: { HOME: home } });
  assert.equal(status, 1);
  assert.match(stderr, /Cannot write .*mcp\.json: EFBIG/);
  assert.equal(read(file), text);
  assert.deepEqual(fs.readdirSync(path.dirname(file)), ["mcp.json"]);
});

test("a dry run shows the diff without anyone's secret, and writes nothing", async () => {
  const { run, put } = newHome();
  const file = put("cursor", other);
  const { stdout } = await run("install", "--dry-run");
  assert.match(stdout, /would add "notes".*\n\n--- .*\n\+\+\+ .*\n@@/);
  assert.match(stdout, /^\+\t\t"notes": \{$/m);
  assert.doesNotMatch(stdout, /s3cret/);
  assert.deepEqual(fs.readdirSync(path.dirname(file)), ["mcp.json"]);
  assert.equal(read(file), other);
});

test("a secret on a changed line is hidden too", async () => {
  const { put } = newHome();
  const notes = {
    args: ["postgres://me:s3cret@db/x"],
    headers: { Authorization: "Bearer s3cret" },
  };
  put("cursor", JSON.stringify({ mcpServers: { notes } }));
  const options = { ...user, force: true, dryRun: true };
  const [{ diff }] = (await uninstallFromHosts(loadProject(dir), ["cursor"], options)).hosts;
  assert.match(diff, /me:\(hidden\)@db.*"Authorization":"\(hidden\)"/);
  assert.doesNotMatch(diff, /s3cret/);
});

test("another server of the same name needs --force, and stops the other hosts too", async () => {
  const { run, put, fileOf } = newHome();
  const text = JSON.stringify({
    mcpServers: { notes: { command: "node", args: [`${dir}-old/main.js`], env: { KEY: "k" } } },
  });
  const file = put("cursor", text);
  for (const verb of ["install", "uninstall"]) {
    const { status, stderr } = await run(verb, "--host", "gemini,cursor");
    assert.equal(status, 2);
    assert.match(stderr, /already has a server named "notes".*--force/);
  }
  assert.equal(read(file), text);
  assert.ok(!fs.existsSync(fileOf("gemini")));
  assert.equal((await run("install", "--force")).status, 0);
  assert.equal(JSON.parse(read(file)).mcpServers.notes.env?.KEY, undefined);
});

test("our own entry is updated without --force, and keeps what the user gave it", async () => {
  const { put } = newHome();
  const project = { ...loadProject(dir), secrets: ["DB_URL"] };
  const own = { env: { DB_URL: "by hand" }, disabled: true };
  const file = put(
    "claude-desktop",
    JSON.stringify({
      mcpServers: { notes: { command: "/old/node", args: project.launch.args, ...own } },
    }),
  );
  await installIntoHosts(project, ["claude-desktop"], user);
  assert.deepEqual(JSON.parse(read(file)).mcpServers.notes, { ...project.launch, ...own });
});

test("a project reached through a link is still the same project", async () => {
  const { home, run } = newHome();
  fs.symlinkSync(dir, path.join(home, "link"), "junction");
  assert.match((await run("install", path.join(home, "link"))).stdout, /added "notes"/);
  assert.match((await run("uninstall", dir)).stdout, /removed "notes"/);
});

test("config prints a link and a command, and warns of a Node that cannot run the project", async () => {
  const { run } = newHome();
  const { stdout } = await run("config", "--host", "cursor,codex");
  assert.match(stdout, /^cursor:\/\/\S+$.*^codex mcp add notes -- /ms);
  const newer = await generate(["--node", "22"]);
  const { stderr } = await run("config", newer.dir);
  assert.equal(/needs Node 22/.test(stderr), !process.features.typescript);
});

test("the proof runs in the root folder with only the entry's variables and secrets", async () => {
  const { home } = newHome();
  const seen = path.join(home, "seen.json");
  const script =
    "fs.writeFileSync(process.env.SEEN, JSON.stringify([process.cwd(), process.env])); console.error('no luck'); process.exit(3)";
  const launch = { command: process.execPath, args: ["-e", script], env: { SEEN: seen } };
  const project = { ...loadProject(dir), launch, secrets: ["DB_URL"] };
  await assert.rejects(installIntoHosts(project, ["cursor"], user), /DB_URL is not set/);
  process.env.DB_URL = "s3cret";
  await assert.rejects(
    installIntoHosts(project, ["cursor"], user),
    /does not start.*no luck.*Nothing was written/s,
  );
  const [cwd, env] = JSON.parse(read(seen));
  assert.deepEqual(
    [cwd, env.DB_URL, env.HOME, env.PATH || ""],
    [path.parse(dir).root, "s3cret", undefined, ""],
  );
  assert.deepEqual(fs.readdirSync(home), ["seen.json"]);
  delete process.env.DB_URL;
});

test("Trae's entry starts a program whose path has a space", async () => {
  const { home, put } = newHome();
  const file = put("trae", "");
  const command = path.join(home, "Program Files", "node");
  fs.mkdirSync(path.dirname(command));
  fs.symlinkSync(process.execPath, command);
  const project = loadProject(dir);
  const { tools } = await installIntoHosts(
    { ...project, launch: { ...project.launch, command } },
    ["trae"],
    user,
  );
  assert.equal(tools, created.plan.tools.length);
  assert.equal(JSON.parse(read(file)).mcpServers.notes.command, "node");
});

test("an undocumented path without its folder gets the snippet instead of a file", async () => {
  const { home, run } = newHome();
  const { status, stdout } = await run("install", "--host", "vscode");
  assert.equal(status, 1);
  assert.match(stdout, /not installed.*"servers"/s);
  assert.deepEqual(fs.readdirSync(home), []);
});

test("project scope writes into the project, and recognises its workspace variable", async () => {
  const { home, run } = newHome();
  const flags = ["--host", "vscode", "--scope", "project"];
  assert.match((await run("install", ...flags)).stdout, /local paths/);
  const file = path.join(dir, ".vscode", "mcp.json");
  assert.match(read(file), /\$\{workspaceFolder\}\//);
  assert.ok(!read(file).includes(dir));
  assert.match((await run("uninstall", ...flags)).stdout, /removed "notes"/);
  assert.deepEqual(fs.readdirSync(home), []);
});

test("an entry goes from stdio to a URL, and is removed at any address", async () => {
  const { fileOf } = newHome();
  const project = httpProject();
  const url = "https://mcp.example.com/mcp";
  await installIntoHosts(project, ["codex"], user);
  await installIntoHosts(project, ["codex"], { ...user, url });
  assert.deepEqual(parsers.toml(read(fileOf("codex"))).mcp_servers.notes, {
    url,
    bearer_token_env_var: "MCP_TOKEN",
  });
  await assert.rejects(installIntoHosts(project, ["codex"], overHttp), /another address.*--force/);
  await uninstallFromHosts(project, ["codex"], user);
  assert.doesNotMatch(read(fileOf("codex")), /notes/);
});

test("a change of transport drops only the old transport's keys", async () => {
  const { put } = newHome();
  const project = httpProject();
  const { command, args } = project.launch;
  const started = { command, args, env: { A: "1" }, cwd: dir };
  const codex = { enabled: false, disabled_tools: ["x"], startup_timeout_sec: 40 };
  const cases = {
    codex: [{ ...started, env_vars: ["B"] }, codex],
    goose: [
      { type: "stdio", cmd: command, args, envs: { A: "1" } },
      { enabled: false, timeout: 9 },
    ],
    gemini: [started, { trust: true, excludeTools: ["x"] }],
    cline: [{ transport: { type: "stdio", ...started } }, { disabled: true, timeout: 9 }],
    opencode: [{ type: "local", command: [command, ...args] }, { enabled: false }],
  };
  for (const [id, [transport, own]] of Object.entries(cases)) {
    const { syntax, key } = hosts[id];
    const file = put(id, formatEntry(syntax, key, "notes", { ...transport, ...own }));
    for (const options of [overHttp, user]) {
      await installIntoHosts(project, [id], options);
      const { entry } = hostEntry(id, project, options);
      assert.deepEqual(parsers[syntax](read(file))[key].notes, { ...entry, ...own }, id);
    }
  }
});

test("installs that run at once on one large file all leave their entry", async () => {
  const { home, put } = newHome();
  const file = put("cursor", JSON.stringify({ history: Array(50_000).fill("a line") }, null, 2));
  const names = ["one", "two", "three"];
  const source = pathToFileURL(path.join(repository, "src", "cli", "install", "install.ts"));
  const runs = names.map((name) => {
    const project = JSON.stringify({ ...httpProject(), name });
    const script = `const { installIntoHosts } = await import("${source}");
      fs.writeFileSync(path.join(process.env.HOME, "${name}"), "");
      while (!${JSON.stringify(names)}.every((each) => fs.existsSync(path.join(process.env.HOME, each))))
        await new Promise((resolve) => setTimeout(resolve, 2));
      await installIntoHosts(${project}, ["cursor"], ${JSON.stringify(overHttp)});`;
    const args = ["--import", "tsx", "--input-type=module", "-e", script];
    return runProgram(process.execPath, args, { cwd: repository, env: { HOME: home } });
  });
  for (const result of await Promise.all(runs)) assertRan(result);
  assert.deepEqual(Object.keys(JSON.parse(read(file)).mcpServers).sort(), names.sort());
});

test("what a host saves after its file was read is kept, and its lock is waited for", async () => {
  const { put } = newHome();
  const file = put("claude-code", "{}");
  const stale = await readHostFile(file, hosts["claude-code"], "notes");
  fs.mkdirSync(`${file}.lock`);
  const installing = installIntoHosts(httpProject(), ["claude-code"], overHttp);
  await sleep(300);
  assert.equal(read(file), "{}");
  fs.writeFileSync(file, '{"theme": "dark"}');
  fs.rmdirSync(`${file}.lock`);
  await installing;
  assert.equal(writeIfUnchanged({ file: stale, text: "{}" }), undefined);
  assert.deepEqual(Object.keys(JSON.parse(read(file))), ["theme", "mcpServers"]);
  assert.equal(read(`${file}.create-mcp-server.bak`), '{"theme": "dark"}');
});

test("--env reaches every host's entry, and a secret is shown nowhere", async () => {
  const { run, put, fileOf } = newHome();
  const ids = choices.host.filter((id) => id !== "vscode");
  for (const id of ids) put(id, "");
  const value = 's3cret "=\\ é';
  const flags = ["--host", choices.host.join(","), "--env", `KEY=${value}`, "--env", "PIN=9z9"];
  for (const more of [["--dry-run"], ["--json"], ["--dry-run", "--env", "PIN=8z8"]]) {
    const { stdout, stderr } = await run("install", ...flags, ...more);
    assert.match(stdout, /KEY\\?": \\?"\(hidden\)/);
    assert.doesNotMatch(stdout + stderr, /s3cret|"9z9|"8z8/);
  }
  for (const id of ids) {
    const { syntax, key } = hosts[id];
    const entry = parsers[syntax](read(fileOf(id)))[key].notes;
    assert.deepEqual(variablesOf(entry), { KEY: value, PIN: "9z9" });
    assert.equal(fs.statSync(fileOf(id)).mode & 0o777, 0o600);
  }
  assert.match((await run("install")).stdout, /nothing changed\nThe entry keeps its own KEY, PIN/);
});

test("a project's file takes only declared plain variables, and a missing one is a note", async () => {
  newHome();
  const variables = [
    { name: "REGION", secret: false, optional: false },
    { name: "KEY", secret: true, optional: false },
    { name: "EXTRA", secret: false, optional: true },
  ];
  const install = (env) =>
    installIntoHosts({ ...loadProject(dir), variables }, ["cursor"], { scope: "project", env });
  const file = path.join(dir, ".cursor", "mcp.json");
  await assert.rejects(install({ KEY: "s3cret" }), /KEY is a secret.*\.env/);
  await assert.rejects(install({ OTHER: "s3cret" }), /OTHER is not declared.*add env OTHER/);
  assert.ok(!fs.existsSync(file));

  const [{ notes }] = (await install({ REGION: "eu" })).hosts;
  assert.deepEqual(JSON.parse(read(file)).mcpServers.notes.env, { REGION: "eu" });
  assert.deepEqual(notes.join().match(/\w+(?= is not set)/g), ["KEY"]);
});

test("a secret in .env needs no reference, and is hidden when the start fails", async (t) => {
  const { fileOf } = newHome();
  const project = { ...loadProject(dir), secrets: ["DB_URL"] };
  const entries = () => read(fileOf("cursor")) + read(fileOf("codex"));
  process.env.DB_URL = "from the shell";
  await installIntoHosts(project, ["cursor", "codex"], user);
  assert.equal(entries().match(/"DB_URL"/g).length, 2);

  delete process.env.DB_URL;
  fs.writeFileSync(path.join(dir, ".env"), '\ufeffexport DB_URL="postgres://a:s3cret@db/x"\r\n');
  t.after(() => fs.rmSync(path.join(dir, ".env")));
  const local = { ...project.launch, env: { DB_URL: "a default of the local file" } };
  await installIntoHosts({ ...project, launch: local }, ["cursor", "codex"], user);
  assert.doesNotMatch(entries(), /DB_URL/);

  const args = ["-e", "console.error('bad s3cret,', process.env.KEY); process.exit(1)"];
  const failing = { ...project, launch: { ...project.launch, args } };
  await assert.rejects(
    installIntoHosts(failing, ["gemini"], { ...user, env: { KEY: "another-one" } }),
    /bad \[hidden\], \[hidden\]/,
  );
});

test(".env is read as the server reads it, in any way that people save it", () => {
  const text = `# A=no\nexport A = a#b # why\nB="one\nC=\\"two\\"\\n" # why\n  D='#x\\n'\nE=\n`;
  const expected = { A: "a#b", B: 'one\nC="two"\n', D: "#x\\n", E: "" };
  const fromWindows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const wide = Buffer.from(fromWindows, "utf16le");
  for (const bytes of [text, fromWindows, wide, Buffer.from(wide).swap16()]) {
    assert.deepEqual(parseEnvFile(Buffer.from(bytes)), expected);
  }
});

test("bad input exits with 2 and names the fix", async () => {
  const { run, put } = newHome();
  const file = put("cursor", "{\n  nope\n}");
  const cases = [
    [["install"], /mcp\.json, line 2, column 3/],
    [["install", "--host", "emacs"], /Choose from claude-desktop/],
    [["install", "--host", "goose", "--scope", "project"], /Goose has no project file/],
    [["install", "--env", "s3cret"], /^(?!.*s3cret).*NAME=VALUE/s],
    [["install", "--env", "KEY="], /KEY has an empty value/],
    [["install", "--env", "KEY=a", "--url"], /cannot be used with/],
    [["install", "--env", "KEY=$s3cret", "--host", "gemini"], /^(?!.*s3cret).*value of KEY/s],
    [["config", "--url"], /update . --transport http/],
    [["config", "--url", "localhost:3000"], /such as http:/],
    [["config", "--url", "https://me:s3cret@example.com/mcp"], /^(?!.*s3cret).*holds a login/],
  ];
  for (const [args, message] of cases) {
    const { status, stderr } = await run(...args);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
  assert.equal(read(file), "{\n  nope\n}");
});
