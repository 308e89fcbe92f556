import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { parseEnv } from "node:util";
import { refuseClashes } from "../src/project/add/clashes.ts";
import { requestOf } from "../src/project/add/request.ts";
import { edit, editJson, grown, read, refused, snapshot, written } from "./support/grow.ts";
import { generate } from "./support/project.ts";
import { connect } from "./support/wire.ts";

const wordCount = ["add", "tool", "Word Count", "--effect", "read", "--arg", "text:text"];

describe("add", { concurrency: 2 }, () => {
  test("it serves the tool at once, and changes no source, whatever is edited or pending", async (t) => {
    const { dir } = await generate();
    for (const file of ["src/tools/notes_get.ts", "src/main.ts"]) {
      edit(dir, file, (text) => `${text}// mine\n`);
    }
    editJson(dir, "mcp-server.json", (settings) => {
      settings.access = "full";
    });
    const before = snapshot(dir);
    await grown(dir, ...wordCount, "--dry-run");
    assert.deepEqual(snapshot(dir), before);

    const { files, plan, launch } = await grown(dir, ...wordCount);
    const changed = Object.entries(snapshot(dir)).filter(([file, text]) => before[file] !== text);
    assert.deepEqual(
      changed.map(([file]) => file),
      files.toSorted(),
    );
    assert.deepEqual(files, [
      "src/tools/word_count.ts",
      "test/tools/word_count.test.ts",
      ".mcp-server.lock",
    ]);
    const server = await connect(t, launch);
    const hints = ({ tools }) =>
      Object.fromEntries(tools.map((each) => [each.name, each.annotations]));
    assert.deepEqual(hints(await server.result("tools/list")), hints(plan));
    assert.deepEqual(plan.tools.at(-1).annotations, plan.tools[0].annotations);
    assert.match((await server.call("word_count", { text: "a b" })).message, /a b/);
    assert.ok((await grown(dir, "update")).files.includes("src/tools/notes_delete.ts"));
  });

  test("it works in Python, and follows the package when the server is renamed", async (t) => {
    const dir = await written("--language", "python");
    await grown(dir, ...wordCount);
    edit(dir, "src/server_mcp/tools/notes_get.py", (text) => `${text}# mine\n`);
    edit(dir, "src/server_mcp/main.py", (text) => `${text}# mine\n`);
    const edited = read(dir, "src/server_mcp/tools/notes_get.py");
    const { launch, kept } = await grown(dir, "update", "--name", "other", "--force");
    assert.deepEqual(kept, ["src/other_mcp/main.py.orig"]);
    assert.equal(read(dir, "src/other_mcp/tools/notes_get.py"), edited);
    assert.ok(!Object.keys(snapshot(dir)).some((file) => file.includes("server_mcp")));
    const server = await connect(t, launch);
    assert.match((await server.call("word_count", { text: "a b" })).message, /a b/);
  });

  test("names and URIs that are in use are refused", async () => {
    const dir = await written();
    writeFileSync(path.join(dir, "src/tools/by_hand.ts"), "");
    writeFileSync(path.join(dir, "src/resources/mine.ts"), 'resource({ uri: "mine://{id}" })');
    for (const [args, reason] of [
      [["tool", "byHand"], /by_hand.ts exists/],
      [["tool", "notes_delete"], /higher --access/],
      [["resource", "latest", "--uri", "notes://latest"], /overlaps/],
      [["resource", "latest", "--uri", "mine://latest"], /overlaps/],
    ]) {
      assert.match(await refused(dir, 2, "add", ...args, "--force"), reason);
    }
  });

  test("runs at the same time all land, and update follows what is added or deleted", async () => {
    const dir = await written();
    await Promise.all(["one", "two", "tasks_list"].map((name) => grown(dir, "add", "tool", name)));
    assert.match(await refused(dir, 2, "update", "--entity", "task", "--field", "a"), /tasks_list/);
    rmSync(path.join(dir, "src/tools/tasks_list.ts"));
    const { plan, files, warnings } = await grown(dir, "update");
    assert.match(warnings.join(), /test\/tools\/tasks_list.test.ts tests what you deleted/);
    const lastNames = plan.tools.slice(-2).map(({ name }) => name);
    assert.deepEqual(lastNames.sort(), ["one", "two"]);
    assert.deepEqual(files, [".mcp-server.lock"]);
  });

  test("publish records its owner", async () => {
    const dir = await written();
    assert.match(await refused(dir, 2, "add", "publish"), /needs --owner/);
    assert.match(await refused(dir, 2, "add", "publish", "--owner", "a/b"), /GitHub user/);
    await grown(path.dirname(dir), "add", "publish", "--owner", "Some-One", "--dir", dir);
    assert.deepEqual(JSON.parse(read(dir, "mcp-server.json")).publish, { owner: "Some-One" });
    assert.equal(JSON.parse(read(dir, "package.json")).private, undefined);
  });

  test("env reaches the example file, the README, both manifests and the compose file", async () => {
    const dir = await written("--transport", "http", "--store", "postgres");
    const description = 'The "key" | from\nX=$HOME';
    await grown(dir, "add", "publish", "--owner", "some-one");
    await grown(dir, "add", "env", "API_KEY", "--secret", "--description", description);
    await grown(dir, "add", "env", "NO", "--optional");

    assert.deepEqual(JSON.parse(read(dir, "mcp-server.json")).env, {
      API_KEY: { description, secret: true },
      NO: { optional: true },
    });
    const example = parseEnv(read(dir, ".env.example"));
    assert.deepEqual(
      { ...example },
      { MCP_DATABASE: "", MCP_STATE_KEY: "", MCP_TOKEN: "", API_KEY: "", NO: "" },
    );
    assert.match(read(dir, "README.md"), /^\| `API_KEY` \| Yes \| Yes \| The "key" \\\| from X/m);
    assert.deepEqual(
      JSON.parse(read(dir, "server.json")).packages[0].environmentVariables.slice(1),
      [
        { name: "API_KEY", description, isRequired: true, isSecret: true },
        { name: "NO", isRequired: false, isSecret: false },
      ],
    );
    const bundle = JSON.parse(read(dir, "manifest.json"));
    const [, setting] = /^\$\{user_config\.(\w+)\}$/.exec(bundle.server.mcp_config.env.API_KEY);
    assert.equal(bundle.user_config[setting].sensitive, true);
    assert.match(parseEnv(read(dir, ".compose.env")).NO, /^\$\{NO:-\}$/);

    for (const [name, reason] of [
      ["API_KEY", /declared already/],
      ["TOKEN=hunter2", /belongs in the project's \.env/],
      ["hunter2", /capital letters/],
      ["MCP_DATABASE", /MCP_/],
    ]) {
      const message = await refused(dir, 2, "add", "env", name);
      assert.match(message, reason);
      assert.doesNotMatch(message, /hunter2/);
    }
  });
});

test("a domain may not gain the URI of an added resource", () => {
  const settings = { name: "a", access: "read", domain: "files", language: "python" };
  const withUri = (uri) => () =>
    refuseClashes(settings, [requestOf("resource", "r", { uri }).added]);
  assert.throws(withUri("file:///reports/{year}"), /file:\/\/\/.* overlaps with .* resource r/);
  assert.doesNotThrow(withUri("reports://{year}"));
});

test("bad flags are named", () => {
  for (const [kind, name, flags, message] of [
    ["tool", "検索", {}, /no ASCII form/],
    ["tool", "2fa", {}, /starts with a digit/],
    ["tool", "x".repeat(49), {}, /longer than 48/],
    ["tool", "x", { description: " " }, /--description is blank/],
    ["tool", "x", { arg: ["a:int"] }, /Types: string/],
    ["tool", "x", { arg: ["a:enum"] }, /enum=a,b/],
    ["tool", "x", { arg: ["a:enum=b,b"] }, /repeats "b"/],
    ["tool", "x", { arg: ["dueDate", "due_date"] }, /given twice/],
    ["tool", "x", { effect: "add", idempotent: true }, /adds again/],
    ["resource", "x", { uri: "no scheme" }, /write it like/],
    ["resource", "x", { uri: "x://{a}", arg: ["b"] }, /variables of its URI/],
  ]) {
    assert.throws(() => requestOf(kind, name, flags), { exitCode: 2, message });
  }
});
