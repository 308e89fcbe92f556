// Reference tables in the docs, held against the code.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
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

test("every flag that the manual names is one of the generator's", async () => {
  const flagsOf = ({ options, commands }) => [
    ...options.map(({ long }) => long),
    ...commands.flatMap(flagsOf),
  ];
  const declared = [];
  for (const file of readdirSync(path.join(repository, "src", "cli", "commands"))) {
    declared.push(...flagsOf((await import(`../src/cli/commands/${file}`)).command));
  }
  const ofOthers = ["--", "--help", "--http", "--bind", "--port"];
  const named = ["README.md", "CHANGELOG.md", ...pages]
    .filter((page) => page !== "docs/performance.md")
    .flatMap((page) => codeIn(proseOf(page)).flatMap((code) => code.match(/--[a-z-]*/g) ?? []));
  assert.ok(named.includes("--access"));
  assert.deepEqual(
    named.filter((flag) => ![...declared, ...ofOthers].includes(flag)),
    [],
  );
});

test("the spec's field types and limits are the code's", () => {
  assert.deepEqual(
    table("docs/spec.md", "`type`").flatMap(([type]) => codeIn(type)),
    fieldTypes,
  );
  const documented = Object.fromEntries(table("docs/spec.md", "In a spec"));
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

test("the page for contributors names every folder of src/ and every package of lib/", () => {
  const foldersIn = (parent) =>
    readdirSync(path.join(repository, parent)).filter((name) => !/[._]/.test(name));
  const documented = (heading) =>
    table("docs/contributing.md", heading).flatMap(([cell]) => codeIn(cell));
  assert.deepEqual(
    documented("Folder").sort(),
    foldersIn("src").map((name) => `src/${name}/`),
  );
  assert.deepEqual(documented("Package").sort(), foldersIn("lib/typescript"));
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
  const broken = ["README.md", "CHANGELOG.md", ...pages].flatMap((page) =>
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

test("every file of this repository that the page for contributors names exists", () => {
  const named = codeIn(proseOf("docs/contributing.md")).flatMap((code) => code.split(" "));
  const files = named.filter((word) => /^(test|src|lib|scripts|bench)\/[\w./-]+$/.test(word));
  assert.ok(files.includes("test/docs.test.ts"));
  assert.deepEqual(
    files.filter((file) => !existsSync(path.join(repository, file))),
    [],
  );
});
