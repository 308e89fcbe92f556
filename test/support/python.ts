// Runs generated Python projects on the packages in $PYTHON_TOOLS, so that no test has to install them.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import path from "node:path";
import { variant } from "../suites/variant.ts";
import { run } from "./cli.ts";
import { assertRan, generate } from "./project.ts";
import { provided } from "./provided.ts";

/** A program of the tools' virtual environment. */
export function pythonTool(name) {
  return path.join(provided("PYTHON_TOOLS"), "bin", name);
}

const sitePackages = (python) =>
  execFileSync(python, ["-c", "import site; print(site.getsitepackages()[0], end='')"], {
    encoding: "utf8",
  });

/** Gives the project in `dir` a .venv that sees the tools' packages and its own src/, as an install would. */
export function borrowPackages(dir) {
  const venv = path.join(dir, ".venv");
  execFileSync(pythonTool("python"), ["-m", "venv", "--without-pip", venv]);
  writeFileSync(
    path.join(sitePackages(path.join(venv, "bin", "python")), "borrowed.pth"),
    `${sitePackages(pythonTool("python"))}\n${path.join(dir, "src")}\n`,
  );
}

/** As `generate`, in Python. Its `launch` and `test` work whether or not it has dependencies. */
export async function generatePython(flags = [], options = {}) {
  const project = await generate(["--language", "python", ...flags], options);
  if (project.launch.command.startsWith(project.dir)) borrowPackages(project.dir);
  return project;
}

/** The folder of the project's package. */
export function packageFolder({ dir, files }) {
  return path.join(dir, path.dirname(files.find((file) => file.endsWith("/__main__.py"))));
}

/**
 * Checks a project from a copy of the cache that an earlier one left, since mypy cannot share a
 * cache. It compares each file's content with the cached one, so only what differs is checked.
 */
async function assertTyped(dir) {
  const manifest = readFileSync(path.join(dir, "pyproject.toml"), "utf8");
  const kind = ["fastmcp", "psycopg"]
    .filter((library) => manifest.includes(`"${library}`))
    .join("-");
  const seed = path.join(provided("PYTHON_TOOLS"), `mypy-seed-${kind}`);
  const cache = mkdtempSync(seed);
  if (existsSync(seed)) cpSync(seed, cache, { recursive: true });
  assertRan(await run(pythonTool("mypy"), ["--strict", "--cache-dir", cache], { cwd: dir }));
  // If another test got there first, its cache is as good.
  await rename(cache, seed).catch(() => rm(cache, { recursive: true }));
}

/** Holds a project to ruff and strict mypy, and unless `format` is false to ruff's formatter. */
export async function assertClean({ dir }, { format = true } = {}) {
  assertRan(await run(pythonTool("ruff"), ["check", "--no-cache"], { cwd: dir }));
  if (format)
    assertRan(await run(pythonTool("ruff"), ["format", "--diff", "--no-cache"], { cwd: dir }));
  await assertTyped(dir);
}

/** An implementation for the suites of test/suites/. */
export function pythonVariant(name, flags, overrides = {}) {
  return variant(name, flags, {
    create: (more = []) => generatePython([...flags, ...more]),
    ...overrides,
  });
}
