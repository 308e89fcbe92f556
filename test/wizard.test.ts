import assert from "node:assert/strict";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { test } from "node:test";
import { argumentTypes } from "../src/project/add/request.ts";
import { run, scratchFolder } from "./support/cli.ts";
import { assertRan, build, generate } from "./support/project.ts";
import { inTerminal, keys, needsTerminal } from "./support/terminal.ts";
import { connect } from "./support/wire.ts";

const { enter, down, up, space, interrupt, endOfInput } = keys;
const prompts = [
  "Folder",
  "What should it serve?",
  "Language",
  "Runtime",
  "What may a model do?",
  "Hosts to configure",
  "Create it?",
];
const settingsIn = (dir) => JSON.parse(readFileSync(path.join(dir, "mcp-server.json"), "utf8"));

test(
  "a domain of one's own needs no file, and the printed command repeats the run",
  needsTerminal,
  async (t) => {
    const cwd = scratchFolder();
    const terminal = inTerminal(t, ["--no-install", "--no-git", "--no-check"], { cwd });
    await terminal.on("Folder", "My Plants", enter);
    await terminal.on("What should it serve?", down, down, enter);
    await terminal.on("What does it keep?", "植物", enter);
    await terminal.on("has no ASCII form", "\x7f\x7f", "House Plant", enter);
    await terminal.on("Its first field", enter);
    await terminal.on("Type of title", enter);
    await terminal.on("Is title required?", enter);
    await terminal.on("Another field", "id", enter);
    await terminal.on("is set by the server", "\x7f\x7f", "Light Level", enter);
    await terminal.on("Type of Light Level", up, up, enter);
    await terminal.on("Its values", "low, it's bright", enter);
    await terminal.on("Is Light Level required?", enter);
    await terminal.on("Another field", enter);
    await terminal.on("Language", enter);
    await terminal.on("Runtime", enter);
    await terminal.on("What may a model do?", down, enter);
    await terminal.on("Hosts to configure", down, down, space, enter);
    await terminal.on("title: string  light_level?: low|it's bright");
    await terminal.on("Only adds; a repeat adds again");
    await terminal.on("house_plants_delete");
    assert.deepEqual(readdirSync(cwd), [], "the plan is shown before anything is written");
    await terminal.on("Create it?", enter);
    // Whether the server can start without an install depends on this Node.
    if (process.features.typescript) await terminal.on("Add it to your settings", enter);
    const { status, screen, isRestored } = await terminal.ended();
    assert.deepEqual([status, isRestored], [0, true], screen);

    const plan = screen.slice(screen.indexOf("The plan for"), screen.indexOf("Create it?"));
    assert.ok(
      plan.split("\n").every((line) => line.length <= 80),
      plan,
    );
    assert.match(screen, /install '\.\/My Plants'[\s\S]*call house_plants_list --dir/);
    const made = settingsIn(path.join(cwd, "My Plants"));
    assert.deepEqual([made.name, made.access], ["my-plants", "full"]);
    assert.deepEqual(made.spec.entities["House Plant"].fields["Light Level"].values, [
      "low",
      "it's bright",
    ]);

    renameSync(path.join(cwd, "My Plants"), path.join(cwd, "first"));
    assertRan(await run("sh", ["-c", /To repeat this run:\n(.+)/.exec(screen)[1]], { cwd }));
    assert.deepEqual(settingsIn(path.join(cwd, "My Plants")), made);
  },
);

test(
  "Ctrl-C or Ctrl-D at each prompt exits 130, writes nothing and restores the terminal",
  needsTerminal,
  async (t) => {
    for (const [index, last] of prompts.entries()) {
      const cwd = scratchFolder();
      const terminal = inTerminal(t, [], { cwd });
      for (const prompt of prompts.slice(0, index)) await terminal.on(prompt, enter);
      await terminal.on(last, index % 2 === 0 ? interrupt : endOfInput);
      const { status, isRestored } = await terminal.ended();
      assert.deepEqual([status, isRestored, readdirSync(cwd)], [130, true, []], last);
    }
  },
);

test(
  "a blank start ends on one screen, with a command that calls its tool",
  needsTerminal,
  async (t) => {
    const cwd = scratchFolder();
    const terminal = inTerminal(
      t,
      ["--language", "python", "--no-install", "--no-git", "--no-check"],
      { cwd },
    );
    await terminal.on("Folder", enter);
    await terminal.on("What should it serve?", up, up, up, enter);
    await terminal.on("Runtime", enter);
    await terminal.on("Hosts to configure", enter);
    await terminal.on("Create it?", enter);
    const { status, screen } = await terminal.ended();
    assert.equal(status, 0, screen);

    const lines = screen.slice(screen.indexOf("my-server is ready")).trimEnd().split("\n");
    const rows = lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / 80)), 0);
    assert.ok(rows < 24, lines.join("\n"));
    const called = await run("sh", ["-c", lines.at(-1).trim()], { cwd });
    assertRan(called);
    assert.match(called.stdout, /Hello.*World/);
  },
);

const answeredByFlags =
  "--domain notes --language typescript --runtime stdlib --access read --host zed".split(" ");

test("Ctrl-C behind the spinner exits 130 and leaves a whole project", needsTerminal, async (t) => {
  const cwd = scratchFolder();
  const terminal = inTerminal(t, ["app", ...answeredByFlags, "--no-git"], {
    cwd,
    env: { npm_config_registry: await silentRegistry(t), npm_config_cache: scratchFolder() },
  });
  await terminal.on("Create it?", enter);
  await terminal.on("Installing dependencies", interrupt);
  const { status, isRestored } = await terminal.ended();
  assert.deepEqual([status, isRestored, readdirSync(cwd)], [130, true, ["app"]]);
  assert.ok(existsSync(path.join(cwd, "app", ".mcp-server.lock")));
});

test(
  "an occupied folder is asked for again, and --dry-run writes nothing",
  needsTerminal,
  async (t) => {
    const cwd = scratchFolder();
    mkdirSync(path.join(cwd, "a"));
    writeFileSync(path.join(cwd, "a", "keep.txt"), "mine");
    const terminal = inTerminal(t, [...answeredByFlags, "--dry-run"], { cwd });
    await terminal.on("Folder", "a", enter);
    await terminal.on("keep.txt", "b", enter);
    const { status, screen } = await terminal.ended();
    assert.deepEqual([status, readdirSync(cwd)], [0, ["a"]]);
    assert.match(screen, /notes_search[\s\S]*src\/tools\/notes_search\.ts/);
  },
);

test("add asks for what its flags leave open", needsTerminal, async (t) => {
  const project = await generate();
  const terminal = inTerminal(t, ["add", "tool", "--no-install"], { cwd: project.dir });
  await terminal.on("The tool's name", "notes_get", enter);
  await terminal.on("is taken", "\x7f".repeat(3), "count", enter);
  await terminal.on("What does it do", "Count notes", enter);
  await terminal.on("What does it do to data?", enter);
  await terminal.on("Does it reach beyond", enter);
  await terminal.on("An argument", "since", enter);
  await terminal.on("Type of since", down.repeat(argumentTypes.indexOf("date")), enter);
  await terminal.on("Is since required?", enter);
  await terminal.on("Another argument", enter);
  assert.equal((await terminal.ended()).status, 0);

  await build(project);
  const { tools } = await (await connect(t, project.launch)).result("tools/list");
  const { description, annotations, inputSchema } = tools.find(
    ({ name }) => name === "notes_count",
  );
  assert.deepEqual(
    [description, annotations.readOnlyHint, inputSchema.required],
    ["Count notes", true, ["since"]],
  );
  assert.equal(inputSchema.properties.since.format, "date");
});

/** A registry on loopback that never answers, so that an install lasts as long as the test needs. */
async function silentRegistry(t) {
  const server = createServer(() => {}).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
