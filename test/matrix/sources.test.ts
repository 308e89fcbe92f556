// Projects with several sources, in both languages and on both runtimes.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, rmdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { parse } from "yaml";
import { assertTidy, pythonOn, typescriptOn } from "../suites/implementations.ts";
import { bin, repository, run, scratchFolder } from "../support/cli.ts";
import { grown, read } from "../support/grow.ts";
import { recorderFor } from "../support/openapi.ts";
import { closedPort, runSql, scratchDatabase } from "../support/postgres.ts";
import { assertRan, build, runOwnTests, specFile } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { connect } from "../support/wire.ts";

const library = path.join(repository, "examples", "library-api.yaml");
const queries = { answer: { description: "The answer", sql: "SELECT 42 AS answer" } };
const LOGS_MODULES = {
  typescript: { NODE_DEBUG_NATIVE: "COMPILE_CACHE" },
  python: { PYTHONPROFILEIMPORTTIME: "1" },
};
const urisOf = ({ resources }) => resources.map(({ uri }) => uri);

/** Runs this program in the project, on the project's own Node. */
const inProject = ({ dir, files, launch }, args, env = {}) =>
  run(files.includes("package.json") ? launch.command : process.execPath, [bin, ...args], {
    cwd: dir,
    env,
  });

async function grow(variant, first, commands) {
  const project = await variant.create(first);
  for (const words of commands) await grown(project.dir, ...words);
  await build(project);
  return project;
}

for (const language of ["typescript", "python"]) {
  const on = (runtime, node) =>
    language === "python" ? pythonOn(runtime) : typescriptOn(node, runtime);

  describe(`${language}: notes, two databases, a folder and two APIs`, () => {
    let project: Awaited<ReturnType<typeof grow>>;
    before(async () => {
      const saved = ["--queries", specFile(queries, "queries.json")];
      project = await grow(
        on("stdlib", 24),
        ["--domain", "notes"],
        [
          ["add", "source", "shop", "--domain", "database", "--access", "write", ...saved],
          ["add", "source", "old", "--domain", "database"],
          ["add", "source", "docs", "--domain", "files", "--access", "full"],
          ["add", "source", "lib", "--openapi", library, "--access", "write"],
          ["add", "source", "zoo", "--openapi", library, "--tools", "search"],
          ["update", "--source", "shop", "--confirm", "shop_execute"],
          ["add", "operation", "get_book", "--source", "zoo"],
          ["add", "tool", "one_book", "--operation", "get_book", "--source", "zoo"],
        ],
      );
    });

    test("it passes its linter, formatter and type checker", () => assertTidy(project));

    test("its own tests pass, and touch no real data", async () => {
      assertRan(await runOwnTests(project));
      for (const file of ["data", "shop-data/sample.db", "old-data/sample.db"]) {
        assert.ok(!existsSync(path.join(project.dir, file)), file);
      }
    });

    test("the start, and a call of one source, load no code that works for another", async (t) => {
      const wire = await connect(t, project.launch, { env: LOGS_MODULES[language] });
      await wire.result("tools/list");
      await wire.call("notes_list");
      await wire.end();
      assert.match(wire.stderr, /store.reads/);
      const idle =
        /database.sqlite.(index|engine|worker)|api.(call|fetch|request)|files.(cache|ranked)/;
      assert.doesNotMatch(wire.stderr.replace(/store.sqlite/g, ""), idle);
    });

    test("each source has its own data, access and URIs", async (t) => {
      const wire = await connect(t, project.launch);
      const names = (await wire.result("tools/list")).tools.map(({ name }) => name);
      assert.ok(names.includes("shop_execute") && !names.includes("old_execute"));
      assert.ok(names.includes("lib_add_book") && !names.includes("zoo_write"));
      assert.match(wire.opening.instructions, /start with docs_: The files in one folder/);

      assert.deepEqual((await wire.call("shop_answer")).rows, [[42]]);
      assert.match(await wire.refusal("shop_execute", { sql: "UPDATE parts SET id = 1" }), /ask/);
      assert.match(await wire.refusal("old_describe", { table: "nothing" }), /old_tables/);
      assert.match(await wire.refusal("docs_read", { path: "nothing" }), /docs_list/);
      const uris = urisOf(await wire.result("resources/list"));
      for (const uri of ["shop://schema", "old://schema", "docs:///welcome.md"]) {
        assert.ok(uris.includes(uri), uri);
        assert.equal((await wire.result("resources/read", { uri })).contents[0].uri, uri);
      }
      const prompt = { name: "old_answer_question", arguments: { question: "Why?" } };
      assert.match(JSON.stringify(await wire.result("prompts/get", prompt)), /old_query/);
    });

    test("each API gets only its own credentials", async (t) => {
      const [lib, zoo] = [await recorderFor(t), await recorderFor(t)];
      const env = { MCP_LIB_URL: lib.url, MCP_LIB_TOKEN: "lib-secret", MCP_ZOO_URL: zoo.url };
      const wire = await connect(t, project.launch, { env: { ...env, MCP_API_TOKEN: "stray" } });
      await wire.call("lib_list_books");
      await wire.call("zoo_read", { name: "list_books" });
      assert.match(JSON.stringify(lib.requests), /lib-secret/);
      assert.equal(zoo.requests.length, 1);
      assert.doesNotMatch(JSON.stringify(zoo.requests), /lib-secret|stray/);
    });

    test("a source that is down stops no other, and comes back without a restart", async (t) => {
      const folder = scratchFolder();
      const missing = path.join(folder, "missing");
      const env = { MCP_DOCS_ROOT: missing, MCP_OLD_DATABASE: missing, MCP_DATABASE: folder };
      const wire = await connect(t, project.launch, { env });
      assert.match(await wire.refusal("docs_list"), /MCP_DOCS_ROOT/);
      assert.match(await wire.refusal("old_tables"), /MCP_OLD_DATABASE/);
      await wire.refusal("notes_list");
      assert.ok((await wire.call("shop_tables")).items.length > 0);
      assert.ok(
        urisOf(await wire.result("resources/list")).some((uri) => /^shop:..tables/.test(uri)),
      );

      mkdirSync(missing);
      assert.deepEqual(await wire.call("docs_list"), { items: [] });
      rmdirSync(missing);
      assert.match(await wire.refusal("docs_list"), /missing is not a folder. Set MCP_DOCS_ROOT/);
    });

    test("a store that no call has opened reports another server's record", async (t) => {
      const env = { MCP_DATABASE: path.join(scratchFolder(), "store.db") };
      const idle = await connect(t, project.launch, { env });
      const busy = await connect(t, project.launch, { env });
      const heard = idle.notice("notifications/resources/list_changed");
      let hasHeard = false;
      const finish = () => {
        hasHeard = true;
      };
      heard.then(finish, finish);
      while (!hasHeard) {
        await busy.call("notes_create", { title: "News", body: "Today" });
        await new Promise((resolve) => setTimeout(resolve, 200));
      }
      await heard;
    });

    test("check passes, and prepares the saved queries of a named database", async () => {
      const result = await inProject(project, ["check", "--json"]);
      assertRan(result);
      assert.doesNotMatch(result.stdout, /could not be prepared/);
      assert.match(result.stdout, /saved queries of shop/);
    });
  });

  test(`${language}: sources of the longest names are tidy too`, async () => {
    const add = (letter, ...flags) => [
      "add",
      "source",
      letter.repeat(20),
      ...flags,
      "--access",
      "full",
    ];
    const project = await grow(
      on("stdlib", 24),
      ["--domain", "blank"],
      [
        add("d", "--domain", "database"),
        add("f", "--domain", "files"),
        add("z", "--openapi", library, "--tools", "search"),
      ],
    );
    await assertTidy(project);
    assertRan(await runOwnTests(project));
  });

  describe(`${language}: PostgreSQL twice and a folder, on the SDK and published`, () => {
    let project: Awaited<ReturnType<typeof grow>>;
    before(async () => {
      project = await grow(
        on("sdk", 20),
        ["--domain", "database", "--store", "postgres", "--transport", "http"],
        [
          ["add", "source", "crm", "--domain", "notes", "--store", "postgres"],
          ["add", "source", "wiki", "--domain", "files"],
          ["add", "publish", "--owner", "ada"],
        ],
      );
    });

    test("it passes its linter, formatter and type checker", () => assertTidy(project));

    test("the tests of its records pass, with scratch data for all three", async () => {
      const args =
        language === "python"
          ? ["-m", "unittest", "tests.test_notes"]
          : ["--import", "tsx", "--test", "test/notes.test.ts"];
      const env = { MCP_TEST_DATABASE: provided("MCP_TEST_DATABASE") };
      assertRan(await run(project.test.command, args, { cwd: project.dir, env }));
    });

    test("it starts with one database unset and the other down", async (t) => {
      const MCP_CRM_DATABASE = `postgresql://nobody@127.0.0.1:${await closedPort()}/crm`;
      const wire = await connect(t, project.launch, { env: { MCP_CRM_DATABASE } });
      assert.match(await wire.refusal("database_tables"), /Set MCP_DATABASE/);
      assert.match(await wire.refusal("notes_list"), /MCP_CRM_DATABASE/);
      const uri = "wiki:///welcome.md";
      assert.ok(urisOf(await wire.result("resources/list")).includes(uri));
      assert.match(
        (await wire.result("resources/read", { uri })).contents[0].text,
        /MCP_WIKI_ROOT/,
      );
    });

    test("install needs no source's variable, and names each", async () => {
      const result = await inProject(project, ["install", "--host", "cursor", "--scope", "user"]);
      assertRan(result);
      assert.match(result.stdout + result.stderr, /MCP_DATABASE.*MCP_CRM_DATABASE/s);
    });

    test("import, export and the tools use the named store's variable", async (t) => {
      const [crm, other] = [await scratchDatabase(), await scratchDatabase()];
      t.after(() => Promise.all([crm.drop(), other.drop()]));
      const env = { MCP_CRM_DATABASE: crm.url, MCP_DATABASE: other.url };
      const file = path.join(scratchFolder(), "notes.csv");
      writeFileSync(file, "title,body\nFirst,Hello\n");
      assertRan(await inProject(project, ["import", file, "--entity", "note"], env));
      assert.match((await inProject(project, ["export", "--entity", "note"], env)).stdout, /First/);

      const wire = await connect(t, project.launch, { env });
      assert.equal((await wire.call("notes_list")).items[0].title, "First");
      assert.deepEqual((await wire.call("database_tables")).items, []);
      assert.equal((await runSql(crm.url, "SELECT title FROM note")).length, 1);
    });

    test("the image and the publishing files name every source", () => {
      const variables = ["MCP_DATABASE", "MCP_CRM_DATABASE", "MCP_WIKI_ROOT"];
      const { packages } = JSON.parse(read(project.dir, "server.json"));
      assert.deepEqual(
        packages[0].environmentVariables.map(({ name }) => name),
        variables,
      );
      for (const name of variables) assert.match(read(project.dir, ".env.example"), RegExp(name));
      if (language === "typescript") {
        const { server, user_config } = JSON.parse(read(project.dir, "manifest.json"));
        assert.deepEqual(Object.keys(server.mcp_config.env), variables);
        assert.deepEqual(Object.keys(user_config), ["data", "crm_data", "wiki_data"]);
      }

      assert.match(read(project.dir, "Dockerfile"), /^ENV MCP_WIKI_ROOT=\/wiki-data$/m);
      assert.match(read(project.dir, ".compose.env"), /^MCP_DATABASE=\$\{MCP_DATABASE:-\}$/m);
      const { server } = parse(read(project.dir, "compose.yaml")).services;
      assert.equal(server.environment.MCP_CRM_DATABASE, "postgresql://mcp@database/mcp");
      assert.deepEqual(server.volumes, ["./wiki-data:/wiki-data"]);
    });
  });
}
