import assert from "node:assert/strict";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { cli, repository, run, scratchFolder } from "./cli.ts";

export const recipesSpec = path.join(repository, "examples", "recipes.yaml");

/** A tool among this repository's own dependencies, run in a generated project. */
export function tool(name, args, dir) {
  const entry = { tsc: "typescript/bin/tsc", biome: "@biomejs/biome/bin/biome" }[name];
  return run(process.execPath, [path.join(repository, "node_modules", entry), ...args], {
    cwd: dir,
  });
}

export function assertRan({ status, stdout, stderr }) {
  assert.equal(status, 0, `${stdout}\n${stderr}`);
}

/**
 * Generates a project and returns its `--json`. Instead of installing, a TypeScript project
 * borrows this repository's dependencies, and is built if its Node needs that.
 */
export async function generate(flags = [], { name = "server", env } = {}) {
  const dir = path.join(scratchFolder(), name);
  const created = await cli([dir, "--json", "--no-install", ...flags], { env });
  assertRan(created);
  const project = JSON.parse(created.stdout);
  if (project.files.includes("package.json")) await lendDependencies(project);
  return project;
}

export async function lendDependencies(project) {
  symlinkSync(
    path.join(repository, "node_modules"),
    path.join(project.dir, "node_modules"),
    "junction",
  );
  await build(project);
}

/** Makes edits to a Node 20 project take effect. The tests that care about types check them. */
export async function build({ dir, files }) {
  if (!files.includes("test/run.js")) return;
  rmSync(path.join(dir, "dist"), { recursive: true, force: true });
  assertRan(await tool("tsc", ["--noCheck"], dir));
}

/** Writes a spec to a scratch file: text as it is, anything else as JSON. */
export function specFile(spec, name = typeof spec === "string" ? "spec.yaml" : "spec.json") {
  const file = path.join(scratchFolder(), name);
  writeFileSync(
    file,
    typeof spec === "string" || Buffer.isBuffer(spec) ? spec : JSON.stringify(spec, null, 2),
  );
  return file;
}

export function runOwnTests({ dir, test }, env = {}) {
  return run(test.command, test.args, { cwd: dir, env });
}
