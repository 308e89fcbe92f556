// Each kind of domain with every tool under --confirm: what is asked, and that only a yes acts.
import assert from "node:assert/strict";
import path from "node:path";
import { describe, test } from "node:test";
import { checkJson, problems } from "../support/check.ts";
import { cli, scratchFolder } from "../support/cli.ts";
import { scratchRoot } from "../support/files.ts";
import { grown } from "../support/grow.ts";
import { nodes } from "../support/nodes.ts";
import { bodyOf, documentFile, documentOf, parameter, recorderFor } from "../support/openapi.ts";
import { assertRan, generate, runOwnTests, specFile, tool } from "../support/project.ts";
import { assertClean, generatePython } from "../support/python.ts";
import { connect } from "../support/wire.ts";

const CAN_ASK = { "io.modelcontextprotocol/clientCapabilities": { elicitation: {} } };
const YES = { action: "accept", content: { confirm: true } };

// `context` is also the name of what a Python tool asks through.
const SPEC = `
name: work
description: Projects and their tasks
entities:
  project:
    tools: [list, get, search, query, create, create_many, update, transition, delete]
    fields:
      title: { type: string, required: true, search: true }
      context: { type: text }
      status:
        type: enum
        values: [open, done]
        default: open
        transitions: { open: [done] }
  task:
    tools: [create, get, delete]
    fields:
      project: { type: ref, to: project, onDelete: cascade }
      sponsor: { type: ref, to: project, onDelete: clear }
      blocker: { type: ref, to: task }
`;

const QUERIES = `
count_one: { description: Count, sql: SELECT 1 AS one }
add_row:
  description: Add a row
  effect: add
  sql: |-
    INSERT INTO t (v)
    VALUES (:context)
  arguments: { context: { type: string, required: true } }
`;

const responses = { 200: { description: "Done" } };
const parameters = [parameter("id", "path", { type: "integer" })];
const requestBody = bodyOf({ type: "object", properties: { name: { type: "string" } } });
const API = documentOf({
  "/pets/{id}": {
    get: { operationId: "getPet", parameters, responses },
    put: { operationId: "putPet", parameters, requestBody, responses },
    delete: { operationId: "deletePet", parameters, responses },
  },
});

async function assertLinted(project, language) {
  if (language === "python") return assertClean(project);
  assertRan(await tool("tsc", ["--noEmit"], project.dir));
  assertRan(await tool("biome", ["ci"], project.dir));
}

/** A project at full access in which every tool confirms. */
async function confirmingProject(language, given) {
  const flags = [...given, "--access", "full"];
  const { stdout } = await cli(["a", "--dry-run", "--json", ...flags]);
  const names = JSON.parse(stdout).plan.tools.map(({ name }) => name);
  flags.push("--confirm", names.join());
  if (language === "python") return generatePython(flags);

  const project = await generate([...flags, "--node", "22"]);
  project.launch.command = nodes[24];
  project.test.command = nodes[24];
  return project;
}

async function personAt(t, { launch }, env) {
  const wire = await connect(t, launch, { era: "modern", env });

  /** The question, and a function that answers it and gives the next result. */
  async function start(name, args = {}) {
    const params = { name, arguments: args, _meta: CAN_ASK };
    const { inputRequests, requestState, content } = await wire.result("tools/call", params);
    assert.ok(inputRequests, `${name} did not ask: ${JSON.stringify(content)}`);
    const [[key, request]] = Object.entries(inputRequests);
    const answer = (response) =>
      wire.result("tools/call", { ...params, requestState, inputResponses: { [key]: response } });
    return { question: request.params.message, answer };
  }

  async function agree(name, args) {
    const result = await (await start(name, args)).answer(YES);
    assert.ok(!result.isError && result.structuredContent, `${name}: ${JSON.stringify(result)}`);
    return result.structuredContent;
  }

  /** Makes the call where nobody can be asked, then declines it, and gives the question. */
  async function decline(name, args) {
    assert.equal((await wire.error("tools/call", { name, arguments: args })).code, -32021);
    const { question, answer } = await start(name, args);
    const { isError, content } = await answer({ action: "decline" });
    assert.equal(isError, true);
    assert.match(content[0].text, /did not agree, so this was not done/);
    return question;
  }

  const assertAsks = async (name, args, question) =>
    assert.equal(await decline(name, args), question);
  return { wire, start, agree, decline, assertAsks };
}

for (const language of ["typescript", "python"]) {
  describe(language, { concurrency: 2 }, () => {
    test("records: the title, the changes, and what a delete takes along", async (t) => {
      const project = await confirmingProject(language, ["--spec", specFile(SPEC)]);
      await assertLinted(project, language);
      const env = { MCP_DATABASE: path.join(scratchFolder(), "store.db") };
      const { wire, start, agree, decline, assertAsks } = await personAt(t, project, env);

      const roof = { title: "Roof", context: "Leaks" };
      const creation = 'Create this project?\n\ntitle: "Roof"\ncontext: "Leaks"';
      await assertAsks("projects_create", roof, creation);
      assert.match(await decline("projects_create_many", { items: [roof, roof] }), /^Create 2 /);
      assert.match(await decline("projects_search", { query: "Ro" }), /\?\n\nquery: "Ro"\n/);
      assert.match(await decline("projects_query"), /^Query projects\?/);
      assert.deepEqual((await agree("projects_list")).items, []);

      const stored = await agree("projects_create", roof);
      for (const fields of [{ project: 1 }, { project: 1 }, { sponsor: 1, blocker: 1 }]) {
        await agree("tasks_create", fields);
      }
      const change = 'Change project 1, "Roof"?\n\n';
      await assertAsks("projects_update", { id: 1, context: "Dry" }, `${change}context: "Dry"`);
      await assertAsks("projects_transition", { id: 1, status: "done" }, `${change}status: "done"`);
      assert.match(await decline("tasks_delete", { id: 2 }), /^Delete task 2\?\n\n.*project: 1/s);
      assert.match(await wire.refusal("projects_delete", { id: 1 }), /^Deleting .* would orphan/);
      assert.match(await wire.refusal("projects_delete", { id: 9 }), /^There is no project/);

      await agree("tasks_delete", { id: 3 });
      await agree("tasks_create", { sponsor: 1 });
      await assertAsks(
        "projects_delete",
        { id: 1 },
        'Delete project 1, "Roof"?\nThis also deletes 2 task records.\nThis also changes sponsor in 1 task record.',
      );
      assert.deepEqual(await agree("projects_get", { id: 1 }), stored);
      assert.equal((await agree("tasks_get", { id: 4 })).sponsor, 1);

      // A yes does not cover a task that came after the question.
      const { answer } = await start("projects_delete", { id: 1 });
      await agree("tasks_create", { project: 1 });
      assert.match(JSON.stringify((await answer(YES)).inputRequests), /deletes 3 task records/);
      assert.equal((await agree("projects_delete", { id: 1 })).also_deleted[0].count, 3);
    });

    test("files: the path, and long or deceptive text", async (t) => {
      const project = await confirmingProject(language, ["--domain", "files"]);
      await assertLinted(project, language);
      const root = scratchRoot({ "a.txt": "old" });
      const person = await personAt(t, project, { MCP_ROOT: root.root });
      const { start, agree, decline, assertAsks } = person;

      const file = { path: "./a.txt" };
      await assertAsks("files_delete", file, 'Delete this for good?\n\npath: "a.txt"');
      const move = { from: "a.txt", to: "b/c.txt" };
      await assertAsks("files_move", move, 'Move this?\n\nfrom: "a.txt"\nto: "b/c.txt"');
      await assertAsks(
        "files_edit",
        { ...file, old_text: "old", new_text: "" },
        'Edit this file?\n\npath: "a.txt"\nold_text: "old"\nnew_text: ""',
      );
      await assertAsks(
        "files_write",
        { ...file, overwrite: true, content: "x\r\npath: b.txt\u001b[2J\u202e" },
        'Replace this file?\n\npath: "a.txt"\ncontent: "x\\r\\npath: b.txt\\u001b[2J\\u202e"',
      );
      const half = "🙂".repeat(1000);
      await assertAsks(
        "files_write",
        { path: "b.txt", content: `${half}${"-".repeat(500_000)}${half}` },
        `Create this file?\n\npath: "b.txt"\ncontent: "${half}" [cut: 500000 characters are not shown] "${half}"`,
      );
      for (const name of ["files_read", "files_search", "files_list"]) {
        assert.match(await decline(name, file), /\?\n\npath: "\.\/a\.txt"/);
      }
      assert.deepEqual([root.names(), root.read("a.txt")], [["a.txt"], "old"]);

      await agree("files_edit", { ...file, old_text: "old", new_text: "new" });
      assert.equal((await agree("files_read", file)).text, "new");

      const { answer } = await start("files_delete", file);
      root.put("a.txt", "changed meanwhile");
      assert.ok((await answer(YES)).inputRequests, "The person is asked again");
      assert.equal(root.read("a.txt"), "changed meanwhile");
    });

    test("a database: the SQL and its values", async (t) => {
      const flags = ["--domain", "database", "--queries", specFile(QUERIES)];
      const project = await confirmingProject(language, flags);
      await assertLinted(project, language);
      const { agree, decline, assertAsks } = await personAt(t, project);
      await agree("database_execute", { sql: "CREATE TABLE t (v TEXT)" });

      const sql = "INSERT INTO t VALUES (?)";
      const change = `Run this change?\n\nsql: "${sql}"\nparams: ["a"]`;
      await assertAsks("database_execute", { sql, params: ["a"] }, change);
      await assertAsks("database_query", { sql: "SELECT 1" }, 'Run this query?\n\nsql: "SELECT 1"');
      await assertAsks("count_one", {}, 'Run this query?\n\nSQL: "SELECT 1 AS one"');
      await assertAsks(
        "add_row",
        { context: "b" },
        'Run this change?\n\nSQL: "INSERT INTO t (v)\\nVALUES (?1)"\ncontext: "b"',
      );
      assert.equal(await decline("database_tables"), "List tables?");
      assert.equal((await agree("database_describe", { table: "t" })).name, "t");

      await agree("add_row", { context: "c" });
      assert.deepEqual((await agree("database_query", { sql: "SELECT v FROM t" })).rows, [["c"]]);
    });

    for (const mode of ["each", "search"]) {
      test(`an API in ${mode} mode: the method, the path and the arguments`, async (t) => {
        const flags = ["--openapi", documentFile(API), "--tools", mode];
        const project = await confirmingProject(language, flags);
        await assertLinted(project, language);
        const api = await recorderFor(t);
        const { agree, assertAsks } = await personAt(t, project, { MCP_API_URL: api.url });
        const call = (runner, name, args) =>
          mode === "each" ? [name, args] : [runner, { name, arguments: args }];

        const put = call("api_write", "put_pet", { id: 3, body: { name: "Rex" } });
        await assertAsks(...put, 'Send PUT /pets/{id}?\n\nid: 3\nbody: {"name":"Rex"}');
        await assertAsks(
          ...call("api_read", "get_pet", { id: 3 }),
          "Send GET /pets/{id}?\n\nid: 3",
        );
        const removal = call("api_delete", "delete_pet", { id: 3 });
        await assertAsks(...removal, "Send DELETE /pets/{id}?\n\nid: 3");
        assert.deepEqual(api.requests, []);

        await agree(...removal);
        const sent = api.requests.map(({ method, url }) => `${method} ${url}`);
        assert.deepEqual(sent, ["DELETE /pets/3"]);
      });
    }

    test("a blank project with added tools passes its own tests and the strict check", async (t) => {
      const project = await confirmingProject(language, ["--domain", "blank"]);
      const add = ["add", "tool", "--confirm", "--description", "Send it. Use it when asked to."];
      await grown(project.dir, ...add, "send", "--arg", "context", "--arg", "n:integer:optional");
      await grown(project.dir, ...add, "ring");
      await assertLinted(project, language);

      const { assertAsks } = await personAt(t, project);
      await assertAsks("greet", { name: "Ada" }, 'Greet?\n\nname: "Ada"');
      await assertAsks("send", { context: "hi" }, 'Send?\n\ncontext: "hi"');
      await assertAsks("ring", {}, "Ring?");

      assertRan(await runOwnTests(project));
      const { command, args } = project.launch;
      const { status, report } = await checkJson(["--strict", "--", command, ...args]);
      assert.deepEqual([status, problems(report)], [0, []]);
    });
  });
}
