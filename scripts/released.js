// Packs a project and its store in each language, as this version writes them, for every later
// version to update and open: npm run build && npx tsx scripts/released.js
// Run it for a release. The files of earlier releases never change.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { repository } from "../test/support/cli.ts";
import { grown, snapshot } from "../test/support/grow.ts";
import { generate } from "../test/support/project.ts";
import { connect } from "../test/support/wire.ts";

const { version } = JSON.parse(readFileSync(path.join(repository, "package.json"), "utf8"));
const folder = path.join(repository, "test", "fixtures", "released");
mkdirSync(folder, { recursive: true });

for (const flags of [
  ["--language", "typescript", "--node", "20"],
  ["--language", "python"],
]) {
  const { dir, launch } = await generate([...flags, "--domain", "tickets", "--access", "full"]);
  await grown(dir, "add", "tool", "word_count", "--effect", "read", "--arg", "text:text");
  const server = await connect({ after() {} }, launch);
  const create = (fields) => server.call("tickets_create", fields);
  const ticket = await create({ title: "Café printer", description: "紙 jam", labels: ["office"] });
  const comment = await server.call("comments_create", { ticket_id: ticket.id, body: "Again" });
  const deleted = await server.call("tickets_delete", { id: (await create({ title: "Gone" })).id });
  assert.equal(await server.end(), 0);

  // As Latin-1, any bytes are a string, and source stays text that compresses well.
  const files = Object.keys(snapshot(dir)).map((file) => [
    file,
    readFileSync(path.join(dir, file), "latin1"),
  ]);
  const packed = { ticket, comment, deletedId: deleted.id, files: Object.fromEntries(files) };
  const file = path.join(folder, `${version}-${flags[1]}.json.gz`);
  writeFileSync(file, gzipSync(JSON.stringify(packed), { level: 9 }));
  console.log(file);
}
