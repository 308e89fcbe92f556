import assert from "node:assert/strict";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { loadAnswers, loadProject } from "../src/project/load.ts";
import { hashOf, isProjectPath } from "../src/system/disk/files.ts";
import { cli, scratchFolder } from "./support/cli.ts";
import {
  edit,
  editJson,
  grown,
  interrupted,
  read,
  refused,
  snapshot,
  written,
} from "./support/grow.ts";
import { assertRan, specFile } from "./support/project.ts";

const LOCK = ".mcp-server.lock";
const withoutSettings = ({ "mcp-server.json": settings, ...rest }) => ({
  ...rest,
  settings: JSON.parse(settings),
});
const addField = (dir) =>
  editJson(dir, "mcp-server.json", ({ spec }) => {
    spec.entities.note.fields.due = { type: "date" };
  });

describe("update", { concurrency: 2 }, () => {
  test("an option gives the project that create would, and a second run changes nothing", async () => {
    const dir = await written();
    const before = snapshot(dir);
    assert.deepEqual((await grown(dir, "update")).files, []);
    const flags = ["--access", "full", "--transport", "http"];
    const planned = await grown(dir, "update", ...flags, "--dry-run");
    assert.deepEqual(snapshot(dir), before);

    const result = await grown(dir, "update", ...flags);
    assert.deepEqual(result, planned);
    assert.ok(result.plan.tools.some(({ name }) => name === "notes_delete"));
    assert.deepEqual([result.dir, result.launch.args], [dir, [path.join(dir, "bin", "server.js")]]);
    assert.match(result.warnings.join(), /needs its dependencies.*npm install/);
    assert.deepEqual(
      withoutSettings(snapshot(dir)),
      withoutSettings(snapshot(await written(...flags))),
    );
    assert.deepEqual((await grown(dir, "update", ...flags)).files, []);

    await grown(dir, "update", "--access", "write", "--transport", "stdio", "--runtime", "stdlib");
    assert.deepEqual(snapshot(dir), before);
  });

  test("a new field leaves a tool, an edited README, a deleted file and comments alone", async () => {
    const dir = await written();
    addField(dir);
    edit(dir, "mcp-server.json", (text) => text.replace('"access"', '// Ask me first\n  "access"'));
    edit(dir, "src/tools/notes_create.ts", (text) => `${text}// mine\n`);
    edit(dir, "README.md", () => "Mine\n");
    rmSync(path.join(dir, "test/notes.test.ts"));
    const { files, notices } = await grown(dir, "update", "--description", "Mine too");
    assert.deepEqual(files, [
      "package.json",
      "src/entities.ts",
      "src/main.ts",
      "mcp-server.json",
      LOCK,
    ]);
    assert.match(notices.join(), /README.md has your edits/);
    assert.match(read(dir, "mcp-server.json"), /Mine too.*\/\/ Ask me first/s);
    await grown(dir, "update", "--force");
    assert.equal(existsSync(path.join(dir, "test/notes.test.ts")), false);
    assert.equal(read(dir, "README.md"), "Mine\n");
  });

  test("a conflict stops everything and shows the diff; --force keeps the user's bytes", async () => {
    const dir = await written();
    const mine = Buffer.concat([
      Buffer.from(read(dir, "src/main.ts")),
      Buffer.from("// caf\xe9\n", "latin1"),
    ]);
    writeFileSync(path.join(dir, "src/main.ts"), mine);
    writeFileSync(path.join(dir, "src/main.ts.orig"), "older");
    const message = await refused(dir, 1, "update", "--name", "renamed");
    assert.match(message, /^\+[^\n]*"renamed".*^-\/\/ caf.*--force/ms);

    const { kept } = await grown(dir, "update", "--name", "renamed", "--force");
    assert.deepEqual(kept, ["src/main.ts.orig2"]);
    assert.deepEqual(readFileSync(path.join(dir, kept[0])), mine);
    assert.equal(read(dir, "src/main.ts.orig"), "older");
    assert.match(read(dir, "src/main.ts"), /"renamed"/);
  });

  test("CRLF and a byte order mark are no edit, and a replaced file keeps them and its mode", async () => {
    const dir = await written();
    for (const file of Object.keys(snapshot(dir)))
      edit(dir, file, (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`);
    chmodSync(path.join(dir, "src/main.ts"), 0o600);
    const { mode } = statSync(path.join(dir, "src/main.ts"));
    assert.deepEqual((await grown(dir, "update")).files, []);
    const { files, kept } = await grown(dir, "update", "--name", "renamed");
    assert.deepEqual(kept, []);
    assert.ok(files.includes("src/main.ts"));
    for (const file of files) assert.match(read(dir, file), /^\uFEFF([^\r\n\uFEFF]*\r\n)+$/, file);
    assert.equal(statSync(path.join(dir, "src/main.ts")).mode, mode);
  });

  test("an edited file that is no longer rendered is not lost, and data is never removed", async () => {
    const dir = await written("--runtime", "sdk");
    edit(dir, "vendor/mcp/sdk/app.ts", (text) => `${text}// mine\n`);
    mkdirSync(path.join(dir, "data"));
    writeFileSync(path.join(dir, "data/sample.md"), "sample");
    editJson(dir, LOCK, ({ files }) => {
      files["data/sample.md"] = hashOf("sample");
    });
    assert.match(await refused(dir, 1, "update", "--runtime", "stdlib"), /app.ts: you edited it/);
    const { removed, kept } = await grown(dir, "update", "--runtime", "stdlib", "--force");
    assert.ok(
      removed.includes("vendor/mcp/sdk/app.ts") &&
        !existsSync(path.join(dir, "vendor/mcp/sdk/app.ts")),
    );
    assert.deepEqual(kept, ["vendor/mcp/sdk/app.ts.orig"]);
    assert.equal(read(dir, "data/sample.md"), "sample");
  });

  test("it warns of dropped fields and entities, another store and another host entry", async () => {
    const dir = await written("--domain", "tickets");
    const { spec } = JSON.parse(read(dir, "mcp-server.json"));
    delete spec.entities.comment;
    spec.entities.ticket.fields.priority.values = ["low", "medium", "high"];
    spec.entities.ticket.fields.assignee = { type: "integer" };
    delete spec.entities.ticket.fields.labels;
    const file = specFile({ $schema: "/home/me/spec.schema.json", ...spec });
    const result = await grown(dir, "update", "--spec", file, "--store", "postgres");
    assert.match(
      result.warnings.join("\n"),
      /ticket\.labels.*stay.*comments.*stay.*sqlite to postgres/s,
    );
    assert.match(
      result.warnings.join(),
      /priority no longer allows urgent.*assignee changes its type/,
    );
    assert.equal(result.hostEntryChanged, true);
    assert.doesNotMatch(read(dir, "mcp-server.json"), /\/home\/me/);
  });

  test("a path outside the project goes only into the local file", async () => {
    const dir = await written();
    const outside = path.join(scratchFolder(), "elsewhere.db");
    const { launch, hostEntryChanged } = await grown(dir, "update", "--database", outside);
    assert.deepEqual([launch.env, hostEntryChanged], [{ MCP_DATABASE: outside }, true]);
    const holders = Object.entries(snapshot(dir)).filter(([, text]) =>
      text.includes("elsewhere.db"),
    );
    assert.deepEqual(
      holders.map(([file]) => file),
      [".mcp-server.local.json"],
    );
    const { removed, notices } = await grown(dir, "update", "--database", "data/x.db");
    assert.deepEqual(removed, [".mcp-server.local.json"]);
    assert.match(notices.join(), /`uninstall`.*keeps the old MCP_DATABASE/);
  });

  test("a lock from a newer generator, or with a path outside the project, is refused", async () => {
    const dir = await written();
    const lock = JSON.parse(read(dir, LOCK));
    const naming = (file) => ({ files: { ...lock.files, [file]: hashOf("") } });
    for (const [change, message] of [
      [{ format: 3, files: [] }, /newer/],
      [{ generator: "10.0.0" }, /newer.*10\.0\.0/],
      [naming("../victim"), /\.\.\/victim, which is outside/],
    ]) {
      writeFileSync(path.join(dir, LOCK), JSON.stringify({ ...lock, ...change }));
      assert.match(await refused(dir, 2, "update", "--force"), message);
    }
    for (const file of [
      "/etc/x",
      "C:/x",
      "a\\..\\..\\x",
      "a/../../x",
      ".git/config",
      "a/.. /x",
      "",
    ])
      assert.equal(isProjectPath(file), false, file);
  });

  test("nothing is written through a link that leaves the project", async () => {
    const dir = await written();
    const outside = path.join(scratchFolder(), "src");
    renameSync(path.join(dir, "src"), outside);
    symlinkSync(outside, path.join(dir, "src"), "junction");
    const before = snapshot(outside);
    assert.match(await refused(dir, 2, "update", "--access", "full"), /outside the project/);
    assert.deepEqual(snapshot(outside), before);
  });

  test("mistakes are named, and a lost lock costs no edit", async () => {
    const dir = await written();
    assert.match(await refused(dir, 2, "update", "src"), /has no mcp-server.json/);
    assert.match(await refused(dir, 2, "update", "--language", "python"), /Create another/);
    edit(dir, "src/main.ts", (text) => `${text}// mine\n`);
    rmSync(path.join(dir, LOCK));
    assert.match(await refused(dir, 1, "update"), /lock is missing/);
    editJson(dir, "mcp-server.json", ({ spec }) => {
      spec.entities.note.fields.due = { type: "day" };
    });
    assert.match(
      await refused(dir, 2, "update"),
      /mcp-server.json:\d+:\d+: .*due.type must be one of/,
    );
  });

  test("edits of mcp-server.json wait for an update, which takes their consequences along", async () => {
    const dir = await written();
    const change = (values) =>
      editJson(dir, "mcp-server.json", (all) => Object.assign(all, values));
    const refusal = (values) => {
      const before = read(dir, "mcp-server.json");
      change(values);
      try {
        return loadAnswers(dir);
      } catch (error) {
        return error.message;
      } finally {
        writeFileSync(path.join(dir, "mcp-server.json"), before);
      }
    };
    for (const data of ["/home/me/a.db", "../a.db", "C:\\a.db", "~/a.db"])
      assert.match(refusal({ data }), /data must be a relative path inside the project/);
    assert.match(refusal({ transport: "http" }), /Set "runtime" to "sdk"/);
    assert.match(refusal({ node: 20 }), /node must be text; put it in quotes/);

    change({ domain: "tickets", store: "postgres", hosts: ["zed"] });
    const { secrets, hosts } = loadProject(dir);
    assert.deepEqual([secrets, hosts], [[], ["zed"]]);
    const { plan } = await grown(dir, "update");
    assert.equal(plan.tools[0].name, "tickets_list");
    assert.match(loadProject(dir).description, /ticket tracker/);
  });

  test("a failed write leaves the old project", async () => {
    const dir = await written();
    const before = snapshot(dir);
    const { status, stderr } = await interrupted(dir, "error", 7, "update", "--access", "full");
    assert.deepEqual([status, snapshot(dir)], [1, before]);
    assert.match(stderr, /ENOSPC/);
  });

  test("the next run completes one that was killed, and keeps an edit made in between", async () => {
    const dir = await written();
    assert.equal((await interrupted(dir, "kill", 12, "update", "--name", "renamed")).status, null);
    assert.match(await refused(dir, 1, "update", "--dry-run"), /was interrupted/);
    edit(dir, "src/main.ts", (text) => `${text}// mine\n`);
    const result = await cli(["update", dir]);
    assertRan(result);
    assert.match(result.stdout, /Completed.*kept as src\/main.ts.orig/s);
    const { "src/main.ts.orig": kept, ...rest } = snapshot(dir);
    assert.match(kept, /\/\/ mine/);
    assert.deepEqual(rest, snapshot(await written("--name", "renamed")));
  });
});
