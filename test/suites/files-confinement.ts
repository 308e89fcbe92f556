// What can be reached: everything that is listed, and nothing else.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { pathsOf, resourcesOf } from "../support/files.ts";

/** Every way to hand the server a path must be turned down, with this message. */
async function assertUnreachable(wire, path, message) {
  const calls = [
    ...["files_list", "files_read", "files_search", "files_delete"].map((name) => [name, { path }]),
    ["files_write", { path, content: "changed", overwrite: true }],
    ["files_edit", { path, old_text: "secret", new_text: "changed" }],
    ["files_move", { from: path, to: "taken" }],
    ["files_move", { from: "a.txt", to: path }],
  ];
  for (const [name, args] of calls) assert.equal(await wire.refusal(name, args), message, name);
  for (const uri of [`file:///${path}`, `file:///${encodeURIComponent(path)}`]) {
    const error = await wire.error("resources/read", { uri });
    assert.equal(error.code, -32602, uri);
    // The TypeScript SDK rewrites any other URI before the server sees it.
    if (new URL(uri).href === uri)
      assert.deepEqual(error, { code: -32602, message, data: { uri } });
    assert.equal((await wire.error("resources/subscribe", { uri })).message, message);
  }
  const prompt = { name: "summarize_file", arguments: { path } };
  assert.equal((await wire.error("prompts/get", prompt)).message, message);
  assert.deepEqual(await completions(wire, `${path}/`), []);
}

async function completions(wire, value) {
  const ref = { type: "ref/resource", uri: "file:///{+path}" };
  const argument = { name: "path", value };
  return (await wire.result("completion/complete", { ref, argument })).completion.values;
}

const badLink = (path) => `${path} is a link that is broken, off limits or leads outside the root.`;

export function confinementTests(test, open) {
  test("no spelling of a path leaves the root", async (t) => {
    const outside = { "../secret.txt": "secret", "../root-twin/secret.txt": "secret" };
    const { wire, at, read, names } = await open(t, { "a.txt": "a", "sub/b.txt": "b", ...outside });
    const spellings = [
      ...["..", "../secret.txt", "sub/../../secret.txt", "./..//secret.txt", "../new.txt"],
      ...["../root-twin/secret.txt", at("../secret.txt"), `${at("sub")}/../../secret.txt`],
    ];
    for (const path of spellings) {
      const message = `${path} is outside the root. Give a path relative to the root.`;
      await assertUnreachable(wire, path, message);
    }
    for (const path of ["%2e%2e/secret.txt", "%252e%252e/secret.txt", "..%5Csecret.txt", "a%00"]) {
      assert.equal((await wire.error("resources/read", { uri: `file:///${path}` })).code, -32602);
    }
    assert.deepEqual(await completions(wire, "a\0/"), []);
    assert.deepEqual(await completions(wire, "\ud800/"), []);
    for (const path of ["sub/../a.txt", "./a.txt", at("a.txt")]) {
      assert.equal((await wire.call("files_read", { path })).path, "a.txt");
    }
    const cursor = "1:0:../secret.txt";
    assert.deepEqual(await wire.call("files_search", { text: "secret", cursor }), { items: [] });
    assert.deepEqual(await pathsOf(wire, "files_search", { glob: "../*" }), []);
    assert.equal(read("../secret.txt"), "secret");
    assert.deepEqual(names(".."), ["root", "root-twin", "secret.txt"]);
  });

  test("a link works inside the root, and never out of it", async (t) => {
    const files = { "a.txt": "a", "sub/b.txt": "b", "../secret.txt": "secret", ".env": "secret" };
    const { wire, at, read, names } = await open(t, files);
    const links = {
      ...{ file: "../secret.txt", folder: "..", dangling: "../new.txt", loop: "loop", env: ".env" },
      ...{ chain: "file", detour: "loop/../file", alias: "a.txt", self: ".", docs: "sub" },
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, at(name));
    for (const name of ["file", "folder", "dangling", "loop", "env", "chain", "detour"]) {
      await assertUnreachable(wire, name, badLink(name));
    }
    await assertUnreachable(wire, "folder/secret.txt", badLink("folder"));
    await assertUnreachable(wire, "folder/new/new.txt", badLink("folder"));
    // More links than the system follows in one go.
    const far = `${"self/".repeat(60)}folder`;
    await assertUnreachable(wire, `${far}/secret.txt`, badLink(far));

    assert.deepEqual(await pathsOf(wire, "files_list"), ["a.txt", "alias", "docs", "self", "sub"]);
    assert.deepEqual(await pathsOf(wire, "files_search"), ["a.txt", "alias", "sub/b.txt"]);
    assert.deepEqual(await pathsOf(wire, "files_search", { path: "docs" }), ["docs/b.txt"]);
    assert.equal((await wire.call("files_read", { path: "docs/b.txt" })).text, "b");
    assert.equal(read("../secret.txt"), "secret");
    assert.deepEqual(names(".."), ["root", "secret.txt"]);
  });

  test("a move that puts a link in a search's way does not lead it out", async (t) => {
    const names = Array.from({ length: 50 }, (_, index) => String(index));
    const { wire, at } = await open(t, {
      ...Object.fromEntries(names.map((name) => [`x/sub/${name}`, "plain"])),
      ...Object.fromEntries(names.map((name) => [`../outside/${name}`, "secret"])),
      "y/a": "",
    });
    symlinkSync(at("../outside"), at("y/sub"));
    const call = (name, args) => wire.result("tools/call", { name, arguments: args });
    const swap = ["xz", "yx", "zy"].map(([from, to]) => ({ from, to }));
    const searches = [];
    for (let round = 0; round < 40; round++) {
      searches.push(call("files_search", { text: "secret" }));
      await wire.call("files_list");
      await Promise.all(swap.map((move) => call("files_move", move)));
    }
    const found = (await Promise.all(searches)).flatMap(
      (each) => each.structuredContent?.items ?? [],
    );
    assert.deepEqual(found, []);
  });

  test("dot names and secrets are off limits at any depth and in any case", async (t) => {
    const hidden = [
      ".git/config",
      ".env",
      ".env.local",
      "sub/.ENV",
      "sub/.Git/HEAD",
      ".ssh/config",
      ".aws/credentials",
      ".npmrc",
      "prod.env",
      "sub/Server.KEY",
    ];
    const { wire, read } = await open(t, {
      ...Object.fromEntries(hidden.map((name) => [name, "secret"])),
      ...{ "a.txt": "a", ".gitignore": "", "sub/env.ts": "" },
    });
    for (const path of [...hidden, ".git/hooks/pre-commit", "new/.envrc", ".g\u200cit/config"]) {
      const barred = /^(sub\/|new\/)?[^/]+/.exec(path)[0];
      await assertUnreachable(wire, path, `${barred} is off limits.`);
    }
    const visible = [".gitignore", "a.txt", "sub/env.ts"];
    assert.deepEqual(await pathsOf(wire, "files_search"), visible);
    assert.deepEqual(await pathsOf(wire, "files_search", { text: "secret" }), []);
    assert.equal((await wire.call("files_list")).hidden, 7);
    assert.deepEqual(await completions(wire, "."), [".gitignore"]);
    assert.deepEqual(
      (await resourcesOf(wire)).map(({ name }) => name),
      visible,
    );
    for (const name of hidden) assert.equal(read(name), "secret");
  });

  test("a pipe is refused at once and left out of lists", async (t) => {
    const { wire, at } = await open(t, { "a.txt": "a" });
    execFileSync("mkfifo", [at("pipe")]);
    await assertUnreachable(wire, "pipe", "pipe is neither a file nor a folder.");
    assert.deepEqual(await pathsOf(wire, "files_list"), ["a.txt"]);
    assert.deepEqual(await pathsOf(wire, "files_search", { text: "a" }), ["a.txt"]);
  });

  test("every listed name opens by path and by URI, in a root called My Docs 100%", async (t) => {
    const odd = [
      ...[" ", " lead", "#?&=+", "%41", "(it's)*!", "-rf", "100%", "B", "[id].tsx", "a.txt"],
      ...["a:b", "a\\b", "e\u0301", "line\nbreak", "trail. ", "~", "é", "\ufffd", "🙂"],
    ];
    const files = Object.fromEntries(odd.map((name) => [name, `in ${name}`]));
    const { wire, at } = await open(t, files, { name: "My Docs 100%" });
    for (const bytes of [[0xff], [0x63, 0xe9]]) {
      writeFileSync(Buffer.concat([Buffer.from(at("/")), Buffer.from(bytes)]), "not UTF-8");
    }
    assert.deepEqual(await pathsOf(wire, "files_list"), odd);
    assert.deepEqual(await completions(wire, ""), odd);
    const resources = await resourcesOf(wire);
    assert.deepEqual(
      resources,
      odd.map((name) => ({ uri: `file:///${encodeURIComponent(name)}`, name })),
    );
    for (const { uri, name } of resources) {
      assert.equal((await wire.call("files_read", { path: name })).text, files[name]);
      const { contents } = await wire.result("resources/read", { uri });
      assert.deepEqual(contents, [{ uri, mimeType: "text/plain", text: files[name] }]);
    }
  });

  test("a path completes one name at a time, and a prompt embeds the file", async (t) => {
    const { wire } = await open(t, { "docs/a b.md": "Hi", "docs/b.md": "", "dog.txt": "", e: "" });
    assert.deepEqual(await completions(wire, "do"), ["docs/", "dog.txt"]);
    assert.deepEqual(await completions(wire, "docs/a"), ["docs/a b.md"]);
    assert.deepEqual(await completions(wire, "none/"), []);
    const prompt = { name: "summarize_file", arguments: { path: "docs/a b.md" } };
    const [file, request] = (await wire.result("prompts/get", prompt)).messages;
    const resource = { uri: "file:///docs/a%20b.md", mimeType: "text/plain", text: "Hi" };
    assert.deepEqual(file.content, { type: "resource", resource });
    assert.match(request.content.text, /^Summarize docs\/a b\.md: /);
  });
}
