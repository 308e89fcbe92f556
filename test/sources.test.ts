// add source, update --source and removing a source, as far as the files show them.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { cli, repository, scratchFolder } from "./support/cli.ts";
import { editJson, grown, read, refused, snapshot, written } from "./support/grow.ts";
import { assertRan, specFile } from "./support/project.ts";
import { inTerminal, keys, needsTerminal } from "./support/terminal.ts";

const library = path.join(repository, "examples", "library-api.yaml");
const settingsOf = (dir) => JSON.parse(read(dir, "mcp-server.json"));
const toolsOf = ({ plan }) => plan.tools.map(({ name }) => name);

test("a source is added, changed on its own, and removed again", async () => {
  const dir = await written("--domain", "notes", "--confirm", "notes_create");
  const before = snapshot(dir);
  const root = scratchFolder();
  const flags = ["--domain", "files", "--root", root, "--access", "write"];
  const added = await grown(
    dir,
    "add",
    "source",
    "Team Docs",
    ...flags,
    "--confirm",
    "team_docs_write",
  );
  assert.equal(added.launch.env.MCP_TEAM_DOCS_ROOT, root);
  assert.equal(added.plan.resources.at(-1).uriTemplate, "team-docs:///{+path}");
  assert.deepEqual(settingsOf(dir).confirm, ["notes_create", "team_docs_write"]);

  const lowered = await grown(dir, "update", "--source", "team_docs", "--access", "read");
  assert.ok(!toolsOf(lowered).includes("team_docs_write"));
  assert.ok(toolsOf(lowered).includes("notes_create"));
  assert.deepEqual((await grown(dir, "update")).files, []);

  editJson(dir, "mcp-server.json", (settings) => delete settings.sources);
  const own = path.join(dir, "src", "tools", "_helper.ts");
  writeFileSync(own, 'import { locate } from "../team_docs/index.ts";\n');
  assert.match(await refused(dir, 1, "update"), /your code imports it: src.tools._helper/);
  rmSync(own);
  assert.match((await grown(dir, "update")).warnings.join(), /team_docs-data. stays/);
  rmSync(path.join(dir, "team_docs-data"), { recursive: true });
  const generated = ({ "mcp-server.json": _, ".mcp-server.lock": __, ...files }) => files;
  assert.deepEqual(generated(snapshot(dir)), generated(before));
  assert.deepEqual(settingsOf(dir), JSON.parse(before["mcp-server.json"]));
});

test("a name that would clash is refused, and nothing is written", async () => {
  const dir = await written("--domain", "notes");
  await grown(dir, "add", "source", "pay", "--openapi", library);
  mkdirSync(path.join(dir, "src", "mine"));
  writeFileSync(path.join(dir, "src", "mine", "index.ts"), "");
  writeFileSync(path.join(dir, "src", "tools", "web_read.ts"), "");

  for (const [name, flags, reason] of [
    ["tools", ["--domain", "files"], /folder or a module/],
    ["oauth", ["--openapi", library], /variables/],
    ["../up/..", ["--domain", "blank"], /records, files, a database or an API/],
    ["pay", ["--domain", "files"], /already/],
    ["notes", ["--domain", "files"], /a tool notes_list/],
    ["crm", ["--domain", "tickets"], /one record store/],
    ["mine", ["--domain", "files"], /src.mine exists/],
    ["web", ["--domain", "files"], /web_read.ts exists/],
    ["shop", [], /Say what the source is/],
  ]) {
    assert.match(await refused(dir, 2, "add", "source", name, ...flags), reason);
  }
  assert.match(await refused(dir, 2, "update", "--source", "shop"), /it has pay/);
});

test("named records come from a spreadsheet, outside the folder that is served", async () => {
  const dir = await written("--domain", "files", "--language", "python");
  const file = specFile("name,city\nAda,London\n", "people.csv");
  await grown(dir, "add", "source", "crm", "--from", file);
  assert.ok(existsSync(path.join(dir, "crm-data", "store.db")));
  assert.match(read(dir, ".gitignore"), /^\/crm-data\/$/m);

  const backup = path.join(scratchFolder(), "copy.db");
  assertRan(await cli(["backup", backup], { cwd: dir }));
  assert.ok(readFileSync(backup).includes("London"));
});

test("the wizard offers several sources", needsTerminal, async (t) => {
  const { enter, down, up } = keys;
  const cwd = scratchFolder();
  const flags = ["app", "--language", "typescript", "--runtime", "stdlib", "--host", "zed"];
  const terminal = inTerminal(t, [...flags, "--no-install", "--no-git", "--no-check"], { cwd });
  await terminal.on("What should it serve?", up, enter);
  await terminal.on("What is the first?", enter);
  await terminal.on("What may a model do?", enter);
  await terminal.on("What else should it serve?", down, enter);
  await terminal.on("Its name", "mcp", enter);
  await terminal.on("cannot be called mcp", "\x7f\x7f\x7f", "shop", enter);
  await terminal.on("SQLite file", enter);
  await terminal.on("What may a model do?", down, enter);
  await terminal.on("Another source?", enter);
  await terminal.on("shop_execute");
  await terminal.on("Create it?", enter);
  await terminal.on("is ready");
  await terminal.on("add source shop --domain database --access write");
  assert.equal(settingsOf(path.join(cwd, "app")).sources.shop.access, "write");
});
