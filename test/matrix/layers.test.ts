// A template imports from other layers, so it can be linted and type-checked only in a project.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { loadAnswers } from "../../src/project/load.ts";
import { sourcesOf, traitsOf } from "../../src/sources/index.ts";
import { assertTidy } from "../suites/implementations.ts";
import { repository } from "../support/cli.ts";
import { grown } from "../support/grow.ts";
import { generate } from "../support/project.ts";
import { generatePython } from "../support/python.ts";

const fixture = (name) => path.join(repository, "test", "fixtures", name);
const library = path.join(repository, "examples", "library-api.yaml");

const projects = {
  "a blank start": ["--domain", "blank"],
  "records on SQLite": ["--spec", fixture("rules.yaml"), "--runtime", "sdk"],
  "records on PostgreSQL": [
    ...["--spec", fixture("rules.yaml"), "--store", "postgres"],
    ...["--transport", "http", "--auth", "oauth"],
  ],
  files: ["--domain", "files", "--transport", "http", "--auth", "token"],
  "a SQLite database": ["--domain", "database"],
  "a PostgreSQL database": ["--domain", "database", "--store", "postgres"],
  "an API, a tool for each operation": ["--openapi", library, "--transport", "http"],
  "an API, searched": ["--openapi", library, "--tools", "search"],
};

/** These are rendered on demand, and checked by the tests of what asks for them. */
const CHECKED_ELSEWHERE = /^(add|documents|partials|publish)$|node20|several|named/;

const generators = {
  typescript: (flags) => generate(["--node", "22", ...flags]),
  python: generatePython,
};

for (const [language, create] of Object.entries(generators)) {
  describe(`${language} passes its linter, formatter and type checker`, () => {
    const traitSets = [];

    for (const [name, flags] of Object.entries(projects)) {
      test(name, async () => {
        const project = await create(["--access", "full", ...flags]);
        const traits = traitsOf(sourcesOf(loadAnswers(project.dir).settings));
        if (traits.has("blank")) {
          await grown(project.dir, "add", "view", "greet");
          traits.add("views");
        }
        traitSets.push(traits);
        await assertTidy(project);
      });
    }

    test("those projects hold every layer", () => {
      const isRendered = (layer) =>
        traitSets.some((traits) => layer.split("+").every((trait) => traits.has(trait)));
      const missed = readdirSync(path.join(repository, "templates", language)).filter(
        (layer) => !CHECKED_ELSEWHERE.test(layer) && !isRendered(layer),
      );
      assert.deepEqual(missed, []);
    });
  });
}
