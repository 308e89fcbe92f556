// Projects and stores as each release wrote them. scripts/released.js packs them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import fs from "fs-extra";
import { repository, scratchFolder } from "./support/cli.ts";
import { editJson, grown } from "./support/grow.ts";
import { connect } from "./support/wire.ts";

const folder = path.join(repository, "test", "fixtures", "released");
const releases = readdirSync(folder);

test("there is a release in each language", () => {
  assert.match(releases.join(), /python.*typescript/);
});

for (const release of releases) {
  test(`${release} updates, and its records and its added tool are there`, async (t) => {
    const packed = gunzipSync(readFileSync(path.join(folder, release)));
    const { ticket, comment, deletedId, files } = JSON.parse(packed);
    const dir = scratchFolder();
    for (const [file, bytes] of Object.entries(files))
      fs.outputFileSync(path.join(dir, file), bytes, "latin1");
    symlinkSync(path.join(repository, "node_modules"), path.join(dir, "node_modules"), "junction");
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
    assert.deepEqual(await server.call("comments_get", { id: comment.id }), comment);
    const next = await server.call("tickets_create", { title: "New", due: "2030-01-31" });
    assert.deepEqual([next.id, next.due], [deletedId + 1, "2030-01-31"]);
    assert.match((await server.call("word_count", { text: "a b" })).message, /a b/);
  });
}
