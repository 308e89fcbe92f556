// Packs projects and their stores, as this version writes them, for every later version to update
// and open: npm run build && npx tsx scripts/released.js
// Run it for a release. The files of earlier releases never change.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { repository } from "../test/support/cli.ts";
import { grown, snapshot } from "../test/support/grow.ts";
import { generate, recipesSpec } from "../test/support/project.ts";
import { connect } from "../test/support/wire.ts";

const { version } = JSON.parse(readFileSync(path.join(repository, "package.json"), "utf8"));
const languages = { typescript: ["--node", "20"], python: ["--language", "python"] };

/** As Latin-1, any bytes are a string, and source stays text that compresses well. */
function filesOf(dir) {
  const names = Object.keys(snapshot(dir));
  return Object.fromEntries(
    names.map((file) => [file, readFileSync(path.join(dir, file), "latin1")]),
  );
}

function save(name, bytes) {
  const file = path.join(repository, "test", "fixtures", "released", `${version}-${name}`);
  writeFileSync(file, bytes);
  console.log(file);
}

async function tickets(flags) {
  const { dir, launch } = await generate([...flags, "--domain", "tickets", "--access", "full"]);
  await grown(dir, "add", "tool", "word_count", "--effect", "read", "--arg", "text:text");
  const server = await connect({ after() {} }, launch);
  const create = (fields) => server.call("tickets_create", fields);
  const ticket = await create({ title: "Café printer", description: "紙 jam", labels: ["office"] });
  const comment = await server.call("comments_create", { ticket_id: ticket.id, body: "Again" });
  const deleted = await server.call("tickets_delete", { id: (await create({ title: "Gone" })).id });
  assert.equal(await server.end(), 0);
  return { ticket, comment, deletedId: deleted.id, files: filesOf(dir) };
}

/** A store with a decimal, a list of references and a unique field. */
async function recipes() {
  const { dir, launch } = await generate([...languages.python, "--spec", recipesSpec]);
  const server = await connect({ after() {} }, launch);
  const { id } = await server.call("ingredients_create", { name: "Leek" });
  await server.call("recipes_create", { title: "Soup", cost: "4.10", ingredients: [id] });
  assert.equal(await server.end(), 0);
  return filesOf(dir);
}

async function api() {
  const document = path.join(repository, "examples", "library-api.yaml");
  return filesOf((await generate([...languages.python, "--openapi", document])).dir);
}

for (const [language, flags] of Object.entries(languages)) {
  save(`${language}.json.gz`, gzipSync(JSON.stringify(await tickets(flags)), { level: 9 }));
}
const others = { recipes: await recipes(), api: await api() };
save("other-projects.json.br", brotliCompressSync(JSON.stringify(others)));
