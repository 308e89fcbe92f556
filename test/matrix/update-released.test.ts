// Projects and stores of earlier releases, under this generator.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { importsOf } from "../../src/project/imports.ts";
import { withImportsFromIndex } from "../../src/project/update/moved-imports.ts";
import { cli, scratchFolder } from "../support/cli.ts";
import { edit, editJson, grown, read, refused, snapshot, written } from "../support/grow.ts";
import { assertRan, tool } from "../support/project.ts";
import { borrowPackages } from "../support/python.ts";
import { found } from "../support/records.ts";
import {
  grownProject,
  grownProjectNames,
  projectOfVersion2,
  releasedProject,
  releasedWithStore,
  releasesWithStores,
  writeFiles,
} from "../support/released.ts";
import { connect } from "../support/wire.ts";

const languages = ["typescript", "python"];
const sourceFile = (language, module) =>
  language === "python" ? `src/server_mcp/${module}.py` : `src/${module}.ts`;

test("there is a release in each language", () => {
  assert.match(releasesWithStores.join(), /python.*typescript/);
});

describe("update", { concurrency: 2 }, () => {
  for (const release of releasesWithStores) {
    test(`${release}: its records and its added tool are there`, async (t) => {
      const { dir, ticket, comment, deletedId } = releasedWithStore(release);
      editJson(dir, "mcp-server.json", ({ spec }) => {
        spec.entities.ticket.fields.due = { type: "date" };
      });

      // The tool that was added to a project of 0.1.0 must be moved, as the refusal says.
      const hasCustom = release.startsWith("0.1.0");
      if (hasCustom) assert.match((await cli(["update", dir])).stderr, /word.count.tool.*--force/);
      const { launch, kept, warnings } = await grown(
        dir,
        "update",
        ...(hasCustom ? ["--force"] : []),
      );
      assert.equal(kept.length, hasCustom ? 1 : 0);
      if (hasCustom) await grown(dir, "add", "tool", "word_count", "--arg", "text", "--force");
      assert.doesNotMatch(warnings.join(), /failed/);
      const server = await connect(t, launch);
      assert.deepEqual(await found(server, "tickets", "printer"), [ticket]);
      const where = { created_at: { eq: ticket.created_at }, title: { eq: ticket.title } };
      assert.deepEqual(await server.call("tickets_query", { where }), {
        items: [ticket],
        total: 1,
      });
      assert.deepEqual(await server.call("comments_get", { id: comment.id }), comment);
      const next = await server.call("tickets_create", { title: "New", due: "2030-01-31" });
      assert.deepEqual([next.id, next.due], [deletedId + 1, "2030-01-31"]);
      assert.match((await server.call("word_count", { text: "a b" })).message, /a b/);
    });
  }

  for (const name of grownProjectNames("0.3.0")) {
    test(`0.3.0: ${name} opens, and updates without a conflict`, async () => {
      const { plan, kept } = await grown(grownProject("0.3.0", name), "update", "--dry-run");
      assert.ok(plan.tools.some((each) => each.name === "announce"));
      assert.deepEqual(kept, []);
    });
  }

  test("0.2.0: a store keeps its decimals, references and unique values", async (t) => {
    const { launch } = await grown(projectOfVersion2("recipes"), "update", "--access", "full");
    const server = await connect(t, launch);
    const { cost, ingredients } = await server.call("recipes_get", { id: 1 });
    assert.deepEqual([cost, ingredients], ["4.10", [1]]);
    assert.match(await server.refusal("recipes_create", { title: "Soup" }), /recipe 1/i);
  });

  test("0.2.0: an API gains tools from the operations that its project kept", async () => {
    const { plan } = await grown(projectOfVersion2("api"), "update", "--access", "write");
    assert.ok(plan.tools.some(({ annotations }) => !annotations.readOnlyHint));
  });

  for (const language of languages) {
    test(`${language}: an untouched project becomes a new one`, async () => {
      const dir = releasedProject(language, "notes");
      const settings = read(dir, "mcp-server.json");
      await grown(dir, "update");
      assert.equal(read(dir, "mcp-server.json"), settings);

      // These two hold the spec, which stays as that release wrote it.
      const apart = { "mcp-server.json": "", ".mcp-server.lock": "" };
      const node = language === "python" ? [] : ["--node", "20"];
      const fresh = await written("--language", language, ...node);
      assert.deepEqual({ ...snapshot(dir), ...apart }, { ...snapshot(fresh), ...apart });
    });

    test(`${language}: code that would no longer be served stops it, and --force keeps it`, async (t) => {
      const dir = releasedProject(language, "sdk");
      const isPython = language === "python";
      const [custom, sdkTools, script] = [
        "custom/mine",
        isPython ? "mcp/sdk_tools" : "mcp/sdk-tools",
        "report",
      ].map((module) => sourceFile(language, module));
      const importing = isPython ? "from .catalog import tools\n" : 'import "./catalog.ts";\n';
      writeFiles(dir, { [custom]: "\n", [script]: importing });
      edit(dir, sdkTools, (text) => `${text}\n`);

      const message = await refused(dir, 1, "update");
      assert.match(message, /custom\/mine\.\w+: the server would no longer load it.*add tool NAME/);
      assert.match(message, /sdk.tools\.\w+: you edited it.*add tool NAME/);
      assert.match(message, /report\.\w+: it imports \S+catalog\.\w+, which/);

      if (isPython) borrowPackages(dir);
      const { kept, launch } = await grown(dir, "update", "--force");
      assert.deepEqual(
        kept.sort(),
        [custom, sdkTools, script].map((file) => `${file}.orig`).sort(),
      );
      assert.deepEqual(await (await connect(t, launch)).call("notes_list"), { items: [] });
    });

    test(`${language}: an edited logic or catalog stops it, with the way to move the edit`, async () => {
      const dir = releasedProject(language, "notes");
      const [logic, catalog] = ["notes", "catalog"].map((name) => sourceFile(language, name));
      for (const file of [logic, catalog]) edit(dir, file, (text) => `${text}\nmine\n`);
      const message = await refused(dir, 1, "update");
      assert.match(message, /notes\.\w+: you edited it.*tools\/.*--force.*repeat your edit/);
      assert.match(message, /catalog\.\w+: you edited it.*tools\/.*belongs in the spec/);
      const { kept } = await grown(dir, "update", "--force");
      assert.deepEqual(kept.sort(), [`${catalog}.orig`, `${logic}.orig`]);
      assert.match(read(dir, `${logic}.orig`), /\nmine\n$/);
    });
  }
});

describe("without an update", { concurrency: 2 }, () => {
  for (const language of languages) {
    test(`${language}: a project of 0.1.0 can be called, checked and installed, but not added to`, async () => {
      const dir = releasedProject(language, "notes");
      if (language === "typescript") assertRan(await tool("tsc", [], dir));
      const env = { HOME: scratchFolder() };
      assertRan(await cli(["call", "notes_list", "--dir", dir], { env }));
      assertRan(await cli(["check", dir], { env }));
      assertRan(await cli(["install", dir, "--host", "cursor", "--scope", "project"], { env }));
      assert.match(await refused(dir, 2, "add", "tool", "echo"), /0\.1\.0.*update` first/);
    });

    test(`${language}: a project of 0.2.0 takes a new tool`, async (t) => {
      const dir = grownProject("0.2.0", `${language} blank`);
      assert.match(await refused(dir, 2, "add", "tool", "pay", "--confirm"), /update` first/);
      const { launch } = await grown(dir, "add", "tool", "echo", "--arg", "text");
      const server = await connect(t, launch);
      assert.match((await server.call("echo", { text: "a b" })).message, /a b/);
    });
  }
});

test("the helpers of a question are imported from the index, in the linters' order", () => {
  const index = (names) => `import {${names}} from "../mcp/index.ts";\r\n`;
  const details = 'import { withDetails } from "../mcp/details.ts";\r\n';
  const askFirst = 'import { askFirst } from "../mcp/ask-first.ts";\r\n';
  for (const [before, after] of [
    [details + index(" object, tool "), index(" object, tool, withDetails ")],
    [
      askFirst + details + index(" additive, type Context, tool "),
      index(" additive, askFirst, type Context, tool, withDetails "),
    ],
    [details + index("\r\n  tool,\r\n"), index("\r\n  tool,\r\n  withDetails,\r\n")],
    [details, index(" withDetails ")],
  ]) {
    assert.equal(withImportsFromIndex("a.ts", before), after);
  }
  const python = "from ..mcp import Context, tool\nfrom ..mcp.ask_first import ask_first\n";
  assert.equal(
    withImportsFromIndex("a.py", `${python}from ..mcp.details import with_details\n`),
    "from ..mcp import Context, ask_first, tool, with_details\n",
  );
});

test("imports are found however they are written", () => {
  const python = [
    "from .. import (\n    catalog,  # why\n    notes as logic,\n)",
    "from ..store import open_table",
    "import server_mcp.records as records, os",
    "def late():\n    from server_mcp.mcp.types import Tool",
  ];
  const found = importsOf("src/server_mcp/custom/a.py", python.join("\r\n"));
  for (const file of ["catalog", "notes", "store/__init__", "records", "mcp/types"]) {
    assert.ok(found.includes(`src/server_mcp/${file}.py`), file);
  }
  const typescript = `import a from '../../store.ts'; export * from "../../notes.js";
    await import("../../mcp/types.ts");`;
  assert.deepEqual(importsOf("src/custom/deep/a.ts", typescript), [
    "src/store.ts",
    "src/notes.ts",
    "src/mcp/types.ts",
  ]);
});
