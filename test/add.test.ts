import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { refuseClashes } from "../src/add/clashes.ts";
import { namesIn } from "../src/add/hand-written.ts";
import { requestOf } from "../src/add/request.ts";
import { edit, editJson, grown, read, refused, snapshot, written } from "./support/grow.ts";
import { generate } from "./support/project.ts";
import { connect } from "./support/wire.ts";

const wordCount = ["add", "tool", "Word Count", "--effect", "read", "--arg", "text:text"];

describe("add", { concurrency: 2 }, () => {
  test("it serves the tool at once, and changes only an index, whatever is edited or pending", async (t) => {
    const { dir } = await generate();
    for (const file of ["src/notes.ts", "src/catalog.ts", "src/main.ts"])
      edit(dir, file, (text) => `${text}// mine\n`);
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
      "src/custom/word-count-tool.ts",
      "test/custom/word-count-tool.test.ts",
      "src/custom/index.ts",
      ".mcp-server.lock",
    ]);
    const server = await connect(t, launch);
    const summary = ({ tools }) => tools.map(({ name, annotations }) => [name, annotations]);
    assert.deepEqual(summary(await server.result("tools/list")), summary(plan));
    assert.deepEqual(plan.tools.at(-1).annotations, plan.tools[0].annotations);
    assert.match((await server.call("word_count", { text: "a b" })).message, /a b/);
    assert.match(await refused(dir, 1, "update"), /notes_delete/);
  });

  test("it works in Python, and follows the package when the server is renamed", async (t) => {
    const dir = await written("--language", "python");
    await grown(dir, ...wordCount);
    edit(dir, "src/server_mcp/notes.py", (text) => `${text}# mine\n`);
    edit(dir, "src/server_mcp/main.py", (text) => `${text}# mine\n`);
    const logic = read(dir, "src/server_mcp/notes.py");
    const { launch, kept } = await grown(dir, "update", "--name", "other", "--force");
    assert.deepEqual(kept, ["src/other_mcp/main.py.orig"]);
    assert.equal(read(dir, "src/other_mcp/notes.py"), logic);
    assert.ok(!Object.keys(snapshot(dir)).some((file) => file.includes("server_mcp")));
    const server = await connect(t, launch);
    assert.match((await server.call("word_count", { text: "a b" })).message, /a b/);
  });

  test("a brace in a comment does not end the index's table", async () => {
    for (const [language, comment] of [
      ["typescript", "//"],
      ["python", "#"],
    ]) {
      const dir = await written("--language", language);
      const index = Object.keys(JSON.parse(read(dir, ".mcp-server.lock")).files).find((file) =>
        file.includes("/custom/"),
      );
      const rest = ` ${comment} {name: tool}\n}`;
      edit(dir, index, (text) => text.replace("= {}", `= {${rest}`));
      await grown(dir, ...wordCount);
      assert.match(read(dir, index), /= \{\n +"?word_count"?: \w+,\n/);
      assert.ok(read(dir, index).includes(`,\n${rest}`), read(dir, index));
    }
  });

  test("an edited index gets the new lines, and hand-written names are taken", async () => {
    const dir = await written();
    const index = "src/custom/index.ts";
    edit(dir, index, (text) =>
      text
        .replace("= {};", "= { own };")
        .replace('types.ts";\n', '$&import { own } from "./own.ts";\n'),
    );
    edit(dir, "src/main.ts", (text) => text.replace("...custom.tools,", "$&\nby_hand: mine(),"));
    await grown(dir, ...wordCount);
    assert.match(
      read(dir, index),
      /own.ts";\nimport \{ wordCountTool \}.*= \{\n {2}word_count: wordCountTool,\n {2}own,\n\};\n/s,
    );
    for (const [name, reason] of [
      ["own", /index.ts has it/],
      ["byHand", /main.ts has it/],
      ["word-count", /word-count-tool.ts exists/],
      ["notes_delete", /higher --access/],
    ]) {
      assert.match(await refused(dir, 2, "add", "tool", name, "--force"), reason);
    }
    assert.match(
      await refused(dir, 2, "add", "resource", "latest", "--uri", "notes://latest"),
      /overlaps/,
    );
    writeFileSync(path.join(dir, index), 'export * from "./mine.ts";\n');
    assert.match(await refused(dir, 1, "add", "prompt", "p"), /no table of prompts/);
  });

  test("runs at the same time all land, and update follows what is added or deleted", async () => {
    const dir = await written();
    await Promise.all(["one", "two", "tasks_list"].map((name) => grown(dir, "add", "tool", name)));
    assert.match(await refused(dir, 2, "update", "--entity", "task", "--field", "a"), /tasks_list/);
    rmSync(path.join(dir, "src/custom/tasks-list-tool.ts"));
    const { plan, files, warnings } = await grown(dir, "update");
    assert.match(warnings.join(), /test\/custom\/tasks-list-tool.test.ts tests what you deleted/);
    assert.deepEqual(
      plan.tools
        .slice(-2)
        .map(({ name }) => name)
        .sort(),
      ["one", "two"],
    );
    assert.deepEqual(files, ["src/custom/index.ts", ".mcp-server.lock"]);
    assert.doesNotMatch(read(dir, "src/custom/index.ts"), /tasks/);
  });

  test("publish records its owner in a project whose logic was edited", async () => {
    const dir = await written();
    edit(dir, "src/notes.ts", (text) => `${text}// mine\n`);
    assert.match(await refused(dir, 2, "add", "publish"), /needs --owner/);
    assert.match(await refused(dir, 2, "add", "publish", "--owner", "a/b"), /GitHub user/);
    await grown(path.dirname(dir), "add", "publish", "--owner", "Some-One", "--dir", dir);
    assert.deepEqual(JSON.parse(read(dir, "mcp-server.json")).publish, { owner: "Some-One" });
    assert.equal(JSON.parse(read(dir, "package.json")).private, undefined);
    assert.match(read(dir, "src/notes.ts"), /\/\/ mine/);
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

test("names are read from tables and SDK calls, and not from comments, strings or schemas", () => {
  const typescript = `// tools = { commented: 1 }
    const text = "tools = { quoted: 1 }";
    export const tools = { a: { title: "}", inputSchema: { nested: 1 } }, "b": f(1, 2), ...rest };
    const prompts = { other: 1 };
    tools.c = x; app.registerTool("d", {}); use(tools.unlisted);`;
  assert.deepEqual(namesIn(typescript, "ts", "tool"), ["a", "b", "c", "d"]);
  const python = `"""@app.tool def documented"""
TOOLS: dict[str, Tool] = {"a": Entry(title="x"), **rest}
TOOLS["b"] = x
@app.tool
def c(): ...
@app.tool(name="d", annotations={"readOnlyHint": True})
async def unlisted(): ...
@app.tool(annotations={"readOnlyHint": True})
async def e(name="no"): ...`;
  assert.deepEqual(namesIn(python, "py", "tool"), ["a", "b", "c", "d", "e"]);
});
