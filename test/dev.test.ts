import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { describe, test } from "node:test";
import { ownersDay } from "./suites/dev.ts";
import { bin, cleanEnv, cli, repository, run, scratchFolder } from "./support/cli.ts";
import { connectHost, devLaunch, isRunning, save, until } from "./support/dev.ts";
import { assertRan, generate } from "./support/project.ts";
import { inTerminal, keys, needsTerminal } from "./support/terminal.ts";

const blank = await generate(["--language", "python", "--domain", "blank"]);
const inPackage = (dir, ...parts) => path.join(dir, "src", "server_mcp", ...parts);

function copyOfBlank() {
  const dir = path.join(scratchFolder(), "my server");
  fs.cpSync(blank.dir, dir, { recursive: true });
  return dir;
}

/** A host that speaks the wire by hand, to `dev` in front of the fixture. */
function rawHost(t) {
  const dir = copyOfBlank();
  const script = path.join(dir, "server.py");
  fs.copyFileSync(path.join(repository, "test", "fixtures", "dev-server.py"), script);
  const child = spawn(process.execPath, [bin, "dev", dir], { env: cleanEnv() });
  t.after(() => child.kill());
  const messages = [];
  createInterface({ input: child.stdout }).on("line", (line) => messages.push(JSON.parse(line)));
  const send = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const next = (isWanted) => until(isWanted, () => messages.find(isWanted));
  return {
    child,
    messages,
    send,
    next,
    resave: () => fs.appendFileSync(script, "\n"),
    async call(id, name) {
      send({ id, method: "tools/call", params: { name } });
      const { result } = await next((each) => each.id === id && !each.method);
      return result.content[0].text;
    },
  };
}

describe("dev", { concurrency: 3 }, () => {
  test("an owner's day, through the entry that install --dev writes from npx's cache", async (t) => {
    const { dir } = await generate(["--language", "python"]);
    const home = scratchFolder();
    const cache = path.join(home, ".npm", "_npx");
    const unpacked = path.join(cache, "1a2b", "node_modules", "create-mcp-server");
    for (const part of ["package.json", "bin", "dist"]) {
      fs.cpSync(path.join(repository, part), path.join(unpacked, part), { recursive: true });
    }
    const program = path.join(unpacked, "bin", "create-mcp-server.js");
    const flags = [dir, "--host", "cursor"];
    const env = { HOME: home };
    assertRan(await run(process.execPath, [program, "install", ...flags, "--dev"], { env }));
    fs.rmSync(cache, { recursive: true });

    const file = path.join(home, ".cursor", "mcp.json");
    const { command, args } = JSON.parse(fs.readFileSync(file, "utf8")).mcpServers.server;
    await ownersDay(t, "legacy", { dir, language: "python" }, { command, args, env: { PATH: "" } });
    assert.match((await cli(["uninstall", ...flags], { env })).stdout, /removed "server"/);
  });

  for (const era of ["legacy", "modern"]) {
    test(`a ${era} host outlasts a broken first start, and hears of a first prompt`, async (t) => {
      const dir = copyOfBlank();
      const broken = inPackage(dir, "tools", "broken.py");
      save(broken, "1 / 0\n");
      const host = await connectHost(t, era, devLaunch(dir));
      await host.subscribe();
      assert.deepEqual(await host.toolNames(), ["server_error"]);
      assert.match(await host.text("greet"), /does not start.*broken\.py/s);

      await host.hears("tools/list_changed", () => fs.rmSync(broken));
      assert.match(await host.text("greet", { name: "Ada" }), /Hello, Ada/);
      assert.deepEqual((await host.client.listPrompts()).prompts, []);

      const prompt = `from ..mcp import prompt\n\n@prompt(title="Hi")\ndef hi() -> str:\n    """Greet."""\n    return "Hi"\n`;
      await host.hears("prompts/list_changed", () =>
        save(inPackage(dir, "prompts", "hi.py"), prompt),
      );
      assert.equal((await host.client.listPrompts()).prompts[0].name, "hi");
      assert.deepEqual(host.errors, []);
    });
  }

  test("each answer goes to the server that asked, though both used one id", async (t) => {
    const host = rawHost(t);
    const isQuestion = ({ method }) => method === "elicitation/create";
    const first = host.call("a", "ask");
    const oldQuestion = await host.next(isQuestion);
    host.resave();
    await once(
      createInterface({ input: host.child.stderr }).on("line", function (line) {
        if (line.includes("Reloaded")) this.close();
      }),
      "close",
    );
    const second = host.call("b", "ask");
    const newQuestion = await host.next((each) => isQuestion(each) && each !== oldQuestion);
    assert.notEqual(newQuestion.params.message, oldQuestion.params.message);

    host.send({ id: newQuestion.id, result: { echo: "new" } });
    host.send({ id: oldQuestion.id, result: { echo: "old" } });
    assert.equal(await first, `${oldQuestion.params.message} question old`);
    assert.equal(await second, `${newQuestion.params.message} question new`);
  });

  test("a crash answers its call and withdraws its question, and the next call works", async (t) => {
    const host = rawHost(t);
    const asking = host.call("a", "ask");
    const { id } = await host.next(({ method }) => method === "elicitation/create");
    assert.match(await host.call("b", "crash"), /exited with code 1.*out of luck/s);
    assert.match(await asking, /has stopped/);
    await host.next(({ params }) => params?.requestId === id);
    assert.equal(await host.call("c", "other"), "fine");
  });

  for (const signal of ["SIGTERM", "SIGKILL"]) {
    test(`after ${signal}, neither a stuck server nor its helper is left`, async (t) => {
      const host = rawHost(t);
      const pids = (await host.call(1, "hang")).split(" ").map(Number);
      assert.ok(pids.every(isRunning));
      host.child.kill(signal);
      await once(host.child, "exit");
      await until("both end", () => !pids.some(isRunning));
    });
  }

  test("piped lines are answered before it ends, bad ones too", async () => {
    const params = { name: "greet", arguments: { name: "a\u2028b" } };
    const call = JSON.stringify({ jsonrpc: "2.0", id: 0, method: "tools/call", params });
    const { status, stdout } = await cli(["dev", blank.dir], {
      input: `\ufeffnope\r\n[]\n\n${call}`,
    });
    const replies = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.deepEqual(
      replies.map(({ error, result }) => error?.code ?? result.structuredContent.message),
      [-32700, -32600, "Hello, a\u2028b!"],
    );
    assert.equal(status, 0);
    assert.equal((await cli(["dev", scratchFolder()])).status, 2);
  });

  test("in a terminal, a line is a call", needsTerminal, async (t) => {
    const dir = copyOfBlank();
    const greet = inPackage(dir, "tools", "greet.py");
    const terminal = inTerminal(t, ["dev"], { cwd: dir });
    await terminal.on("> ", 'greet name="Ada L"', keys.enter);
    await terminal.on("Hello, Ada L!");
    save(greet, fs.readFileSync(greet, "utf8").replace("Hello", "Howdy"));
    await terminal.on("Reloaded", "gret", keys.enter, "greet name=Bo", keys.enter);
    await terminal.on("Howdy, Bo!");
    await terminal.on("> ", keys.endOfInput);
    const { status, screen, isRestored } = await terminal.ended();
    assert.match(screen, /Did you mean .?greet/);
    assert.deepEqual([status, isRestored], [0, true]);
  });
});
