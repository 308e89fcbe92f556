// A project's whole life, with real installs.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { bin, cli, run, scratchFolder } from "../support/cli.ts";
import { edit, editJson, grown, interrupted, snapshot, written } from "../support/grow.ts";
import { assertRan } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { pythonTool } from "../support/python.ts";
import { found } from "../support/records.ts";
import { connect } from "../support/wire.ts";

/** uv installs several times faster than pip, which python-install.test.ts covers. */
function pathWithUv() {
  const folder = scratchFolder();
  symlinkSync(pythonTool("uv"), path.join(folder, "uv"));
  return [folder, process.env.PATH].join(path.delimiter);
}

const languages = {
  typescript: {
    edited: "src/tools/tickets_create.ts",
    handEdit: (text) => text.replace(/title: "Create ticket"/, 'title: "File a new ticket"'),
    manifest: ["package.json", (text) => text.replace('"0.1.0"', '"0.2.0"')],
  },
  python: {
    edited: "src/desk_mcp/tools/tickets_create.py",
    handEdit: (text) => text.replace(/title="Create ticket"/, 'title="File a new ticket"'),
    manifest: ["pyproject.toml", (text) => text.replace('"0.1.0"', '"0.2.0"  # mine')],
  },
};

for (const [language, { edited, handEdit, manifest }] of Object.entries(languages)) {
  test(`${language}: records, an edit and a tool survive a new field and graduation`, async (t) => {
    const dir = path.join(scratchFolder(), "desk");
    // The real home has the package managers' settings; none of these commands touches a host.
    const step = async (...args) => {
      const result = await run(provided("NODE_24"), [bin, ...args, "--json"], {
        env: { HOME: homedir(), PATH: pathWithUv() },
        timeout: 400_000,
      });
      assertRan(result);
      if (args.includes("--check")) assert.match(result.stderr, /Passed the conformance test/);
      return JSON.parse(result.stdout);
    };
    const created = await step(dir, "--language", language, "--domain", "tickets");
    const first = await connect(t, created.launch);
    const tickets = [];
    for (const title of ["Printer jams", "Café wifi", "Lost key"])
      tickets.unshift(await first.call("tickets_create", { title, labels: ["office"] }));
    const comment = await first.call("comments_create", { ticket_id: 1, body: "Again" });
    await first.end();

    edit(dir, edited, handEdit);
    edit(dir, ...manifest);
    await step("add", "tool", "word_count", "--dir", dir, "--effect", "read", "--arg", "text:text");

    editJson(dir, "mcp-server.json", ({ spec }) => {
      spec.entities.ticket.fields.place = { type: "string", search: true };
    });
    const updated = await step("update", dir, "--check");
    assert.ok(!updated.files.includes(edited));
    const second = await connect(t, updated.launch);
    tickets.unshift(await second.call("tickets_create", { title: "Cold", place: "Attic" }));
    await second.end();

    const before = snapshot(dir);
    const graduated = await step("graduate", dir);
    const after = snapshot(dir);
    const own = Object.keys(before).filter((file) =>
      /tickets|entities|store\/|word.count/.test(file),
    );
    assert.ok(own.length >= 6);
    for (const file of own) assert.equal(after[file], before[file], file);
    assert.match(after[manifest[0]], /0\.2\.0.*(fastmcp|modelcontextprotocol\/server)/s);
    assert.equal("uv.lock" in after, language === "python");
    assert.equal(graduated.hostEntryChanged, language === "python");

    const server = await connect(t, graduated.launch);
    assert.deepEqual(await server.call("tickets_list"), { items: tickets });
    assert.deepEqual(await server.call("comments_list"), { items: [comment] });
    assert.deepEqual(await found(server, "tickets", "wifi"), [tickets[2]]);
    assert.deepEqual(await found(server, "tickets", "attic"), [tickets[0]]);
    const { tools } = await server.result("tools/list");
    assert.equal(tools.find(({ name }) => name === "tickets_create").title, "File a new ticket");
    assert.match((await server.call("word_count", { text: "a b" })).message, /a b/);
  });
}

test("after a kill at any point, the project is the old one or the next run completes it", async () => {
  const template = await written("--runtime", "sdk");
  edit(template, "src/mcp/serve.ts", (text) => `${text}// mine\n`);
  const copy = () => {
    const dir = scratchFolder();
    cpSync(template, dir, { recursive: true });
    return dir;
  };
  const args = ["update", "--runtime", "stdlib", "--force"];
  const whole = copy();
  await grown(whole, ...args);
  const outcomes = [snapshot(template), snapshot(whole)];

  const seen = new Set();
  // Most changes are of one kind, the move of a file, so every other one is enough.
  for (let nth = 1; ; nth += 2) {
    const dir = copy();
    const { status } = await interrupted(dir, "kill", nth, ...args);
    if (status === 0) break;
    assert.equal(status, null);
    await grown(dir, "update");
    const now = snapshot(dir);
    const outcome = now["vendor/mcp/sdk/app.ts"] ? 0 : 1;
    assert.deepEqual(now, outcomes[outcome], `killed before change ${nth}`);
    seen.add(outcome);
  }
  assert.deepEqual([...seen], [0, 1]);
});

test("an install that failed is tried again by the next run", async () => {
  const dir = await written();
  mkdirSync(path.join(dir, "node_modules"));
  // npm runs this script as part of the install.
  editJson(dir, "package.json", (manifest) => {
    manifest.scripts.preinstall = "node gate.js";
  });
  writeFileSync(path.join(dir, "gate.js"), "process.exit(1);");
  const env = { HOME: homedir() };
  const failed = await cli(["graduate", dir], { env });
  assert.equal(failed.status, 1);
  assert.match(failed.stderr, /The files are up to date/);

  writeFileSync(path.join(dir, "gate.js"), "");
  assertRan(await cli(["update", dir], { env }));
  assert.ok(existsSync(path.join(dir, "node_modules", "@modelcontextprotocol", "server")));
  assert.doesNotMatch((await cli(["update", dir], { env })).stdout, /Installing/);
});
