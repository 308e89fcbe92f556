// Packs projects and their stores, as this version writes them, for every later version to update
// and open: npm run build && npx tsx scripts/released.js
// Run it for a release. The files of earlier releases never change.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { cli, repository } from "../test/support/cli.ts";
import { grown, snapshot } from "../test/support/grow.ts";
import { assertRan, generate, recipesSpec, specFile } from "../test/support/project.ts";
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

const libraryApi = path.join(repository, "examples", "library-api.yaml");
const savedQueries = specFile({
  some_numbers: {
    description: "A number and its double",
    sql: "SELECT :number AS number, :number * 2 AS doubled, :price AS price",
    arguments: { number: { type: "integer", default: 2 }, price: { type: "decimal" } },
  },
});
const kinds = {
  blank: ["--domain", "blank"],
  notes: ["--domain", "notes"],
  recipes: ["--spec", recipesSpec],
  files: ["--domain", "files"],
  database: ["--domain", "database", "--queries", savedQueries],
  api: ["--openapi", libraryApi],
  "searched api": ["--openapi", libraryApi, "--tools", "search"],
  sources: ["--domain", "notes"],
  http: ["--domain", "tickets", "--transport", "http", "--auth", "oauth", "--store", "postgres"],
};

/** A project with every tool that its kind can have, each write asking first, and one of each addition. */
async function grownProject(kind, flags) {
  const { dir, plan } = await generate([...flags, "--access", "full"]);
  if (kind === "recipes") await addRecipe(dir);
  if (kind === "sources") {
    await grown(dir, "add", "source", "books", "--openapi", libraryApi);
    await grown(dir, "add", "source", "papers", "--domain", "files");
  }
  const asking = plan.tools.filter(({ annotations }) => !annotations.readOnlyHint);
  if (asking.length > 0)
    await grown(dir, "update", "--confirm", asking.map(({ name }) => name).join());
  await grown(dir, "add", "tool", "announce", "--confirm", "--arg", "text");
  await grown(dir, "add", "resource", "report", "--arg", "year");
  await grown(dir, "add", "prompt", "standup");
  await grown(dir, "add", "env", "TEAM", "--optional");
  await grown(dir, "add", "view", "announce");
  return filesOf(dir);
}

async function addRecipe(dir) {
  const call = async (...args) => assertRan(await cli(["call", ...args, "--yes"], { cwd: dir }));
  await call("ingredients_create", "name=Leek");
  await call("recipes_create", "title=Soup", "cost=4.10", "ingredients=[1]");
}

const projects = {};
for (const [language, flags] of Object.entries(languages)) {
  for (const [kind, more] of Object.entries(kinds)) {
    projects[`${language} ${kind}`] = await grownProject(kind, [...flags, ...more]);
  }
}
save(
  "projects.json.br",
  brotliCompressSync(JSON.stringify(projects), { params: { [constants.BROTLI_PARAM_LGWIN]: 24 } }),
);

for (const [language, flags] of Object.entries(languages)) {
  save(`${language}.json.gz`, gzipSync(JSON.stringify(await tickets(flags)), { level: 9 }));
}
