// What is particular to Python projects: names, interpreters, encodings and threads.
import assert from "node:assert/strict";
import { appendFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { venvPython } from "../src/project/languages/python.ts";
import { assertWritesKeepOrder } from "./suites/python-writes.ts";
import { cleanEnv, cli, run, scratchFolder } from "./support/cli.ts";
import { devLaunch } from "./support/dev.ts";
import { writeSource } from "./support/probes.ts";
import { assertRan, runOwnTests } from "./support/project.ts";
import { generatePython, packageFolder, pythonVariant } from "./support/python.ts";
import { connect } from "./support/wire.ts";

const stdlib = pythonVariant("Python", []);
const project = await stdlib.create();
await stdlib.addProbes(project);
appendFileSync(path.join(packageFolder(project), "__init__.py"), 'print("before all else")\n');
const { launch } = project;
const open = async (t, env = {}) =>
  connect(t, launch, { env: { ...(await stdlib.data()), ...env } });

const TOOL_HEAD = `from ..mcp import ADDITIVE, tool
@tool(title="T", description="For tests", annotations=ADDITIVE)
`;
const APPEND_TOOL = `import os, time
${TOOL_HEAD}def append(file: str, gate: str, text: str) -> str:
    print("at the gate")
    while os.path.exists(gate):
        time.sleep(0.01)
    with open(file, "a+") as written:
        written.write(text)
        written.seek(0)
        return written.read()
`;

function creating(flags, env) {
  const dir = path.join(scratchFolder(), "server");
  return cli([dir, "--language", "python", "--json", ...flags], { env });
}

/** A PATH that holds one program, which stands in for python3. */
function pathWith(script) {
  const PATH = scratchFolder();
  writeFileSync(path.join(PATH, "python3"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { PATH };
}

describe("Python", { concurrency: 2 }, () => {
  test("a project passes its own tests with nothing installed", async () => {
    const ran = await runOwnTests(
      await generatePython(["--domain", "tickets", "--access", "full"]),
    );
    assertRan(ran);
    assert.match(ran.stderr, /Ran \d\d tests/);
  });

  test("no folder's name hides a module or breaks an import", async (t) => {
    const packages = {
      json: "json_mcp",
      123: "server_123_mcp",
      mcp: "mcp_mcp",
      class: "class_mcp",
      "test-mcp": "test_mcp",
    };
    for (const [name, expected] of Object.entries(packages)) {
      const named = await generatePython([], { name });
      assert.ok(named.files.includes(`src/${expected}/__main__.py`), name);
      assert.deepEqual(await (await connect(t, named.launch)).call("notes_list"), { items: [] });
    }
  });

  test("the launch names the interpreter behind a shim, or the .venv that it will have", async () => {
    const shimmed = await creating(["--dry-run"], pathWith(`exec '${launch.command}' "$@"`));
    const { dir, launch: found } = JSON.parse(shimmed.stdout);
    const args = ["-u", path.join(dir, "server.py")];
    assert.deepEqual(found, { command: launch.command, args, env: { PYTHONUTF8: "1" } });

    const sdk = JSON.parse((await creating(["--dry-run", "--runtime", "sdk"])).stdout);
    assert.equal(sdk.launch.command, path.join(sdk.dir, ".venv", "bin", "python"));
    assert.equal(venvPython("C:\\a b", "win32"), "C:\\a b\\.venv\\Scripts\\python.exe");
    assert.equal(venvPython("/a b", "darwin"), "/a b/.venv/bin/python");
  });

  test("a missing or old Python gets a sentence that says what to install", async () => {
    const pretendOld = "import sys; sys.version_info = (3, 9); sys.version = '3.9.6 x'";
    const old = pathWith(`exec '${launch.command}' -c "${pretendOld}; $3"`);
    for (const env of [{ PATH: "" }, old]) {
      const { status, stderr } = await creating(["--runtime", "sdk"], env);
      assert.equal(status, 1);
      assert.match(stderr, /needs Python 3\.11 or later.*Install it/);
    }
    const program = `${pretendOld}; import runpy; runpy.run_path('server.py', run_name='__main__')`;
    const started = await run(launch.command, ["-c", program], { cwd: project.dir });
    assert.equal(started.stderr, "This server needs Python 3.11 or later; this is 3.9.6.\n");
  });

  test("text survives a legacy encoding, without -u or UTF-8 mode", async (t) => {
    const plain = { command: launch.command, args: launch.args.slice(1) };
    const env = {
      PYTHONIOENCODING: "cp1252",
      PYTHONUTF8: "0",
      LC_ALL: "C",
      ...(await stdlib.data()),
    };
    const wire = await connect(t, plain, { env });
    const { id } = await wire.call("notes_create", { title: "Žluť 日本 🙂" });
    assert.equal((await wire.call("notes_get", { id })).title, "Žluť 日本 🙂");
  });

  test("neither the first import nor a child process can touch the stream", async (t) => {
    const wire = await open(t);
    await wire.call("probe_print");
    await wire.until(() => /before all else.*a child read 0/s.test(wire.stderr));
  });

  test("writes run in the order sent, and a cancelled one that waits never runs", async (t) => {
    await assertWritesKeepOrder(await open(t));
  });

  test("dev keeps the order of writes across a swap", async (t) => {
    const blank = await generatePython(["--domain", "blank"]);
    writeSource(blank, "tools/append.py", APPEND_TOOL);
    const wire = await connect(t, devLaunch(blank.dir), { env: cleanEnv() });
    const [file, gate] = ["written", "gate"].map((name) => path.join(scratchFolder(), name));
    const append = (text) =>
      wire.send("tools/call", { name: "append", arguments: { file, gate, text } });

    writeFileSync(gate, "");
    for (const text of "ab") append(text);
    await wire.until(() => wire.stderr.includes("at the gate"));
    writeSource(blank, "tools/append.py", APPEND_TOOL.replace("os.path.exists(gate)", "False"));
    await wire.until(() => wire.stderr.includes("Reloaded"));
    const last = append("c");
    assert.match((await wire.call("greet", { name: "Ada" })).message, /Ada/, "a read goes ahead");
    rmSync(gate);
    assert.equal((await wire.reply(last)).result.content[0].text, "abc");
  });

  test("a .venv is used as soon as there is one, also by a launch from before", async (t) => {
    const blank = await generatePython(["--domain", "blank"]);
    const tool = `import sys\n${TOOL_HEAD}def prefix() -> str: return sys.prefix`;
    writeSource(blank, "tools/prefix.py", tool);
    const venv = path.join(blank.dir, ".venv");
    assertRan(await run(blank.launch.command, ["-m", "venv", "--without-pip", venv]));

    const wire = await connect(t, blank.launch);
    assert.equal((await wire.result("tools/call", { name: "prefix" })).content[0].text, venv);
    assert.equal((await cli(["call", "prefix"], { cwd: blank.dir })).stdout.trim(), venv);
    const config = await cli(["config", "--host", "cursor"], { cwd: blank.dir });
    assert.ok(config.stdout.includes(venvPython(blank.dir, process.platform)), config.stderr);
  });

  test("after an update, a module that loads late is of the running version or says to restart", async (t) => {
    const blank = await generatePython(["--domain", "blank"]);
    const late = `from importlib import import_module
${TOOL_HEAD}def late(name: str) -> str:
    return import_module(name, __package__).__name__`;
    writeSource(blank, "tools/late.py", late);
    const wire = await connect(t, blank.launch);

    const soon = new Date(Date.now() + 1000);
    utimesSync(writeSource(blank, "_vendor/newer.py", ""), soon, soon);
    utimesSync(path.join(blank.dir, ".mcp-server.lock"), soon, soon);
    for (const name of [".._vendor.newer", ".._vendor.gone", "..gone"]) {
      assert.match(await wire.refusal("late", { name }), /updated while it ran.*Restart/);
    }
    await wire.call("late", { name: ".._vendor.mcp.views" });
  });
});
