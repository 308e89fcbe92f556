// Listing, reading, searching and watching.
import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { itemsOf, pagesOf, pathsOf, resourcesOf } from "../support/files.ts";
import { eras } from "../support/wire.ts";

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
const MIB = 1024 * 1024;
const BAD_CURSOR = "Unknown cursor. Pass nextCursor as it came, with the same other arguments.";

const read = (wire, args) => wire.result("tools/call", { name: "files_read", arguments: args });

export function readingTests(test, open) {
  test("a refusal says what to do instead", async (t) => {
    const { wire } = await open(t, { "a.txt": "a", "sub/b.txt": "b" });
    const long = "x".repeat(300);
    const cases = [
      ["read", { path: "no" }, "no does not exist. Use files_list or files_search to find a path."],
      ["read", { path: "sub/" }, "sub is a folder. Use files_list to see what it holds."],
      ["read", { path: "" }, ". is a folder. Use files_list to see what it holds."],
      ["read", { path: "a.txt/b" }, "a.txt is a file, not a folder."],
      ["read", { path: long }, `Cannot use ${long}: the name is too long.`],
      ["read", { path: "a/".repeat(2000) }, "A path may have at most 200 parts."],
      ["read", { path: "a.txt", cursor: "1:0:sub/b.txt" }, BAD_CURSOR],
      ["list", { path: "a.txt" }, "a.txt is a file. Use files_read."],
      ["list", { cursor: "junk" }, BAD_CURSOR],
      ["list", { cursor: "١:٠:a" }, BAD_CURSOR],
      ["search", { path: "sub", cursor: "1:0:a.txt" }, BAD_CURSOR],
      ["search", { text: "a\nb" }, "text must be within one line."],
      ["search", { glob: "{a,b}".repeat(40) }, "glob may have at most 64 alternatives."],
    ];
    for (const [verb, args, message] of cases) {
      assert.equal(await wire.refusal(`files_${verb}`, args), message);
    }
    assert.equal((await wire.error("resources/list", { cursor: "0:junk" })).code, -32602);
  });

  test("pages neither skip nor repeat while files come and go", async (t) => {
    const names = Array.from({ length: 450 }, (_, index) => `d${index % 3}/${1000 + index}`).sort();
    const { wire, at, put } = await open(t, Object.fromEntries(names.map((name) => [name, "x"])));
    assert.deepEqual(await wire.call("files_list", { path: "", cursor: "" }), {
      items: ["d0", "d1", "d2"].map((path) => ({ path, type: "folder" })),
    });
    const first = await wire.result("resources/list");
    rmSync(at(names[0]));
    rmSync(at(names[200]));
    put("d0/0", "x");
    const second = await wire.result("resources/list", { cursor: first.nextCursor });
    const listed = [...first.resources, ...second.resources].map(({ name }) => name);
    assert.deepEqual(listed, names.toSpliced(200, 1).slice(0, 400));
    const now = ["d0/0", ...names.toSpliced(200, 1).slice(1)];
    assert.deepEqual(await pathsOf(wire, "files_search", { text: "x" }), now);
  });

  test("a range of lines comes exactly as it is stored", async (t) => {
    const { wire } = await open(t, {
      a: "\ufeffone\r\ntwo\rstill\u2028two\n\nfour",
      empty: "",
      ended: "1\n2\n",
    });
    assert.deepEqual(await wire.call("files_read", { path: "a", max_lines: 1 }), {
      ...{ path: "a", size: 29, mimeType: "text/plain", start_line: 1, text: "\ufeffone\r\n" },
      ...{ truncated: true, nextCursor: "2:8:a" },
    });
    const cases = [
      [{ start_line: 2, max_lines: 2 }, "two\rstill\u2028two\n\n", true],
      [{ start_line: 3, max_lines: 2 }, "\nfour", false],
      [{ start_line: 5 }, "", false],
      [{ start_line: 2_000_000_000 }, "", false],
      [{ path: "empty" }, "", false],
    ];
    for (const [range, ...expected] of cases) {
      const { text, truncated } = await wire.call("files_read", { path: "a", ...range });
      assert.deepEqual([text, truncated], expected);
    }
    for (const [path, last] of Object.entries({ a: 4, empty: 0, ended: 2 })) {
      const { note } = await wire.call("files_read", { path, start_line: last + 2 });
      assert.equal(note, `start_line is past the end. The file ends with line ${last}.`);
    }
  });

  test("the parts of a long file add up to it, and each is bounded", async (t) => {
    const files = {
      lines: "Žluť 日本 🙂\n".repeat(9000),
      oneLine: `x${"🙂".repeat(30_000)}`,
      escapes: '\u0001"\\'.repeat(20_000),
    };
    const { wire } = await open(t, files);
    for (const [path, content] of Object.entries(files)) {
      const pages = await pagesOf(wire, "files_read", { path });
      assert.equal(pages.map(({ text }) => text).join(""), content);
      for (const page of pages) assert.ok(JSON.stringify(page).length < 40_000);
    }
    const [first, second] = await pagesOf(wire, "files_read", { path: "lines" });
    assert.equal(second.start_line, first.text.split("\n").length);
    const { contents } = await wire.result("resources/read", { uri: "file:///lines" });
    const advice = `[Cut short. For the rest, call files_read with cursor ${first.nextCursor}]`;
    assert.equal(contents[0].text, `${first.text}\n${advice}`);
  });

  test("an image is an image, and no other bytes are passed off as text", async (t) => {
    const blobs = {
      "utf32.txt": Buffer.from("fffe000068000000", "hex"),
      "not.gif": Buffer.from("GIF8\0"),
      "nul.png": Buffer.from("a\0b"),
    };
    const large = Buffer.concat([PNG, Buffer.alloc(2 * MIB, "text")]);
    const pdf = Buffer.from("%PDF-1.7\n%âãÏÓ\n", "latin1");
    const { wire } = await open(t, { ...blobs, picture: PNG, "fake.png": "GIF89a", large, pdf });
    assert.equal(
      (await read(wire, { path: "pdf" })).content[1].resource.blob,
      pdf.toString("base64"),
    );
    assert.deepEqual((await read(wire, { path: "picture", start_line: 2 })).content.slice(1), [
      { type: "image", data: PNG.toString("base64"), mimeType: "image/png" },
    ]);
    assert.equal((await wire.call("files_read", { path: "fake.png" })).text, "GIF89a");

    const mimeType = "application/octet-stream";
    for (const [path, bytes] of Object.entries(blobs)) {
      const resource = { uri: `file:///${path}`, mimeType, blob: bytes.toString("base64") };
      const { content, structuredContent } = await read(wire, { path });
      assert.deepEqual(content.slice(1), [{ type: "resource", resource }]);
      const note = `Not UTF-8 text, so ${bytes.length} bytes from offset 0 are attached.`;
      const size = bytes.length;
      assert.deepEqual(structuredContent, { path, size, mimeType, truncated: false, note });
      const { contents } = await wire.result("resources/read", { uri: resource.uri });
      assert.deepEqual(contents, [resource]);
    }

    const parts = [];
    let cursor: string | undefined;
    do {
      const { content, structuredContent } = await read(wire, { path: "large", cursor });
      assert.ok(JSON.stringify({ content, structuredContent }).length < 1_000_000);
      parts.push(Buffer.from(content[1].resource.blob, "base64"));
      cursor = structuredContent.nextCursor;
    } while (cursor);
    assert.equal(parts[0].length, 700_000);
    assert.ok(Buffer.concat(parts).equals(large));
    const { contents } = await wire.result("resources/read", { uri: "file:///large" });
    assert.match(contents[0].text, /too many for a resource\. Call files_read/);
  });

  test("a glob matches names, or paths from the folder that is searched", async (t) => {
    const all = ["[id].md", "a.TS", "e\u0301.md", "src/b.ts", "src/lib/c.tsx", "src.md", "🙂.md"];
    const { wire } = await open(t, Object.fromEntries(all.map((name) => [name, ""])));
    const cases = [
      [{ glob: "" }, all],
      [{ glob: "*.ts" }, ["a.TS", "src/b.ts"]],
      [{ glob: "**/*.{ts,tsx}" }, ["a.TS", "src/b.ts", "src/lib/c.tsx"]],
      [{ glob: "./src/*" }, ["src/b.ts"]],
      [{ glob: "src/**" }, ["src/b.ts", "src/lib/c.tsx"]],
      [{ glob: "lib/*", path: "src" }, ["src/lib/c.tsx"]],
      [{ glob: "b.*", path: "src/b.ts" }, ["src/b.ts"]],
      [{ glob: "?.md" }, ["e\u0301.md", "🙂.md"]],
      [{ glob: "É.*" }, ["e\u0301.md"]],
      [{ glob: "[id].md" }, ["[id].md"]],
      [{ glob: "{" }, []],
    ];
    for (const [args, expected] of cases) {
      assert.deepEqual(await pathsOf(wire, "files_search", args), expected, args.glob);
    }
  });

  test("text is literal, in any case, and no pattern is slow", async (t) => {
    const { wire } = await open(t, {
      "a.txt": "a.c (a+)+$\r\nabc\r\nΟΔΟΣ İstanbul ŽLUŤ\r\n\tlast",
      binary: "\0abc",
      latin1: Buffer.from("abc é", "latin1"),
      [`${"a/".repeat(30)}${"a".repeat(250)}`]: `${"a".repeat(100_000)}!`,
    });
    const find = (text) => itemsOf(wire, "files_search", { text });
    for (const text of ["a.c", "(A+)+$"]) {
      assert.deepEqual(await find(text), [{ path: "a.txt", line: 1, text: "a.c (a+)+$" }]);
    }
    for (const text of ["οδοσ", "οδος", "istanbul", "žluť"]) {
      assert.deepEqual(await find(text), [{ path: "a.txt", line: 3, text: "ΟΔΟΣ İstanbul ŽLUŤ" }]);
    }
    assert.deepEqual(await find("\t"), [{ path: "a.txt", line: 4, text: "\tlast" }]);
    assert.deepEqual(await pathsOf(wire, "files_search", { text: "abc" }), ["a.txt", "latin1"]);
    assert.deepEqual(await find(`${"a".repeat(500)}b${"a".repeat(499)}`), []);
    for (const glob of [`${"*a".repeat(99)}b`, `${"**/a/".repeat(15)}b`, `${"*?".repeat(99)}b`]) {
      assert.deepEqual(await pathsOf(wire, "files_search", { glob }), []);
    }
  });

  test("a match is found once wherever it lies, and shown with its surroundings", async (t) => {
    const long = (before) => `${"x".repeat(before)}Needle${"🙂".repeat(20_000)}needle\n`;
    const offsets = [100, 61_530, 62_000, 65_531, 65_533, 65_536, 200_000];
    const many = Array.from({ length: 700 }, (_, index) => `needle ${index} ${"é".repeat(100)}`);
    const { wire } = await open(t, { long: offsets.map(long).join(""), many: many.join("\n") });
    const text = `${"x".repeat(60)}Needle${"🙂".repeat(134)}`;
    const pages = await pagesOf(wire, "files_search", { text: "needle" });
    assert.deepEqual(
      pages.flatMap(({ items }) => items),
      [
        ...offsets.map((_, index) => ({ path: "long", line: index + 1, text })),
        ...many.map((text, index) => ({ path: "many", line: index + 1, text })),
      ],
    );
    for (const page of pages) assert.ok(Buffer.byteLength(JSON.stringify(page)) < 40_000);
    const across = await itemsOf(wire, "files_search", { text: "xneedle🙂" });
    assert.equal(across.length, offsets.length);
  });

  test("folders that a .gitignore names are searched last, on pages of their own", async (t) => {
    const modules = Array.from({ length: 210 }, (_, index) => `node_modules/m/${100 + index}.js`);
    const ignored = ["Bin/a", "app/cache/deep/a", "build/a", ...modules];
    const kept = ["app/build/a", "cache/a", "logs/a", "src/a", "z"];
    const { wire } = await open(t, {
      ".gitignore": "\ufeffnode_modules/\r\n# src\r\n/build \r\n[Bb]in/\r\nlog*\r\n!logs/\r\nz\r\n",
      "app/.gitignore": "cache\n",
      ...Object.fromEntries([...ignored, ...kept].map((name) => [name, "needle"])),
    });
    const pages = await pagesOf(wire, "files_search", { text: "needle" });
    assert.deepEqual(
      pages.map(({ items }) => items.map(({ path }) => path)),
      [kept, ignored.slice(0, 200), ignored.slice(200)],
    );
    assert.equal((await wire.call("files_search", { glob: "100.js" })).items.length, 1);
    assert.deepEqual(await wire.call("files_search", { glob: "z" }), { items: [{ path: "z" }] });
    assert.deepEqual(await pathsOf(wire, "files_search", { path: "node_modules" }), modules);
    const listed = (await resourcesOf(wire)).map(({ name }) => name);
    assert.deepEqual(listed, [".gitignore", "app/.gitignore", ...kept, ...ignored]);
  });

  for (const era of eras) {
    test(`a subscribed file reports other programs' changes (${era})`, async (t) => {
      const { wire, at, put } = await open(t, { "a b.txt": "one" }, { era });
      const uri = "file:///a%20b.txt";
      if (era === "legacy") await wire.result("resources/subscribe", { uri });
      else {
        wire.send("subscriptions/listen", { notifications: { resourceSubscriptions: [uri] } });
        await wire.notice("notifications/subscriptions/acknowledged");
      }
      const changes = [
        () => put("a b.txt", "three"),
        () => [put("draft", "three"), renameSync(at("draft"), at("a b.txt"))],
        () => rmSync(at("a b.txt")),
        () => put("a b.txt", "back"),
      ];
      for (const change of changes) {
        const from = wire.messages.length;
        change();
        assert.equal((await wire.notice("notifications/resources/updated", from)).params.uri, uri);
      }
      assert.equal(await wire.end(), 0);
    });
  }
}
