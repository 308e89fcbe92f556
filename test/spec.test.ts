import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { parse } from "yaml";
import { resolveAnswers } from "../src/project/answers.ts";
import { projectFiles } from "../src/project/files.ts";
import { operationsOf } from "../src/settings/spec/entity-operations.ts";
import { wireName } from "../src/settings/spec/names.ts";
import { readSpec } from "../src/settings/spec/read.ts";
import { resolveSpec } from "../src/settings/spec/resolve.ts";
import { specWarnings } from "../src/sources/records/warnings.ts";
import { cli, scratchFolder } from "./support/cli.ts";
import { recipesSpec, specFile } from "./support/project.ts";

const yaml = readFileSync(recipesSpec, "utf8");
const recipes = parse(yaml);
const json = JSON.stringify(recipes, null, "\t");
const withField = (field) => `name: a\nentities:\n  thing:\n    fields:\n      ${field}\n`;

test("a spec reads the same however it was saved", async () => {
  const saved = [
    ["a.yaml", `\ufeff${yaml.replaceAll("\n", "\r\n")}`],
    ["a.YML", `# Kommentar: größer\n---\n${yaml.trimEnd()}`],
    ["a.yaml", yaml.replaceAll("\n", "\r")],
    ["a.txt", json],
    ["a.json", `\ufeff${json.replaceAll("\n", "\r\n")}`],
    ["a.json", `// mine\n${json.replace(/\n}$/, ",\n}")}`],
    ["mcp-server.json", JSON.stringify({ format: 1, spec: recipes })],
  ];
  for (const [name, text] of saved)
    assert.deepEqual(await readSpec(specFile(text, name)), recipes, name);
});

test("names become snake case", () => {
  const names = {
    "Due Date": "due_date",
    dueDate: "due_date",
    "due-date": "due_date",
    class: "class",
    HTTPStatus: "http_status",
    Größe: "grosse",
    "Owner’s ID": "owners_id",
    __proto__x: "proto_x",
    address2: "address2",
  };
  for (const [typed, wire] of Object.entries(names)) assert.equal(wireName(typed), wire);
});

test("a mistake is reported with its file, its place and the fix", async () => {
  const many = (count, value) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}x`, value]));
  const cases = [
    ["", /spec\.yaml: the file is empty/],
    ["- a", /:1:1: the top level must be keys with values/],
    ["name: a", /:1:1: entities is missing; add it/],
    ["name: a\nentities:\n\tthing: 1", /:3:1: .*Indent with spaces/],
    [`${yaml}---\n${yaml}`, /keep one document/],
    ["name:\u00a0a\nentities: {}", /:1:1: .*\n {2}name:<not a plain space>a/],
    ["name:\nentities: {}", /:1:1: name has no value/],
    ["name: *a", /quote text that starts with \*/],
    [
      withField("a: { type: str }"),
      /:5:12: entities\.thing\.fields\.a\.type must be one of: string, text/,
    ],
    [withField("a: string"), /:5:7: .*such as \{ type: string \}/],
    [
      withField("a: { type: text, requried: true }"),
      /:5:24: .*requried is not a known key; use .*required/,
    ],
    [withField("a: { type: text, required: yes }"), /required must be true or false/],
    [withField("a: { type: text }\n      a: { type: date }"), /:6:7: "a" appears twice/],
    [
      withField("dueDate: { type: date }\n      Due Date: { type: date }"),
      /:6:7: .*same name as "dueDate"/,
    ],
    [withField("标题: { type: text }"), /no ASCII form.*title: "标题"/],
    [withField("2fa: { type: text }"), /start it with a letter/],
    [withField("ID: { type: integer }"), /is set by the server/],
    [withField("limit: { type: integer, filter: true }"), /clashes/],
    [withField("a: { type: text, maximum: 3 }"), /does not apply to type text/],
    [withField("a: { type: integer, minimum: 3, maximum: 1 }"), /above the maximum/],
    [withField("a: { type: integer, maximum: 5, default: 9 }"), /default value must be at most 5/],
    [withField("a: { type: enum }"), /values is missing/],
    [withField("a: { type: enum, values: [1, 2] }"), /:5:33: .*put it in quotes/],
    [
      withField("a: { type: enum, values: [x], transitions: { x: [y] } }"),
      /names "y"; use one of the values: x/,
    ],
    [withField("a: { type: ref, to: other }"), /no entity; use one of: thing/],
    [withField("a: { type: ref, to: thing, required: true }"), /circle of required refs/],
    [withField("a: { type: number, scale: 2 }"), /scale does not apply to type number/],
    [withField("a: { type: decimal, scale: 9 }"), /scale is over the limit of 8/],
    [withField("a: { type: decimal, default: 0.125 }"), /13 digits before the point and 2 after/],
    [withField("a: { type: decimal, minimum: 1, default: '0.99' }"), /must be at least 1/],
    [withField("a: { type: email, default: ada }"), /default value must be .*email/],
    [withField("a: { type: url, default: 'ftp://a' }"), /default value must match/],
    [withField("a: { type: string, pattern: '(' }"), /:5:26: .*not a regular expression/],
    [withField("a: { type: string, pattern: '\\p{L}' }"), /which Python reads differently/],
    [withField("a: { type: list, unique: true }"), /which is a list/],
    [withField("a: { type: text, unique: true }"), /limit of 600 characters; lower maxLength/],
    [withField("a: { type: date }\n    unique: [[a, b]]"), /names "b", which is no field; use: a/],
    [withField("a: { type: date }\n    unique: [a]"), /:6:14: .*must be a list/],
    [withField("a: { type: date, unique: true }\n    unique: [[a]]"), /is already unique/],
    [withField("a: { type: refs }"), /to is missing/],
    [withField("a: { type: refs, to: thing, onDelete: cascade }"), /use clear or refuse/],
    [withField("a: { type: ref, to: thing, onDelete: clear, required: true }"), /would empty/],
    [withField("a: { type: string, fill: caller, required: true }"), /does not go with fill/],
    [withField("a: { type: date, renamedFrom: b }\n      b: { type: date }"), /still in use/],
    [withField("a: { type: date, renamedFrom: id }"), /still in use/],
    [withField("a: { type: date }\n    renamedFrom: Thing"), /still in use/],
    [withField("a: { type: date }\n    tools: [get, search]"), /needs a field with search: true/],
    [withField("a: { type: date }\n    tools: [remove]"), /must be one of: list, get/],
    [
      `${withField("a: { type: text }")}prompts:\n  p: { text: x, arguments: { b: { ref: c } } }`,
      /:7:35: .*no entity/,
    ],
    [
      {
        name: "a",
        entities: {
          leaf: { fields: many(1, { type: "text" }) },
          leave: { fields: many(1, { type: "text" }) },
        },
      },
      /plural gives the same name/,
    ],
    [{ name: "a", entities: { thing: { fields: { a: { type: 1 } } } } }, /spec\.json:7:11: /],
    [
      { name: "a", entities: many(101, { fields: many(1, { type: "text" }) }) },
      /entities has more than the limit of 100/,
    ],
    [
      { name: "a", entities: { thing: { fields: many(1001, { type: "text" }) } } },
      /fields has more than the limit of 1000/,
    ],
    ["#".repeat(600_000), /over the limit of 512 KiB/],
    [
      `a: &a [x,x,x,x,x,x,x,x,x]\n${[..."bcdefghi"].map((name, index) => `${name}: &${name} [${`*${"abcdefgh"[index]},`.repeat(9)}]`).join("\n")}`,
      /Write the values out/,
    ],
  ];
  for (const [spec, message] of cases)
    await assert.rejects(readSpec(specFile(spec)), { exitCode: 2, message });

  const files = [
    [
      "a.json",
      '{\n  "name": "a"\n  "entities": {}\n}',
      /a\.json:3:3: this is not JSON: comma expected/,
    ],
    ["a.json", '{"name": "a", "name": "b"}', /:1:15: "name" appears twice/],
    ["a.json", "[".repeat(100_000), /nested too deeply/],
    ["a.yaml", "[".repeat(20_000), /a\.yaml/],
    ["a.yaml", Buffer.from(`\ufeff${yaml}`, "utf16le"), /Save it as UTF-8/],
    ["a.yaml", Buffer.from("name: café", "latin1"), /Save it as UTF-8/],
  ];
  for (const [name, text, message] of files)
    await assert.rejects(readSpec(specFile(text, name)), { exitCode: 2, message });
});

test("a field may be named like a key or an argument that version 0.1.0 did not have", async () => {
  const names =
    `tools unique pattern scale fill onDelete renamedFrom decimal email url refs items ids
    where sort fields group_by sum avg min max count total also_deleted cleared caller`.split(
      /\s+/,
    );
  const fields = Object.fromEntries(names.map((name) => [name, { type: "string", filter: true }]));
  const spec = { name: "a", entities: { tools: { fields }, unique: { fields } } };
  assert.deepEqual(await readSpec(specFile(spec)), spec);
});

test("descriptions say only what is true of the fields", async () => {
  const entities = {
    customer: {
      fields: { code: { type: "string", required: true, unique: true }, tags: { type: "list" } },
    },
    order: { fields: { buyer: { type: "ref", to: "customer", by: "code" } } },
  };
  const { domain } = resolveSpec(await readSpec(specFile({ name: "shop", entities })));
  const [customer, order] = domain.entities.map((entity) =>
    JSON.stringify(operationsOf(entity, domain.entities).map(({ description }) => description)),
  );
  assert.match(customer, /a second with the same code is refused.*A list is replaced whole/);
  assert.match(order, /a repeat makes a second one/);
  assert.doesNotMatch(order, /A list/);
  assert.match(domain.entities[1].fields[0].schema.description, /a query reaches as buyer\.code$/);
});

test("a changed spec warns of what stored records may break, and not of a rename", () => {
  const domainOf = (entities) => resolveSpec({ name: "a", entities }).domain;
  const fields = { code: { type: "string", unique: true }, mail: { type: "string" } };
  const old = domainOf({
    thing: { fields: { ...fields, cost: { type: "number" }, part: { type: "ref", to: "thing" } } },
  });
  const warningsFor = (changes) => {
    const kept = { cost: { type: "number" }, part: { type: "ref", to: "item" }, mail: fields.mail };
    const renamed = { sku: { ...fields.code, renamedFrom: "code" }, ...kept, ...changes };
    const { entities } = domainOf({ item: { renamedFrom: "thing", fields: renamed } });
    return specWarnings(old, entities).join("\n");
  };
  assert.equal(warningsFor({}), "");
  const cases = [
    [{ sku: { type: "string" } }, /^The server no longer has item\.code.*renamedFrom: code\.$/],
    [{ cost: { type: "decimal" } }, /^item\.cost becomes decimal\(2\)\. .*$/],
    [{ part: { type: "refs", to: "item" } }, /^item\.part changes its type\. .*$/],
    [{ mail: { type: "email", unique: true } }, /mail has a new rule.*\n.*mail must now be unique/],
  ];
  for (const [changes, expected] of cases) assert.match(warningsFor(changes), expected);
});

test("a bad or missing spec exits 2 and writes nothing", async () => {
  for (const spec of [specFile(withField("a: { type: str }")), "missing.yaml", "."]) {
    const cwd = scratchFolder();
    const { status, stderr } = await cli(["app", "--spec", spec], { cwd });
    assert.deepEqual([status, readdirSync(cwd)], [2, []]);
    assert.ok(stderr.startsWith(`${spec}:`), stderr);
  }
});

test("a spec may be named after any file of a project", async () => {
  for (const flags of [{}, { store: "postgres", transport: "http" }]) {
    for (const language of ["typescript", "python"]) {
      const answers = await resolveAnswers({ ...flags, language }, "app");
      const files = [...projectFiles(answers).files.keys()];
      const beside = files.flatMap(
        (file) => /^(?:src\/(?:app_mcp\/)?|tests?\/(?:test_)?)([a-z_-]+)/.exec(file)?.[1] ?? [],
      );
      for (const name of new Set(beside)) {
        answers.settings.spec.name = name;
        assert.equal(projectFiles(answers).files.size, files.length, name);
      }
    }
  }
});

test("a plan with more than 40 tools gets a warning", async () => {
  const entities = Object.fromEntries(
    [..."abcdefghijk"].map((name) => [`${name}_item`, { fields: { a: { type: "text" } } }]),
  );
  const { status, stderr } = await cli([
    "app",
    "--dry-run",
    "--spec",
    specFile({ name: "a", entities }),
  ]);
  assert.equal(status, 0);
  assert.match(stderr, /68 tools is more than the 40/);
});
