// The setting `confirm`: its flags, its mistakes, and what an update does with it.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { cli, scratchFolder } from "./support/cli.ts";
import { edit, editJson, grown, read, refused, snapshot, written } from "./support/grow.ts";

const listOf = (dir) => JSON.parse(read(dir, "mcp-server.json")).confirm;
const asks = (dir, tool) => read(dir, `src/tools/${tool}.ts`).includes("await context.confirm(");

describe("confirm", { concurrency: 2 }, () => {
  test("create checks the names, and its replay command has them", async () => {
    const cwd = scratchFolder();
    for (const [names, message] of [
      ["notes_updte", /no tool "notes_updte"\. Did you mean notes_update\?/],
      ["zap", /Its tools are notes_list, /],
      ["notes_delete", /notes_delete needs a higher access\. Add --access full/],
      [",", /Name a tool, or use --no-confirm/],
    ]) {
      assert.match(await refused(cwd, 2, "a", "--confirm", names), message);
    }
    const flags = ["--confirm", "notes_update, notes_get", "--confirm", "notes_get"];
    const { stdout } = await cli(["a", "--no-install", ...flags], { cwd });
    assert.match(stdout, /--confirm '?notes_update,notes_get'? .*--yes/);
    assert.match(read(cwd, "a/README.md"), /`notes_get` \|[^|]*asks the person first/);
  });

  test("the list is replaced, outlasts a lower access, and leaves nothing once cleared", async () => {
    const dir = await written("--access", "full");
    const plain = snapshot(dir);
    await grown(dir, "update", "--confirm", "notes_list,notes_delete");
    assert.ok(asks(dir, "notes_delete"));

    const { warnings } = await grown(dir, "update", "--confirm", "notes_delete");
    assert.match(warnings.join(), /^notes_list will no longer ask first/);
    await grown(dir, "update", "--access", "write");
    assert.deepEqual(listOf(dir), ["notes_delete"]);
    await grown(dir, "update", "--access", "full");
    assert.ok(asks(dir, "notes_delete"));

    const renamed = await refused(dir, 2, "update", "--entity", "memo", "--field", "a:string");
    assert.match(renamed, /"confirm" in mcp-server.json: .* no tool "notes_delete".*--no-confirm/);
    await grown(dir, "update", "--no-confirm");
    assert.deepEqual(snapshot(dir), plain);
  });

  test("an edited tool that must now ask is a conflict until it does", async () => {
    const dir = await written("--access", "full");
    const file = "src/tools/notes_delete.ts";
    edit(dir, file, (text) => `${text}// await context.confirm("Sure?");\n`);
    editJson(dir, "mcp-server.json", (settings) => {
      settings.confirm = ["notes_delete"];
    });
    assert.match(await refused(dir, 1, "update"), /you edited it, and it must now ask first/);

    edit(dir, file, (text) => text.replace("// await", "  await"));
    const { notices } = await grown(dir, "update");
    assert.match(notices.join(), /notes_delete\.ts has your edits, so it stays/);
  });

  test("the owner's own tool asks by its code, and never by the list", async () => {
    const dir = await written("--language", "python");
    await grown(dir, "add", "tool", "send", "--confirm");
    assert.match(read(dir, "src/server_mcp/tools/send.py"), /context\.confirm\(/);
    assert.deepEqual((await grown(dir, "update")).files, []);
    const own = await refused(dir, 2, "update", "--confirm", "send");
    assert.match(own, /send is your own tool.*context\.confirm/);
  });
});
