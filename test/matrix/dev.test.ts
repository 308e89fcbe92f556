// Each runtime under `dev`, with the eras taking turns.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { ownersDay } from "../suites/dev.ts";
import { devLaunch } from "../support/dev.ts";
import { generate } from "../support/project.ts";

const { NODE_24, PYTHON_TOOLS } = process.env;
assert.ok(NODE_24 && PYTHON_TOOLS, "NODE_24 and PYTHON_TOOLS must be set");

describe("an owner's day", { concurrency: 2 }, () => {
  for (const [era, language, flags, node] of [
    ["modern", "python", ["--runtime", "sdk"], NODE_24],
    ["legacy", "typescript", ["--node", "20"], process.execPath],
    ["modern", "typescript", ["--node", "22"], NODE_24],
    ["legacy", "typescript", ["--node", "22", "--runtime", "sdk"], NODE_24],
  ]) {
    test(`${language} ${flags.join(" ")}, in the ${era} era`, async (t) => {
      const { dir } = await generate(["--language", language, ...flags]);
      if (language === "python") symlinkSync(PYTHON_TOOLS, path.join(dir, ".venv"));
      await ownersDay(t, era, { dir, language }, devLaunch(dir, node));
    });
  }
});
