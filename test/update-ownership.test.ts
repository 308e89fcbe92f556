// Who owns which file: what `update` does with the owner's tools, resources and prompts.
import assert from "node:assert/strict";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { edit, editJson, grown, read, refused, snapshot, written } from "./support/grow.ts";
import { generate } from "./support/project.ts";
import { connect } from "./support/wire.ts";

const mark = (dir, file) => edit(dir, file, (text) => `${text}// mine\n`);
const editSpec = (dir, change) => editJson(dir, "mcp-server.json", ({ spec }) => change(spec));
const namesOf = ({ tools }) => tools.map(({ name }) => name).sort();

describe("ownership", { concurrency: 2 }, () => {
  for (const language of ["typescript", "python"]) {
    test(`${language}: a new field of any kind changes no tool, resource or prompt`, async () => {
      const dir = await written("--language", language, "--domain", "tickets", "--access", "full");
      editSpec(dir, ({ entities }) => {
        entities.ticket.fields.place = {
          type: "string",
          search: true,
          filter: true,
          required: true,
        };
        entities.ticket.fields.answer = { type: "ref", to: "comment" };
      });
      const { files } = await grown(dir, "update");
      assert.ok(files.some((file) => /entities\.\w+$/.test(file)));
      assert.deepEqual(
        files.filter((file) => /\/(tools|resources|prompts)\//.test(file)),
        [],
      );
    });
  }

  test("an edited or deleted file stays so, and the update says what it would have done", async () => {
    const dir = await written();
    mark(dir, "src/tools/notes_create.ts");
    mark(dir, "src/prompts/review_note.ts");
    rmSync(path.join(dir, "src/tools/notes_list.ts"));
    const before = snapshot(dir);
    editSpec(dir, (spec) => {
      spec.entities.note.description = "Thoughts worth keeping";
      delete spec.prompts.review_note;
    });

    const { files, notices, plan } = await grown(dir, "update", "--access", "full", "--force");
    assert.ok(files.includes("src/tools/notes_delete.ts"));
    assert.ok(!namesOf(plan).includes("notes_list"));
    for (const file of ["tools/notes_create", "prompts/review_note", "tools/notes_list"]) {
      assert.equal(snapshot(dir)[`src/${file}.ts`], before[`src/${file}.ts`]);
    }
    const told = notices.join("\n");
    assert.match(told, /notes_create\.ts has your edits.*^\+[^\n]*Thoughts worth keeping/ms);
    assert.match(told, /notes_list\.ts would change, but you deleted it/);
    assert.match(told, /review_note\.ts has your edits.*no longer has it/);
    assert.deepEqual((await grown(dir, "update")).notices, []);
  });

  test("an edited tool may not outlast the access that allowed it", async (t) => {
    const { dir } = await generate(["--access", "full"]);
    mark(dir, "src/tools/notes_delete.ts");
    mark(dir, "src/tools/notes_create.ts");
    const message = await refused(dir, 1, "update", "--access", "write");
    assert.match(message, /notes_delete\.ts: you edited it, and the server no longer has/);
    assert.doesNotMatch(message, /notes_create/);

    const { kept, launch, plan } = await grown(dir, "update", "--access", "write", "--force");
    assert.deepEqual(kept, ["src/tools/notes_delete.ts.orig"]);
    const server = await connect(t, launch);
    assert.deepEqual(namesOf(await server.result("tools/list")), namesOf(plan));
    assert.ok(!namesOf(plan).includes("notes_delete"));
  });

  test("an edited tool that lower access would narrow is a conflict; higher access is none", async () => {
    const dir = await written("--domain", "database", "--access", "write");
    mark(dir, "src/tools/database_execute.ts");
    await grown(dir, "update", "--access", "full");
    assert.match(await refused(dir, 1, "update", "--access", "write"), /the lower access/);
  });

  test("a file that the owner wrote is never touched, even under a built-in name", async () => {
    const dir = await written();
    const file = path.join(dir, "src/tools/notes_delete.ts");
    writeFileSync(file, "// mine\n");
    const { notices } = await grown(dir, "update", "--access", "full");
    assert.match(notices.join(), /notes_delete\.ts is yours/);
    await grown(dir, "update", "--domain", "blank");
    assert.equal(read(dir, "src/tools/notes_delete.ts"), "// mine\n");
    assert.equal(existsSync(path.join(dir, "src/store")), false);
  });
});
