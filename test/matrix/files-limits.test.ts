// A huge folder, a huge file, and files that the server's user may not touch. Linux only.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, chmodSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { variant } from "../suites/variant.ts";
import { fullFiles, itemsOf, pathsOf, scratchRoot, serveRoot } from "../support/files.ts";
import { build } from "../support/project.ts";

const MB = 1_000_000;
const line = `${"x".repeat(999)}\n`;
const many = Array.from({ length: 20_000 }, (_, index) => `many/${index}`).sort();

const huge = scratchRoot({ "20.txt": line.repeat(20_000) });
for (const name of many) huge.put(name, "");
// 100 MB in lines, then 100 MB in one line.
for (const piece of [line.repeat(1000), "y".repeat(MB)]) {
  for (let count = 0; count < 100; count++) appendFileSync(huge.at("200.txt"), piece);
}
appendFileSync(huge.at("200.txt"), "needle\nend");

function peakMemory({ child }) {
  return 1000 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]);
}

function cpuSeconds({ child }) {
  const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

const holdsOpen = ({ child }, file) =>
  spawnSync("ls", ["-l", `/proc/${child.pid}/fd`]).stdout.includes(file);

/** Root may touch anything, so it gives that power up. */
function unprivileged({ launch }) {
  if (process.getuid() !== 0) return { launch };
  const args = ["--bounding-set=-dac_override,-dac_read_search", launch.command, ...launch.args];
  return { launch: { ...launch, command: "/usr/bin/setpriv", args } };
}

const variants = ["typescript", "python"].map((name) => variant(name, ["--language", name]));

for (const { name: language, shared } of variants) {
  test(`${language}: 20,000 files come in bounded pages`, async (t) => {
    const wire = await serveRoot(t, await shared(fullFiles), huge);
    const first = await wire.call("files_list", { path: "many" });
    assert.deepEqual([first.items.length, first.nextCursor], [200, `1:0:${many[200]}`]);
    const cursor = `1:0:${many[19_700]}`;
    const late = await wire.call("files_list", { path: "many", cursor });
    assert.deepEqual(
      late.items.map((item) => item.path),
      many.slice(19_700, 19_900),
    );
    assert.equal((await wire.result("resources/list")).resources.length, 200);
    // These lie on both sides of the 10,000 names that are sorted at a time.
    const found = await pathsOf(wire, "files_search", { glob: "*99{8,9}" });
    assert.deepEqual(
      found,
      many.filter((name) => /99[89]$/.test(name)),
    );
  });

  test(`${language}: a huge file is read and searched in flat memory`, async (t) => {
    const wire = await serveRoot(t, await shared(fullFiles), huge);
    const first = await wire.call("files_read", { path: "20.txt" });
    assert.deepEqual([first.text, first.truncated], [line.repeat(32), true]);
    assert.equal(first.nextCursor, "33:32000:20.txt");
    const before = peakMemory(wire);
    const last = await wire.call("files_read", { path: "200.txt", start_line: 100_002 });
    assert.equal(last.text, "end");
    assert.deepEqual(await itemsOf(wire, "files_search", { path: "200.txt", text: "needle" }), [
      { path: "200.txt", line: 100_001, text: `${"y".repeat(194)}needle` },
    ]);
    const growth = peakMemory(wire) - before;
    t.diagnostic(`peak memory grew by ${Math.round(growth / MB)} MB`);
    assert.ok(growth < 80 * MB, `${growth} bytes`);
  });

  test(`${language}: 5,000 subscribed files cost little, and each is still watched`, async (t) => {
    const wire = await serveRoot(t, await shared(fullFiles), huge);
    const uris = many.slice(0, 5000).map((name) => `file:///${name}`);
    await Promise.all(uris.map((uri) => wire.result("resources/subscribe", { uri })));
    const before = cpuSeconds(wire);
    await sleep(2000);
    const used = cpuSeconds(wire) - before;
    assert.ok(used < 0.3, `${used} s of CPU in 2 s`);

    huge.put(many[4999], language);
    assert.equal((await wire.notice("notifications/resources/updated")).params.uri, uris[4999]);
    assert.equal(wire.stderr, "");
  });

  test(`${language}: a write that the disk has no room for says so, and changes nothing`, async (t) => {
    const disk = scratchRoot({ file: "old" });
    const { launch } = await shared(fullFiles);
    const args = ["--fsize=500000", launch.command, ...launch.args];
    const cramped = { launch: { ...launch, command: "/usr/bin/prlimit", args } };
    const wire = await serveRoot(t, cramped, disk);
    const write = { path: "file", content: "x".repeat(600_000), overwrite: true };
    assert.match(
      await wire.refusal("files_write", write),
      /no file of that size, so it was not changed/,
    );
    assert.deepEqual([disk.names(), disk.read("file")], [["file"], "old"]);
  });

  test(`${language}: permissions are obeyed, and what cannot be read is not listed`, async (t) => {
    const disk = scratchRoot({ kept: "a", private: "a", "closed/a": "a", "frozen/a": "a" });
    const modes = { kept: 0o444, private: 0, closed: 0, frozen: 0o555 };
    for (const [name, mode] of Object.entries(modes)) chmodSync(disk.at(name), mode);
    t.after(() => Object.keys(modes).map((name) => chmodSync(disk.at(name), 0o700)));
    const wire = await serveRoot(t, unprivileged(await shared(fullFiles)), disk);
    assert.deepEqual(await pathsOf(wire, "files_search", { text: "a" }), ["frozen/a", "kept"]);
    for (const [tool, path, more] of [
      ["files_read", "private"],
      ["files_read", "closed/a"],
      ["files_list", "closed"],
      ["files_write", "kept", { content: "b", overwrite: true }],
      ["files_edit", "frozen/a", { old_text: "a", new_text: "b" }],
      ["files_delete", "frozen/a"],
    ]) {
      const message = `Cannot use ${path}: permission is denied.`;
      assert.equal(await wire.refusal(tool, { path, ...more }), message);
    }
    assert.deepEqual([disk.read("kept"), disk.read("frozen/a")], ["a", "a"]);
  });
}

describe("a search of a terabyte", { concurrency: true }, () => {
  // Text at its start, and a hole that takes no room on disk.
  const disk = scratchRoot({ endless: line.repeat(10) });
  truncateSync(disk.at("endless"), 1e12);
  const search = { name: "files_search", arguments: { text: "nowhere" } };

  for (const { name, shared, create } of variants) {
    test(`${name}: lets other requests by, and stops when cancelled`, async (t) => {
      const wire = await serveRoot(t, await shared(fullFiles), disk);
      const waitUntilOpen = async (wanted) => {
        const deadline = Date.now() + 5000;
        while (holdsOpen(wire, disk.at("endless")) !== wanted) {
          assert.ok(Date.now() < deadline, wanted ? "It never began" : "It did not stop");
          await sleep(20);
        }
      };
      const requestId = wire.send("tools/call", search);
      await waitUntilOpen(true);
      assert.deepEqual(await pathsOf(wire, "files_list"), ["endless"]);
      wire.notify("notifications/cancelled", { requestId });
      await waitUntilOpen(false);

      await wire.result("tools/list");
      assert.ok(!wire.messages.some(({ id }) => id === requestId));
      assert.equal(wire.stderr, "");
    });

    test(`${name}: ends its page at the time limit, here lowered to a second`, async (t) => {
      const project = await create(["--domain", "files"]);
      const paging = project.files.find((file) => /\/paging\.\w+$/.test(file));
      const file = path.join(project.dir, paging);
      writeFileSync(file, readFileSync(file, "utf8").replace(/(?<=PAGE_(MS|SECONDS) = )10/, "1"));
      await build(project);

      const wire = await serveRoot(t, project, disk);
      const { items, nextCursor } = await wire.call(search.name, search.arguments);
      assert.deepEqual(items, []);
      assert.match(nextCursor, /^11:\d{5,}:endless$/);
    });
  }
});
