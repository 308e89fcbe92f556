// Projects and stores of earlier releases, under this generator.
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { importsOf } from "../../src/project/imports.ts";
import { answersOfMine, writeCustomTool } from "../support/custom-tools.ts";
import { edit, editJson, grown, read, refused, snapshot, written } from "../support/grow.ts";
import {
  projectOfVersion2,
  releasedProject,
  releasedWithStore,
  releasesWithStores,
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

      const { launch, kept, warnings } = await grown(dir, "update");
      assert.deepEqual(kept, []);
      assert.doesNotMatch(warnings.join(), /failed/);
      const server = await connect(t, launch);
      assert.deepEqual(await server.call("tickets_search", { query: "printer" }), {
        items: [ticket],
      });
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

    test(`${language}: custom/ works unedited, and its forwarders go when it does`, async (t) => {
      const dir = releasedProject(language, "notes");
      const mine = writeCustomTool(dir, language, "notes");
      const { launch, warnings } = await grown(dir, "update", "--access", "full");
      assert.deepEqual(warnings, []);
      for (const [file, text] of Object.entries(mine)) assert.equal(read(dir, file), text);
      const server = await connect(t, launch);
      assert.deepEqual(await server.call("mine"), { answer: answersOfMine.notes });
      assert.deepEqual(await server.call("notes_delete", { id: 1 }), { id: 1, deleted: true });
      assert.deepEqual((await grown(dir, "update")).files, []);

      rmSync(path.join(dir, path.dirname(Object.keys(mine)[0])), { recursive: true });
      const { removed } = await grown(dir, "update");
      assert.ok(removed.includes(sourceFile(language, "notes")), removed.join());
      assert.doesNotMatch(read(dir, ".mcp-server.lock"), /forwarders|custom/);
    });

    test(`${language}: an edited logic or catalog stops it, with the way to move the edit`, async () => {
      const dir = releasedProject(language, "notes");
      const [logic, catalog] = ["notes", "catalog"].map((name) => sourceFile(language, name));
      for (const file of [logic, catalog]) edit(dir, file, (text) => `${text}\nmine\n`);
      const message = await refused(dir, 1, "update");
      assert.match(message, /notes\.\w+: you edited it.*tools\/.*--force.*repeat the edit/);
      assert.match(message, /catalog\.\w+: you edited it.*tools\/.*belongs in the spec/);
      const { kept } = await grown(dir, "update", "--force");
      assert.deepEqual(kept.sort(), [`${catalog}.orig`, `${logic}.orig`]);
      assert.match(read(dir, `${logic}.orig`), /\nmine\n$/);
    });
  }
});

describe("without an update", { concurrency: 2 }, () => {
  for (const language of languages) {
    test(`${language}: add writes the old form, whatever is edited`, async (t) => {
      const dir = releasedProject(language, "notes");
      edit(dir, sourceFile(language, "notes"), (text) => `${text}\n`);
      writeCustomTool(dir, language, "notes");
      await grown(dir, "add", "resource", "report", "--arg", "year");
      await grown(dir, "add", "prompt", "standup");
      assert.match(await refused(dir, 2, "add", "tool", "mine"), /custom\/\w+\.\w+ has it/);
      assert.match(await refused(dir, 2, "add", "prompt", "far", "--external"), /update` first/);
      assert.match(await refused(dir, 2, "add", "tool", "pay", "--arg", "a:decimal"), /` first/);
      const { launch } = await grown(dir, "add", "tool", "echo", "--arg", "text");

      assert.equal(JSON.parse(read(dir, ".mcp-server.lock")).format, 1);
      const server = await connect(t, launch);
      assert.match((await server.call("echo", { text: "a b" })).message, /a b/);
      const { contents } = await server.result("resources/read", { uri: "report://2030" });
      assert.match(contents[0].text, /2030/);
      assert.deepEqual(await server.call("mine"), { answer: answersOfMine.notes });
    });

    test(`${language}: add publish leaves the layout, and a later update is clean`, async () => {
      const dir = releasedProject(language, "notes");
      const { files } = await grown(dir, "add", "publish", "--owner", "some-one");
      assert.ok(files.includes("server.json") && !files.some((file) => file.startsWith("src/")));
      assert.match(read(dir, "README.md"), /\n\n## Publish it\n/);
      assert.ok(existsSync(path.join(dir, sourceFile(language, "catalog"))));

      const { kept, notices } = await grown(dir, "update");
      assert.deepEqual([kept, notices], [[], []]);
      assert.match(read(dir, "server.json"), /io\.github\.some-one/);
    });

    test(`${language}: a brace in a comment does not end the table of custom/`, async () => {
      const dir = releasedProject(language, "notes");
      const isPython = language === "python";
      const index = sourceFile(language, isPython ? "custom/__init__" : "custom/index");
      const rest = ` ${isPython ? "#" : "//"} {name: tool}\n}`;
      edit(dir, index, (text) => text.replace("= {}", `= {${rest}`));
      await grown(dir, "add", "tool", "echo");
      assert.match(read(dir, index), /= \{\n +"?echo"?: \w+,\n/);
      assert.ok(read(dir, index).includes(`,\n${rest}`), read(dir, index));

      edit(dir, index, () => "\n");
      assert.match(await refused(dir, 1, "add", "prompt", "p"), /no table of prompts/);
    });
  }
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
