import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { cli, repository, run, scratchFolder } from "./cli.ts";
import { assertRan } from "./project.ts";

const DERIVED = /^(node_modules|dist|\.venv|__pycache__|\.\w+_cache)$/;

/** Every file's text by its path, without what is installed or built. */
export function snapshot(dir, prefix = "") {
  const entries = readdirSync(path.join(dir, prefix), { withFileTypes: true }).flatMap((entry) => {
    const file = prefix + entry.name;
    if (DERIVED.test(entry.name) || entry.isSymbolicLink()) return [];
    return entry.isDirectory()
      ? Object.entries(snapshot(dir, `${file}/`))
      : [[file, readFileSync(path.join(dir, file), "utf8")]];
  });
  return Object.fromEntries(entries);
}

export const read = (dir, file) => readFileSync(path.join(dir, file), "utf8");

export function edit(dir, file, change) {
  const before = read(dir, file);
  const after = change(before);
  assert.notEqual(after, before, `The edit changed nothing in ${file}`);
  writeFileSync(path.join(dir, file), after);
}

export function editJson(dir, file, change) {
  edit(dir, file, (text) => {
    const value = JSON.parse(text);
    change(value);
    return `${JSON.stringify(value, null, 2)}\n`;
  });
}

/** A project that is only written: nothing is installed or built. */
export async function written(...flags) {
  const dir = path.join(scratchFolder(), "server");
  const node = flags.includes("python") || flags.includes("--node") ? [] : ["--node", "22"];
  assertRan(await cli([dir, "--json", "--no-install", ...node, ...flags]));
  return dir;
}

/** Runs a command in the project, without installing, and returns its `--json`. */
export async function grown(dir, ...args) {
  const result = await cli([...args, "--json", "--no-install"], { cwd: dir });
  assertRan(result);
  return JSON.parse(result.stdout);
}

/** Runs a command that must fail with this status and change nothing. Returns its stderr. */
export async function refused(dir, status, ...args) {
  const before = snapshot(dir);
  const result = await cli([...args, "--no-install"], { cwd: dir });
  assert.equal(result.status, status, `${args.join(" ")}\n${result.stdout}\n${result.stderr}`);
  assert.deepEqual(snapshot(dir), before);
  return result.stderr;
}

/** Runs a command whose nth change to the disk is a `kill` or an `error`. */
export function interrupted(dir, fault, nth, ...args) {
  const preload = path.join(repository, "test", "fixtures", "interrupt.cjs");
  const bin = path.join(repository, "bin", "create-mcp-server.js");
  return run(process.execPath, ["--require", preload, bin, ...args, "--no-install"], {
    cwd: dir,
    env: { INTERRUPT: `${fault} ${nth}` },
  });
}
