// files_search with a query, and the index behind it.
import assert from "node:assert/strict";
import {
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchFolder } from "../support/cli.ts";
import { pagesOf, pathsOf } from "../support/files.ts";

const find = (wire, query, more = {}) => pathsOf(wire, "files_search", { query, ...more });

export function rankingTests(test, open) {
  test("a query ranks files, whatever the case, accents, endings and script", async (t) => {
    const { wire } = await open(t, {
      "a.md": "Notes\n\nÉmile repaired the printer.\nThe printer jams when printing.\n",
      "b.md": `A printer is mentioned. ${"Other things are discussed at length. ".repeat(20)}`,
      "docs/c.txt": "我们在北京开会\nThe C++ code",
      "docs/d.txt": Buffer.from("\ufeffone\r\nＷＡＲＲＡＮＴＹ\r\n", "utf16le"),
      "photo.png": Buffer.from("89504e470000", "hex"),
      "plain.pdf": "%PDF-1.4 printer",
      "huge.log": "printer\n".repeat(600_000),
      "empty.txt": "",
      ".env": "printer",
    });
    assert.deepEqual(await wire.call("files_search", { query: "EMILE repairs" }), {
      items: [{ path: "a.md", line: 3, text: "Émile repaired the printer." }],
      unsearched: 3,
    });
    const { items, partial } = await wire.call("files_search", {
      query: "Why does my printer jam?",
    });
    assert.deepEqual(
      [items.map(({ path }) => path), items[0].line, partial],
      [["a.md", "b.md"], 4, true],
    );

    for (const [query, paths, more] of [
      ["printers", ["a.md", "b.md"]],
      ["rinte", ["a.md", "b.md"]],
      ["北京", ["docs/c.txt"]],
      ["c++", ["docs/c.txt"]],
      ["warranty", ["docs/d.txt"]],
      ['zebra" OR * NEAR(', [], { path: "docs/d.txt" }],
      ["the", ["docs/c.txt"], { path: "docs" }],
      ["printer", ["b.md"], { glob: "b.*" }],
    ]) {
      assert.deepEqual(await find(wire, query, more), paths, query);
    }
    assert.match(await wire.refusal("files_search", { query: "a", text: "a" }), /either/);
    assert.match(await wire.refusal("files_search", { query: "a", cursor: "1" }), /Unknown cursor/);
  });

  test("ranked pages neither repeat nor skip, and ignored folders come last", async (t) => {
    const names = Array.from({ length: 45 }, (_, n) => `${n + 10}.txt`);
    const files = Object.fromEntries(names.map((name, n) => [name, `apple ${"pear ".repeat(n)}`]));
    const { wire, put } = await open(t, {
      ...files,
      ".gitignore": "build",
      "build/a.txt": "apple apple",
    });
    assert.deepEqual(await find(wire, "apple"), [...names, "build/a.txt"]);

    const [{ nextCursor }] = await pagesOf(wire, "files_search", { query: "apple" });
    put("new.txt", "apple apple");
    assert.match(
      await wire.refusal("files_search", { query: "apple", cursor: nextCursor }),
      /have changed/,
    );
  });

  test("the index follows other programs, and its loss loses nothing", async (t) => {
    const MCP_CACHE = scratchFolder();
    const files = { "a.txt": "apple", "b/c.txt": "apple", "secrets.yaml": "apple sesame" };
    const { wire, at, put, names } = await open(t, files, { envFor: () => ({ MCP_CACHE }) });
    await sleep(50);
    const search = {
      name: "files_search",
      arguments: { query: "apple" },
      _meta: { progressToken: 1 },
    };
    await wire.result("tools/call", search);
    assert.equal((await wire.notice("notifications/progress")).params.total, 2);
    const [cache] = readdirSync(MCP_CACHE).map((name) => path.join(MCP_CACHE, name));
    const builtAt = statSync(cache).mtimeMs;
    assert.deepEqual(await find(wire, "apple"), ["a.txt", "b/c.txt"]);
    assert.equal(statSync(cache).mtimeMs, builtAt);
    assert.doesNotMatch(readFileSync(cache, "latin1"), /sesame/);

    const { atime, mtime } = statSync(at("a.txt"));
    put("a.txt", "grape");
    utimesSync(at("a.txt"), atime, mtime);
    renameSync(at("b"), at("d"));
    assert.deepEqual(
      [await find(wire, "apple"), await find(wire, "grape")],
      [["d/c.txt"], ["a.txt"]],
    );
    rmSync(at("a.txt"));
    symlinkSync("secrets.yaml", at("a.txt"));
    assert.deepEqual(await find(wire, "grape sesame"), []);

    for (const lose of [
      () => rmSync(MCP_CACHE, { recursive: true }),
      () => writeFileSync(cache, "x".repeat(9999)),
    ]) {
      lose();
      assert.deepEqual(await find(wire, "apple"), ["d/c.txt"]);
    }
    assert.deepEqual([names(), wire.stderr], [["a.txt", "d", "secrets.yaml"], ""]);
  });

  test("no cache is kept inside the root", async (t) => {
    const { wire, names } = await open(
      t,
      { "a.txt": "apple" },
      { envFor: (root) => ({ MCP_CACHE: path.join(root, "cache") }) },
    );
    assert.deepEqual(await find(wire, "apple"), ["a.txt"]);
    assert.deepEqual(names(), ["a.txt"]);
  });
}
