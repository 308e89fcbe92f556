import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { repository, run } from "../support/cli.ts";
import { needsMatrix } from "../support/library.js";
import { assertRan } from "../support/project.ts";

/** Runs the unit tests of lib/python/ that need the wider matrix, or else the others. */
export function pythonLibrarySuite(python, isMatrix, env = {}) {
  const cwd = path.join(repository, "lib");
  const modules = readdirSync(cwd, { recursive: true })
    .filter((file) => /^test_.*\.py$/.test(path.basename(file)) && needsMatrix(file) === isMatrix)
    .map((file) => file.replace(/\.py$/, "").replaceAll(path.sep, "."));

  test(`the Python library passes ${modules.length} files of unit tests`, async () => {
    assertRan(await run(python, ["-m", "unittest", ...modules], { cwd, env }));
  });
}
