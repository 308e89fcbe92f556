// Files projects as they are generated and edited.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { assertTidy, pythonOn, typescriptOn } from "../suites/implementations.ts";
import { fullFiles, pathsOf, scratchRoot, serveRoot } from "../support/files.ts";
import { grown, refused } from "../support/grow.ts";
import { assertRan, runOwnTests } from "../support/project.ts";
import { packageFolder } from "../support/python.ts";
import { connect } from "../support/wire.ts";

const VERBS = ["list", "read", "search", "write", "edit", "move", "delete"];
const typescript = typescriptOn(24, "stdlib");
const python = pythonOn("stdlib");

// Each access level once. The runtime changes no file of this domain.
describe("a files project passes its own tests and checks", { concurrency: 2 }, () => {
  for (const [access, count, variant] of [
    ["read", 3, typescript],
    ["write", 6, python],
    ["full", 7, typescript],
  ]) {
    test(`${variant.name}, ${access}`, async () => {
      const project = await variant.shared(["--domain", "files", "--access", access]);
      assert.deepEqual(
        project.plan.tools.map(({ name }) => name),
        VERBS.slice(0, count).map((verb) => `files_${verb}`),
      );
      await assertTidy(project);
      assertRan(await runOwnTests(project));
    });
  }
});

for (const each of [typescript, python]) {
  test(`${each.name}: --hide holds against links and moves, and update --show adds to it`, async (t) => {
    const project = await each.create([...fullFiles, "--hide", "hr/pay/*.csv"]);
    await grown(project.dir, "update", "--show", ".config/nvim", "--hide", "*.bak");
    const disk = scratchRoot({
      ...{ "hr/pay/all.csv": "secret", "hr/pay/how.md": "", "old.bak": "secret", "docs/.env": "" },
      ...{ ".config/nvim/init.lua": "", ".config/nvim/a.pem": "secret", ".config/gh/a": "secret" },
    });
    symlinkSync("hr/pay", disk.at("link"));
    const wire = await serveRoot(t, project, disk);

    assert.deepEqual(await pathsOf(wire, "files_search"), [
      ".config/nvim/init.lua",
      "hr/pay/how.md",
    ]);
    const path = "link/all.csv";
    assert.equal(await wire.refusal("files_read", { path }), `${path} is off limits.`);
    for (const from of ["hr", "hr/pay", ".config"]) {
      assert.match(await wire.refusal("files_move", { from, to: "open" }), /must stay where/);
    }
    await wire.call("files_move", { from: "docs", to: "open" });

    for (const glob of ["hr\\pay", disk.at("hr"), "../hr", "~/hr"]) {
      assert.match(await refused(project.dir, 2, "update", "--hide", glob), /would match nothing/);
    }
  });
}

test("a --root outside the project is served, and the project's tests leave it alone", async (t) => {
  const { root, names, read } = scratchRoot({ "hello.txt": "mine" });
  const project = await python.create([...fullFiles, "--root", root]);
  assert.deepEqual(await pathsOf(await connect(t, project.launch), "files_list"), ["hello.txt"]);
  assertRan(await runOwnTests(project, project.launch.env));
  assert.deepEqual([names(), read("hello.txt")], [["hello.txt"], "mine"]);
});

test("a watch past the limit is refused until another stops", async () => {
  const ts = await typescript.shared(fullFiles);
  const script = `
    const { watchFile } = await import("./src/files/index.ts");
    const stops = Array.from({ length: 10_000 }, () => watchFile("a", () => {}));
    try { watchFile("b", () => {}); } catch (error) { console.log(error.message); }
    stops[0]();
    watchFile("b", () => {});`;
  const args = ["--input-type=module", "-e", script];
  const message = "At most 10000 files can be watched. Unsubscribe from some.\n";
  assert.equal(execFileSync(ts.launch.command, args, { cwd: ts.dir, encoding: "utf8" }), message);

  const py = await python.shared(fullFiles);
  const folder = packageFolder(py);
  const program = `
from ${path.basename(folder)}.files import watch_file
stops = [watch_file("a", print) for _ in range(10_000)]
try: watch_file("b", print)
except Exception as error: print(error)
stops[0]()
watch_file("b", print)`;
  const options = { cwd: path.dirname(folder), encoding: "utf8" };
  assert.equal(execFileSync(py.launch.command, ["-c", program], options), message);
});
