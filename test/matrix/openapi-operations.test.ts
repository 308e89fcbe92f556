// An owner's own tools for an API: typed operations, and tools that are made from one.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { cli, repository, run } from "../support/cli.ts";
import { grown, read, refused, written } from "../support/grow.ts";
import {
  bodyOf,
  documentFile,
  documentOf,
  parameter,
  recorderFor,
  UNUSED_SERVER,
} from "../support/openapi.ts";
import { githubDocument, publicDocument } from "../support/openapi-tools.ts";
import { assertRan, build, generate, runOwnTests, tool } from "../support/project.ts";
import { assertClean, pythonTool } from "../support/python.ts";
import { connect } from "../support/wire.ts";

const text = { type: "string" };
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const nasty = `*/ """ \${a} \\ \u2028\u202e 日本 😀`;

/** `label` is the name of a field of the reply, which a later version changes. */
function tracker(label) {
  const Issue = {
    required: ["number", label],
    properties: {
      number: { type: "integer" },
      [label]: text,
      parent: ref("Issue"),
      error: ref("Error"),
    },
  };
  const list = {
    operationId: "listIssues",
    parameters: [
      parameter("repo", "path", text),
      parameter("state", "query", { enum: ["open", "closed"] }),
      parameter("page", "query", { type: "integer" }),
    ],
    responses: { 200: bodyOf({ properties: { data: { type: "array", items: ref("Issue") } } }) },
  };
  const remove = {
    operationId: "delete",
    summary: nasty,
    parameters: [parameter("from", "query", { ...text, description: nasty, enum: [nasty] })],
    requestBody: bodyOf({
      properties: { ids: { type: "array", items: { type: "integer", format: "int64" } } },
    }),
    responses: { 200: bodyOf(ref("Error")) },
  };
  const schemas = {
    Issue,
    Error: { properties: { [nasty]: text, issue: ref("Issue"), "+1": {} } },
  };
  return documentFile(
    documentOf(
      { "/{repo}/issues": { get: list }, "/all": { delete: remove } },
      { components: { schemas } },
    ),
  );
}

const LANGUAGES = {
  typescript: {
    file: "src/tools/titles.ts",
    source: (argument, field) => `import { allItems } from "../api/index.ts";
import { listIssues } from "../api/operations.ts";
import { object, openWorld, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Titles",
  description: "Every title.",
  annotations: openWorld(readOnly),
  inputSchema: object({}),
  async run(_, context) {
    const issues = await allItems(listIssues, { repo: "r", ${argument}: "open" }, context);
    return issues.map((issue) => issue.${field}.trim()).join();
  },
});
`,
    checkTypes: ({ dir }) => tool("tsc", ["--noEmit"], dir),
    async assertClean(project) {
      assertRan(await this.checkTypes(project));
      assertRan(await tool("biome", ["check", "--error-on-warnings"], project.dir));
    },
  },
  python: {
    file: "src/server_mcp/tools/titles.py",
    source: (argument, field) => `from ..api import all_items
from ..api.operations import list_issues
from ..mcp import READ_ONLY, Context, open_world, tool


@tool(title="Titles", annotations=open_world(READ_ONLY))
def titles(context: Context) -> str:
    """Every title."""
    issues = all_items(list_issues, {"repo": "r", "${argument}": "open"}, context)
    return ",".join(issue["${field}"] for issue in issues)
`,
    checkTypes: ({ dir }) => run(pythonTool("mypy"), ["--strict"], { cwd: dir }),
    assertClean,
  },
};

describe("an owner's tools", { concurrency: 2 }, () => {
  for (const [language, tools] of [
    ["typescript", "search"],
    ["python", "each"],
  ]) {
    const checks = LANGUAGES[language];

    test(`${language}, ${tools}: they run, and the types follow the document`, async (t) => {
      const api = await recorderFor(t);
      const flags = ["--base-url", api.url, "--language", language, "--tools", tools];
      const project = await generate(["--openapi", tracker("title"), ...flags]);
      const { dir } = project;
      const writeTool = (...names) =>
        writeFileSync(path.join(dir, checks.file), checks.source(...names));

      await grown(dir, "add", "operation", "listIssues", "delete");
      const presets = ["--set", "repo=r", "--set", "state=open", "--reply-fields", "data.number"];
      await grown(dir, "add", "tool", "open_issues", "--operation", "list_issues", ...presets);
      await grown(
        dir,
        "add",
        "tool",
        "wipe",
        "--operation",
        "delete",
        "--set",
        'body={"ids":[1]}',
        "--confirm",
      );
      writeTool("state", "title");
      await checks.assertClean(project);
      assertRan(await runOwnTests(project));

      await build(project);
      const wire = await connect(t, project.launch);
      const listed = (await wire.result("tools/list")).tools;
      const { inputSchema, annotations } = listed.find(({ name }) => name === "open_issues");
      assert.deepEqual(Object.keys(inputSchema.properties), ["page", "reply_fields"]);
      assert.equal(annotations.readOnlyHint, true);
      assert.match(await wire.refusal("open_issues", { repo: "other" }), /repo is unknown/);

      const pages = [1, 2].map((number) => ({
        headers: {
          link:
            number === 1 ? '</r/issues?state=open&page=2>; rel="next"' : '</r/issues>; rel="prev"',
        },
        body: { data: [{ number, title: `t${number}` }] },
      }));
      api.answer(...pages);
      const first = await wire.call("open_issues");
      const second = await wire.call("open_issues", first.next);
      assert.deepEqual(
        [first.body, second.body],
        [{ data: [{ number: 1 }] }, { data: [{ number: 2 }] }],
      );
      assert.deepEqual(
        api.requests.map(({ url }) => url),
        ["/r/issues?state=open", "/r/issues?state=open&page=2"],
      );
      api.answer(...pages);
      assert.equal((await wire.result("tools/call", { name: "titles" })).content[0].text, "t1,t2");

      writeTool("stat", "title");
      const misspelt = await checks.checkTypes(project);
      assert.notEqual(misspelt.status, 0);
      assert.match(misspelt.stdout, /tools.titles.*\bstat\b/);

      writeTool("state", "title");
      const { warnings } = await grown(dir, "update", "--openapi", tracker("headline"));
      assert.match(warnings.join("\n"), /Operations changed: list_issues/);
      assert.match((await checks.checkTypes(project)).stdout, /tools.titles.*["']title["']/);
    });
  }

  for (const [document, language, step] of [
    [githubDocument(), "python", 9],
    [publicDocument("stripe.yaml"), "typescript", 9],
  ]) {
    test(`the types of ${path.basename(document)} are sound in ${language}`, async () => {
      const flags = ["--base-url", UNUSED_SERVER, "--language", language];
      const project = await generate(["--openapi", document, ...flags]);
      const names = project.plan.operations.map(({ name }) => name);
      await grown(
        project.dir,
        "add",
        "operation",
        ...names.filter((_, index) => index % step === 0),
      );
      await LANGUAGES[language].assertClean(project);
      if (language === "python") {
        const options = { cwd: path.join(project.dir, "src") };
        assertRan(
          await run(pythonTool("python"), ["-c", "import server_mcp.api.operations"], options),
        );
      }
    });
  }

  test("the example's tool passes its test", async () => {
    const examples = path.join(repository, "examples");
    const project = await generate(["--openapi", path.join(examples, "triage-api.yaml")]);
    await grown(project.dir, "add", "operation", "issue_list_issues");
    for (const file of ["src/tools/issues_by_label.ts", "test/tools/issues_by_label.test.ts"]) {
      cpSync(path.join(examples, "triage", file), path.join(project.dir, file));
    }
    const ran = await runOwnTests(project);
    assertRan(ran);
    assert.match(ran.stdout, /sorts the issues of every page/);
  });

  test("what is wrong is refused, and an operation that has gone is named", async () => {
    const dir = await written("--openapi", tracker("title"), "--language", "python");
    const own = ["tool", "mine", "--operation", "listIssues"];
    for (const [args, message] of [
      [["operation", "list_issue"], /Did you mean list_issues/],
      [[...own, "--set", "stat=open"], /arguments repo, state, page.*Did you mean state/],
      [[...own, "--set", "state=new"], /state must be one of/],
      [[...own, "--set", "page=x"], /page must be of type integer/],
      [[...own, "--set", "repo="], /repo needs a value/],
      [["tool", "mine", "--set", "a=1"], /--set needs --operation/],
      [["tool", "list_issues", "--operation", "listIssues"], /is taken/],
    ]) {
      assert.match(await refused(dir, 2, "add", ...args), message);
    }
    const blank = await written("--domain", "blank");
    assert.match(await refused(blank, 2, "add", "operation", "a"), /not made with --openapi/);
    const { stderr } = await cli(["add", ...own, "--reply-fields", "data.titel", "--dry-run"], {
      cwd: dir,
    });
    assert.match(stderr, /no field data.titel. Did you mean data.title/);

    await grown(dir, "add", "operation", "delete", "listIssues");
    const fewer = documentFile(
      documentOf({ "/all": { delete: { operationId: "delete" }, get: {} } }),
    );
    const { warnings } = await grown(dir, "update", "--openapi", fewer);
    assert.match(warnings.join("\n"), /does not have list_issues/);
    assert.doesNotMatch(read(dir, "src/server_mcp/api/operations.py"), /list_issues/);
  });
});
