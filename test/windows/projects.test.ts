// The generator and its projects on Windows. A Windows build of Node runs this file, so it uses
// nothing but Node and plain TypeScript.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { bin, cleanEnv, cli, repository, scratchFolder } from "../support/cli.ts";
import { grown } from "../support/grow.ts";
import { assertRan, runOwnTests } from "../support/project.ts";
import { connect } from "../support/wire.ts";

assert.equal(process.platform, "win32", "Run this with a Windows Node: bash .ci/run windows");

const library = path.join(repository, "examples", "library-api.yaml");

/** The flags of each kind, and a call with what it must print. */
const KINDS = {
  blank: [["--domain", "blank"], ["greet", "name=Zoë"], /Hello, Zoë!/],
  notes: [["--domain", "notes"], ["notes_create", "title=紙"], /"title": "紙"/],
  files: [["--domain", "files"], ["files_search", "glob=*.CSV"], /plants\.csv/],
  database: [["--domain", "database"], ["database_query", "sql=select 6 * 7"], /42/],
  api: [["--openapi", library, "--tools", "search"], ["api_search", "query=books"], /list_books/],
};

async function create(language, flags) {
  const dir = path.join(scratchFolder(), "My Sérver");
  const created = await cli([dir, "--json", "--no-install", "--language", language, ...flags]);
  assertRan(created);
  return JSON.parse(created.stdout);
}

async function call(dir, ...words) {
  const called = await cli(["call", ...words, "--dir", dir]);
  assertRan(called);
  return called.stdout;
}

for (const language of ["typescript", "python"]) {
  describe(language, { concurrency: 2 }, () => {
    for (const [kind, [flags, words, printed]] of Object.entries(KINDS)) {
      test(`${kind}: it is updated, passes its tests and check, and answers a call`, async () => {
        const { dir } = await create(language, flags);
        assertRan(await runOwnTests(await grown(dir, "update", "--access", "full")));
        assertRan(await cli(["check", dir]));
        assert.match(await call(dir, ...words), printed);
      });
    }

    test("a file moves by any spelling, and no other spelling reaches a secret", async (t) => {
      const { dir, launch } = await create(language, ["--domain", "files", "--access", "write"]);
      writeFileSync(path.join(dir, "data", "server.key"), "secret");
      const wire = await connect(t, launch, { env: cleanEnv() });
      await wire.call("files_move", { from: "WELCOME.md", to: "docs\\Welcome.md" });
      await wire.call("files_move", { from: "docs/welcome.md", to: "docs/WELCOME.MD" });
      const { items } = await wire.call("files_list", { path: "docs" });
      // Wine accepts the second move, but keeps the old spelling.
      assert.match(items[0].path, /^docs\/welcome\.md$/i);
      for (const name of ["SERVER.KEY", "server.key.", "server.key ", "server.key::$DATA"]) {
        assert.match(await wire.refusal("files_read", { path: name }), /off limits/);
      }
    });

    test("dev serves a saved tool, and install writes an entry that starts", async (t) => {
      const { dir, files } = await create(language, ["--domain", "blank"]);
      const env = cleanEnv();
      const dev = await connect(t, { command: process.execPath, args: [bin, "dev", dir] }, { env });
      const greeting = async (wire) => (await wire.call("greet", { name: "Ada" })).message;
      assert.equal(await greeting(dev), "Hello, Ada!");

      const tool = path.join(
        dir,
        files.find((file) => /tools\/greet\./.test(file)),
      );
      writeFileSync(tool, readFileSync(tool, "utf8").replace("Hello", "Welcome"));
      for (let tries = 0; (await greeting(dev)) !== "Welcome, Ada!"; tries++) {
        assert.ok(tries < 600, dev.stderr);
        await sleep(100);
      }
      assert.equal(await dev.end(), 0);

      assertRan(await cli(["install", dir, "--host", "claude-desktop", "--yes"], { env }));
      const config = path.join(env.APPDATA, "Claude", "claude_desktop_config.json");
      const [entry] = Object.values(JSON.parse(readFileSync(config, "utf8")).mcpServers);
      assert.equal(await greeting(await connect(t, entry, { env })), "Welcome, Ada!");
    });

    test("rows are imported and exported", async () => {
      const { dir } = await create(language, ["--domain", "notes"]);
      const sheet = path.join(dir, "my notes.csv");
      writeFileSync(sheet, "title,body\r\nCafé,紙\r\n");
      assertRan(await cli(["import", sheet, "--entity=note", "--dir", dir]));
      assert.match((await cli(["export", "--entity=note", "--dir", dir])).stdout, /Café,紙/);
    });
  });
}

// FastMCP cannot be tried: pydantic needs bcryptprimitives.dll, which Debian's Wine lacks.
test("the TypeScript SDK runtime passes its tests, over stdio and HTTP", async () => {
  assertRan(await runOwnTests(await create("typescript", ["--transport", "http"])));
});
