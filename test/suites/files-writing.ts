// Writing, editing, moving and deleting.
import assert from "node:assert/strict";
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { setImmediate } from "node:timers/promises";

export function writingTests(test, open) {
  test("a write creates, and overwrites only when told to", async (t) => {
    const { wire, at, read, names } = await open(t, { "run.sh": "old" });
    const content = "Žluť\r\n🙂\n";
    const created = await wire.call("files_write", { path: "new/deep/a.txt", content });
    assert.deepEqual(created, { path: "new/deep/a.txt", size: 13, created: true });
    assert.equal(read("new/deep/a.txt"), content);
    assert.equal(statSync(at("new/deep/a.txt")).mode, statSync(at("run.sh")).mode);

    const cases = [
      ["run.sh", "run.sh exists. Use files_edit, or set overwrite to replace it."],
      ["new", "new is a folder. Name a file in it."],
      ["other/", "other is a folder. Name a file in it."],
      ["run.sh/a", "run.sh is a file, not a folder."],
    ];
    for (const [path, message] of cases) {
      assert.equal(await wire.refusal("files_write", { path, content }), message);
    }
    assert.equal(read("run.sh"), "old");

    chmodSync(at("run.sh"), 0o775);
    symlinkSync("run.sh", at("alias"));
    for (const content of ["", " \n"]) {
      const result = await wire.call("files_write", { path: "alias", content, overwrite: true });
      assert.deepEqual(result, { path: "alias", size: content.length, created: false });
      assert.equal(read("run.sh"), content);
    }
    assert.equal(statSync(at("run.sh")).mode & 0o777, 0o775);
    assert.ok(lstatSync(at("alias")).isSymbolicLink());
    assert.deepEqual(names(), ["alias", "new", "run.sh"]);
  });

  test("a reader never sees half a write", async (t) => {
    const versions = ["a", "b"].map((letter) => letter.repeat(500_000));
    const { wire, at } = await open(t, { file: versions[0] });
    const write = (_, index) =>
      wire.call("files_write", { path: "file", content: versions[index % 2], overwrite: true });
    let isDone = false;
    const writes = Promise.all(Array.from({ length: 10 }, write)).finally(() => {
      isDone = true;
    });
    while (!isDone) {
      assert.ok(versions.includes(readFileSync(at("file"), "utf8")));
      await setImmediate();
    }
    await writes;
  });

  test("an edit changes only the bytes that were asked for", async (t) => {
    const { wire, put, read } = await open(t);
    const cases = [
      ["v=X;", "X", "$$ $& \\1", "v=$$ $& \\1;", 1],
      ["a\r\nb\nc\r\n", "c", "C", "a\r\nb\nC\r\n", 3],
      ["a\r\nb\r\nc\r\n", "b\nc", "x\ny\r\nz", "a\r\nx\r\ny\r\nz\r\n", 2],
      ["caf\xe9\nold \xff", "old", "new", "caf\xe9\nnew \xff", 2],
      ["\xef\xbb\xbfa\tb", "\t", "", "\xef\xbb\xbfab", 1],
      ["a", "a", "é\n", "\xc3\xa9\n", 1],
    ];
    for (const [before, old_text, new_text, after, line] of cases) {
      put("file", Buffer.from(before, "latin1"));
      const result = await wire.call("files_edit", { path: "file", old_text, new_text });
      assert.deepEqual(result, { path: "file", size: after.length, line });
      assert.equal(read("file", "latin1"), after);
    }
  });

  test("an edit that would need a guess is refused", async (t) => {
    const { wire, at, put, read } = await open(t);
    const twice = (lines) => `old_text occurs more than once in f, on ${lines}. Quote more of it.`;
    const cases = [
      ["x\ny\nx", "x", twice("lines 1 and 3")],
      ["aaa", "aa", twice("lines 1 and 1")],
      ["abc", "B", "old_text is not in f. Copy it from files_read."],
      ["abc", "", "old_text is empty. Quote the passage to replace."],
      ["caf\xe9", "é", "f is not UTF-8, so old_text and new_text must be ASCII."],
      ["a\0", "a", "f is binary, and cannot be edited."],
    ];
    const edit = (old_text) => wire.refusal("files_edit", { path: "f", old_text, new_text: "z" });
    for (const [content, old_text, message] of cases) {
      put("f", Buffer.from(content, "latin1"));
      assert.equal(await edit(old_text), message);
      assert.equal(read("f", "latin1"), content);
    }
    truncateSync(at("f"), 2 ** 25 + 1);
    assert.equal(await edit("a"), "f is too large to edit: the limit is 33554432 bytes.");
  });

  test("of calls sent at once, every edit is kept and one create wins", async (t) => {
    const lines = Array.from({ length: 50 }, (_, index) => `line ${index};`);
    const { wire, read } = await open(t, { file: lines.join("\n") });
    await Promise.all(
      lines.map((old_text) =>
        wire.call("files_edit", { path: "file", old_text, new_text: old_text.toUpperCase() }),
      ),
    );
    assert.equal(read("file"), lines.join("\n").toUpperCase());
    const create = (content) =>
      wire.result("tools/call", { name: "files_write", arguments: { path: "new", content } });
    const results = await Promise.all(lines.map(create));
    assert.deepEqual(
      lines.filter((_, index) => !results[index].isError),
      [read("new")],
    );
  });

  test("a move never replaces anything", async (t) => {
    const { wire, at, read, names } = await open(t, { a: "a", A: "A", b: "b", "sub/c": "c" });
    const cases = [
      ["a", "b", "b exists. Choose a free path."],
      ["a", "A", "A exists. Choose a free path."],
      ["a", "a", "a exists. Choose a free path."],
      ["a", "sub", "sub exists. Choose a free path."],
      ["a", "new/", "new is a folder. Name a file in it."],
      ["sub", "sub/in/side", "sub cannot be moved into itself."],
      [".", "new", ". cannot be moved into itself."],
      ["no", "new", "no does not exist. Use files_list or files_search to find a path."],
    ];
    for (const [from, to, message] of cases) {
      assert.equal(await wire.refusal("files_move", { from, to }), message);
    }
    assert.deepEqual([read("a"), read("A"), read("b"), names("sub")], ["a", "A", "b", ["c"]]);

    symlinkSync("b", at("alias"));
    const moved = await wire.refusal("files_move", { from: "alias", to: "sub/alias" });
    assert.equal(moved, "alias is a link, which might break in another folder.");
    for (const move of [
      { from: "sub", to: "new/place" },
      { from: "alias", to: "link" },
      { from: "a", to: "new/a" },
    ]) {
      assert.deepEqual(await wire.call("files_move", move), move);
    }
    assert.deepEqual(names(), ["A", "b", "link", "new"]);
    assert.deepEqual([read("new/place/c"), read("link"), read("new/a")], ["c", "b", "a"]);
  });

  test("a delete takes one file, link or empty folder", async (t) => {
    const { wire, at, names } = await open(t, { "sub/a": "a", "app/.env": "secret" });
    symlinkSync("sub", at("alias"));
    const refusal = (path) => wire.refusal("files_delete", { path });
    assert.equal(await refusal("sub"), "Cannot use sub: the folder is not empty.");
    assert.equal(await refusal("app"), "Cannot use app: the folder is not empty.");
    assert.equal(await refusal("sub/.."), "The root cannot be deleted.");
    for (const path of ["alias", "sub/a", "sub"]) {
      assert.deepEqual(await wire.call("files_delete", { path }), { path, deleted: true });
    }
    assert.deepEqual([names(), names("app")], [["app"], [".env"]]);
  });
}
