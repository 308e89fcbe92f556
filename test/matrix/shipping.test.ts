// Packages, bundles and images: made by the real tools where they run here, then started.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { cli, run, scratchFolder } from "../support/cli.ts";
import { followDockerfile } from "../support/dockerfile.ts";
import { bearer, modern } from "../support/http.ts";
import { nodes, userOf } from "../support/nodes.ts";
import { postgresData } from "../support/postgres-variants.ts";
import { assertRan, generate } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { borrowPackages, pythonTool } from "../support/python.ts";
import { connect } from "../support/wire.ts";

const MCP_TOKEN = "a-token-for-this-test-0123456789";
const VIEW = { uri: "ui://views/notes_list.html" };
const nodeUser = userOf(nodes[24]);
const linter = (name) => path.join(provided("SHIPPING_TOOLS"), "bin", name);

async function output(cwd, [command, ...args], env = {}) {
  const ran = await run(command, args, { cwd, env: { ...nodeUser, ...env } });
  assertRan(ran);
  return ran.stdout;
}

const LOGINS = ".mcp-server.logins";

/** A project that is ready to publish, with a view, and secrets that must go nowhere. */
async function published(...flags) {
  const dir = path.join(scratchFolder(), "notes");
  assertRan(await cli([dir, "--json", "--no-install", ...flags]));
  assertRan(
    await cli(["add", "publish", "--dir", dir, "--owner", "ada", "--json", "--no-install"]),
  );
  const hasNotes = !flags.some((flag) => flag.startsWith("--domain"));
  if (hasNotes) assertRan(await cli(["add", "view", "notes_list", "--dir", dir, "--no-install"]));
  writeFileSync(path.join(dir, ".env"), "SECRET=1");
  mkdirSync(path.join(dir, LOGINS));
  writeFileSync(path.join(dir, LOGINS, "api.json"), "{}");
  return dir;
}

/** Adds a note and reads the view. Gives the note's id. */
async function addNote(t, [command, ...args], env) {
  const wire = await connect(t, { command, args }, { env });
  const { id } = await wire.call("notes_create", { title: "Kept" });
  assert.match((await wire.result("resources/read", VIEW)).contents[0].text, /^<!doctype html>/);
  assert.equal(await wire.end(), 0);
  return id;
}

const storeOf = (HOME) => path.join(HOME, ".local", "share", "notes", "data", "store.db");

test("TypeScript: the tarball and the bundle run, and share the user's data", async (t) => {
  const dir = await published("--node=22");
  const [HOME, elsewhere] = [scratchFolder(), scratchFolder()];
  const own = [nodes[22], path.join(dir, "bin", "server.js")];
  await addNote(t, own, { HOME });
  await output(dir, ["npm", "install"]);

  await output(dir, ["npm", "pack"]);
  await output(elsewhere, ["npm", "install", "--prefix=.", path.join(dir, "notes-0.1.0.tgz")]);
  const installed = path.join(elsewhere, "node_modules", "notes");
  assert.equal(await addNote(t, [nodes[22], path.join(installed, "../.bin/notes")], { HOME }), 1);
  assert.deepEqual(readdirSync(installed), ["README.md", "bin", "dist", "package.json", "src"]);
  assert.deepEqual(readdirSync(path.join(installed, "src")), ["views"]);
  assert.ok(existsSync(storeOf(HOME)));

  await output(dir, ["npm", "run", "bundle"]);
  const bundle = path.join(elsewhere, "bundle");
  await output(dir, ["npx", "mcpb", "unpack", "notes.mcpb", bundle]);
  const { server } = JSON.parse(readFileSync(path.join(bundle, "manifest.json"), "utf8"));
  const args = server.mcp_config.args.map((arg) => arg.replace(/\$\{__dirname}/, bundle));
  assert.equal(await addNote(t, [nodes[24], ...args], { HOME }), 2);
  assert.deepEqual(readdirSync(bundle), ["bin", "dist", "manifest.json", "package.json", "src"]);
  assert.deepEqual(readdirSync(path.join(bundle, "src")), ["views"]);

  assert.equal(await addNote(t, own, { HOME }), 2);
  for (const flag of ["--domain=files", "--domain=database", "--store=postgres"]) {
    await output(dir, [
      "npx",
      "mcpb",
      "validate",
      path.join(await published(flag), "manifest.json"),
    ]);
  }
});

test("Python: the wheel runs, and keeps its data in the user's folder", async (t) => {
  const dir = await published("--language=python");
  const [HOME, venv] = [scratchFolder(), scratchFolder()];
  const python = pythonTool("python");
  await addNote(t, [python, path.join(dir, "server.py")], { HOME });
  await output(dir, [python, "-m", "build", "--installer=uv"], { PATH: path.dirname(python) });
  const sources = await output(dir, ["tar", "-tf", "dist/notes_mcp-0.1.0.tar.gz"]);
  assert.doesNotMatch(sources, /\.env|logins|store\.db/);
  await output(dir, [python, "-m", "venv", "--without-pip", venv]);
  const wheel = "dist/notes_mcp-0.1.0-py3-none-any.whl";
  await output(dir, [pythonTool("uv"), "pip", "install", "--python", venv, wheel]);
  assert.equal(await addNote(t, [path.join(venv, "bin", "notes-mcp")], { HOME }), 1);
  assert.ok(existsSync(storeOf(HOME)));
});

async function post({ port }, method, params) {
  const [body, routing] = modern(method, params, bearer(MCP_TOKEN));
  const accept = "application/json, text/event-stream";
  const headers = { "content-type": "application/json", accept, ...routing };
  const reply = await fetch(`http://127.0.0.1:${port}/mcp`, { method: "POST", body, headers });
  return reply.text();
}

async function assertServes(t, image, env) {
  assert.match(image.user, /^[1-9]/);
  assert.ok(!existsSync(path.join(image.cwd, ".env")));
  assert.ok(!existsSync(path.join(image.cwd, LOGINS)));
  const [command, ...args] = image.command;
  const options = { cwd: image.cwd, env: { ...image.env, HOME: "/", ...env } };
  const server = spawn(command, args, options);
  t.after(() => server.kill("SIGKILL"));
  const { value: firstLine } = await createInterface(server.stderr)[Symbol.asyncIterator]().next();
  assert.match(firstLine, /^Listening/);
  const health = async () =>
    (await run(image.healthcheck[0], image.healthcheck.slice(1), image)).status;
  assert.equal(await health(), 0);

  const call = { name: "notes_create", arguments: { title: "Shipped" } };
  assert.match(await post(image, "tools/call", call), /"id":1,"title":"Shipped"/);
  assert.match(await post(image, "resources/read", VIEW), /<!doctype html>/);

  server.kill("SIGTERM");
  assert.deepEqual(await once(server, "exit"), [0, null]);
  assert.equal(await health(), 1);
}

async function lint(dir) {
  await output(dir, [linter("actionlint"), ".github/workflows/test.yml"]);
  assert.equal(await output(dir, ["npx", "--yes", "dockerfile-utils@0.16", "lint"]), "");
}

test("TypeScript on PostgreSQL: the files lint, and the Dockerfile's steps give a server", async (t) => {
  const dir = await published("--node=22", "--transport=http", "--store=postgres");
  await lint(dir);
  const config = [linter("docker-compose"), "config", "--format=json"];
  await assert.rejects(output(dir, config, { MCP_TOKEN }), /POSTGRES_PASSWORD/);
  const { services } = JSON.parse(
    await output(dir, config, { MCP_TOKEN, POSTGRES_PASSWORD: "p@ss" }),
  );
  const { environment } = services.server;
  assert.equal(environment.PGPASSWORD, services.database.environment.POSTGRES_PASSWORD);

  const image = await followDockerfile(dir, scratchFolder(), nodeUser);
  await assertServes(t, image, { ...environment, ...(await postgresData(t)) });

  for (const written of ["$a$b", "'$a$b'", '"$a$b" # why']) {
    writeFileSync(path.join(dir, ".env"), `POSTGRES_PASSWORD=p\nMCP_TOKEN=${written}\n`);
    const { server } = JSON.parse(await output(dir, config)).services;
    // Compose prints each $ doubled.
    assert.equal(server.environment.MCP_TOKEN.replaceAll("$$", "$"), written);
  }
});

test("the database domain's compose file serves the user's database, as the user's role", async () => {
  const flags = ["--node=22", "--domain=database", "--transport=http", "--store=postgres"];
  const { dir } = await generate(flags);
  const config = [linter("docker-compose"), "config", "--format=json"];
  await assert.rejects(output(dir, config, { MCP_TOKEN }), /MCP_DATABASE/);
  const MCP_DATABASE = "postgresql://reader@db.example/shop";
  const { services } = JSON.parse(await output(dir, config, { MCP_TOKEN, MCP_DATABASE }));
  assert.deepEqual(Object.keys(services), ["server"]);
  assert.equal(services.server.environment.MCP_DATABASE, MCP_DATABASE);
});

test("Python on SQLite: the files lint, and the Dockerfile's steps give a server", async (t) => {
  const dir = await published("--language=python", "--transport=http");
  await lint(dir);
  // The base image, with the dependencies already in reach to save their download.
  const root = scratchFolder();
  borrowPackages(root);
  const bin = path.join(root, ".venv", "bin");
  writeFileSync(path.join(bin, "pip"), '#!/bin/sh\nexec python -m pip "$@"', { mode: 0o755 });

  const PATH = [bin, process.env.PATH].join(path.delimiter);
  await assertServes(t, await followDockerfile(dir, root, { PATH }), { MCP_TOKEN });
  assert.ok(existsSync(path.join(root, "data", "store.db")));
});
