// PDF and office files as text, in both languages.
import assert from "node:assert/strict";
import { copyFileSync, rmSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { assertTidy, pythonOn, typescriptOn } from "../suites/implementations.ts";
import { cli, repository, run, scratchFolder } from "../support/cli.ts";
import { fullFiles, itemsOf, pagesOf, scratchRoot, serveRoot } from "../support/files.ts";
import { read } from "../support/grow.ts";
import { assertRan } from "../support/project.ts";
import { pythonTool } from "../support/python.ts";

const disk = scratchRoot({ "note.txt": "Ask about the deposit" });

before(async () => {
  const script = path.join(repository, "test", "fixtures", "make_documents.py");
  assertRan(await run(pythonTool("python"), [script], { cwd: disk.root }));
});

const TEXTS = {
  "lease.PDF":
    "\f[Page 1]\nLease of the shop\n\f[Page 2]\n\f[Page 3]\nTerms\nThe tenant pays a deposit\n",
  "letter.docx": "Dear Émile, the warranty has ended.\nPart\t两年保修\nConfidential\n",
  "costs.xlsx":
    "\f[Page 1]\nEmpty\n\f[Page 2]\nCosts\nItem\tPrice\tDue\tPaid\nSaddle\t12.5\t2030-01-31\ttrue\n\t3\t2030-01-31T09:30:00\n",
  "talk.pptx": "\f[Page 1]\nWelcome\n\f[Page 2]\nRoadmap\nMention the budget\n",
};

const PROBLEMS = {
  "scan.pdf": /may be a scan/,
  "locked.pdf": /broken or encrypted/,
  "broken.pdf": /broken or encrypted/,
  "broken.docx": /broken or encrypted/,
  "huge.docx": /more than 512 MiB/,
};

for (const variant of [
  typescriptOn(20, "stdlib"),
  typescriptOn(24, "stdlib"),
  pythonOn("stdlib"),
]) {
  test(`documents are read and searched as text: ${variant.name}`, async (t) => {
    const project = await variant.create([...fullFiles, "--documents"]);
    if (!variant.name.includes("Node 20")) await assertTidy(project);
    const wire = await serveRoot(t, project, disk);

    for (const [path, text] of Object.entries(TEXTS)) {
      const result = await wire.call("files_read", { path });
      assert.equal(result.text, text, result.note);
    }
    for (const [path, problem] of Object.entries(PROBLEMS)) {
      const { text, note } = await wire.call("files_read", { path });
      assert.deepEqual([text, problem.test(note)], [undefined, true], `${path}: ${note}`);
    }
    const parts = await pagesOf(wire, "files_read", { path: "long.pdf" });
    const lines = parts
      .map(({ text }) => text)
      .join("")
      .match(/^Line .* text$/gm);
    assert.deepEqual([parts.length, new Set(lines).size], [2, 2000]);

    const inLease = { path: "lease.PDF", line: 6, page: 3, text: "The tenant pays a deposit" };
    const inNote = { path: "note.txt", line: 1, text: "Ask about the deposit" };
    assert.deepEqual(await wire.call("files_search", { text: "deposit" }), {
      items: [inLease, inNote],
      unsearched: 5,
    });
    assert.deepEqual(await wire.call("files_search", { query: "tenant deposits" }), {
      items: [inLease],
      unsearched: 5,
    });
    for (const [query, found] of [
      ["emile warranty", [["letter.docx", undefined]]],
      ["保修", [["letter.docx", undefined]]],
      ["saddle", [["costs.xlsx", 2]]],
      ["budget", [["talk.pptx", 2]]],
      ["page", []],
    ]) {
      const items = await itemsOf(wire, "files_search", { query });
      assert.deepEqual(
        items.map(({ path, page }) => [path, page]),
        found,
        query,
      );
    }

    const overwrite = { path: "letter.docx", content: "Dear Ada", overwrite: true };
    assert.match(await wire.refusal("files_write", overwrite), /plain text would destroy/);

    const changing = { path: "changing.docx" };
    copyFileSync(disk.at("letter.docx"), disk.at(changing.path));
    t.after(() => rmSync(disk.at(changing.path)));
    assert.equal((await wire.call("files_read", changing)).text, TEXTS["letter.docx"]);
    disk.put(changing.path, "no longer a document");
    assert.match((await wire.call("files_read", changing)).note, /broken/);
  });
}

test("--documents is on if the root holds some, and update turns it off and on", async () => {
  const dir = path.join(scratchFolder(), "server");
  const hasLibraries = async (...args) => {
    assertRan(await cli([...args, "--no-install", "--json"]));
    return read(dir, "pyproject.toml").includes("pypdf");
  };
  const flags = ["--language", "python", "--domain", "files"];
  assert.equal(await hasLibraries(dir, ...flags, "--root", path.dirname(disk.root)), true);
  assert.equal(await hasLibraries("update", dir, "--access", "write"), true);
  assert.equal(await hasLibraries("update", dir, "--no-documents"), false);
  assert.equal(await hasLibraries("update", dir, "--domain", "files"), false);
  assert.equal(await hasLibraries("update", dir, "--documents"), true);

  const { status, stderr } = await cli([scratchFolder(), "--domain", "notes", "--documents"]);
  assert.deepEqual([status, /applies to --domain files only/.test(stderr)], [2, true]);
});
