// What `add view` writes and refuses. test/matrix/view-*.test.ts run the servers and the page.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { edit, grown, read, refused, snapshot, written } from "../support/grow.ts";
import { releasedProject, writeFiles } from "../support/released.ts";

test("a view is one file, and deleting it leaves no trace", async () => {
  const dir = await written();
  const before = snapshot(dir);
  const { files } = await grown(dir, "add", "view", "notes_list");
  assert.deepEqual(files.filter((file) => !(file in before)).sort(), ["src/views/notes_list.html"]);
  assert.match(await refused(dir, 2, "add", "view", "notes_list"), /has a view already/);

  rmSync(path.join(dir, "src", "views", "notes_list.html"));
  await grown(dir, "update");
  assert.deepEqual(snapshot(dir), before);
});

test("the owner's tool gets a view, and an edit to it follows a package that moves", async () => {
  const dir = await written("--language", "python", "--access", "read");
  writeFiles(dir, { "src/server_mcp/tools/word_count.py": "" });
  assert.match(await refused(dir, 2, "add", "view", "wordcount"), /Did you mean word_count\?/);
  assert.match(await refused(dir, 2, "add", "view", "notes_create"), /higher --access/);
  assert.match(await refused(dir, 2, "add", "view", "../../elsewhere"), /has no tool/);

  await grown(dir, "add", "view", "word_count");
  edit(dir, "src/server_mcp/views/word_count.html", () => "<p>Mine</p>");
  await grown(dir, "update", "--name", "words");
  assert.equal(read(dir, "src/words_mcp/views/word_count.html"), "<p>Mine</p>");
});

test("a project of 0.1.0 is told to update first", async () => {
  const dir = releasedProject("typescript", "notes");
  const message = await refused(dir, 2, "add", "view", "notes_list");
  assert.match(message, /Run `create-mcp-server update` first/);
});
