// Reference tables in the docs, held against the code.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { command } from "../src/cli/commands/create.ts";
import { fieldTypes, limits } from "../src/settings/spec/vocabulary.ts";
import { repository } from "./support/cli.ts";

const read = (file) => readFileSync(path.join(repository, file), "utf8");
const pages = readdirSync(path.join(repository, "docs"), { recursive: true })
  .filter((file) => file.endsWith(".md"))
  .map((file) => path.posix.join("docs", ...file.split(path.sep)));
const proseOf = (page) => read(page).replace(/^```.*?^```/gms, "");
const codeIn = (text) => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code);

/** The cells of the table whose first heading is `heading`. */
function table(file, heading) {
  const text = read(file);
  const [, , ...rows] = text
    .slice(text.indexOf(`| ${heading} |`))
    .split("\n\n")[0]
    .trim()
    .split("\n");
  return rows.map((row) =>
    row
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}

test("the table of flags has every flag of create, with its choices", () => {
  const documented = table("docs/commands.md", "Flag").flatMap(([flags, values]) =>
    codeIn(flags).map((flag) => [flag, codeIn(values)]),
  );
  const real = command.options.map(({ long, argChoices }) => [long, argChoices ?? []]);
  assert.deepEqual(Object.fromEntries(documented), Object.fromEntries(real));
});

test("the spec's field types and limits are the code's", () => {
  assert.deepEqual(
    table("docs/spec.md", "`type`").flatMap(([type]) => codeIn(type)),
    fieldTypes,
  );
  const documented = Object.fromEntries(table("docs/limits.md", "In a spec"));
  assert.deepEqual(
    ["File size", "Entities", "Fields of an entity", "Prompts", "Values of an enum"].map(
      (row) => documented[row],
    ),
    [
      `${limits.bytes / 1024} KiB`,
      ...[limits.entities, limits.fields, limits.prompts, limits.values].map(String),
    ],
  );
});

test("the architecture names every folder of src/", () => {
  const folders = readdirSync(path.join(repository, "src")).filter((name) => !name.includes("."));
  const documented = table("docs/architecture.md", "Folder").flatMap(([cell]) => codeIn(cell));
  assert.deepEqual(documented.sort(), folders.map((name) => `src/${name}/`).sort());
});

test("the README's table links every page", () => {
  const rows = table("README.md", "Page").flat().join("\n");
  assert.deepEqual(
    pages.filter((page) => !rows.includes(`](${page})`)),
    [],
  );
});

/** What GitHub makes of a page's headings. A comment in a block of code is none. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link leads to a file, and to a heading if it names one", () => {
  const broken = ["README.md", ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, target, anchor]) => {
        const file = target ? path.join(path.dirname(page), target) : page;
        if (!existsSync(path.join(repository, file))) return true;
        return anchor && !anchorsOf(file).includes(anchor);
      })
      .map(([link]) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("every file of this repository that a page for contributors names exists", () => {
  const named = ["docs/architecture.md", "docs/contributing-tests.md"].flatMap((page) =>
    codeIn(proseOf(page)).flatMap((code) => code.split(" ")),
  );
  const files = named.filter((word) => /^(test|src|scripts|bench)\/[\w./-]+$/.test(word));
  assert.ok(files.includes("test/docs.test.ts"));
  assert.deepEqual(
    files.filter((file) => !existsSync(path.join(repository, file))),
    [],
  );
});
