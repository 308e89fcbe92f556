// Seeded random specs, full of awkward names and text, must compile and give back what was stored.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { wireName } from "../../src/settings/spec/names.ts";
import { specFile } from "../support/project.ts";
import { connect } from "../support/wire.ts";

const fragments = [
  '"',
  "'",
  "`",
  `\${x}`,
  "{{a}}",
  "{",
  "}",
  "*/",
  "/*",
  "\\",
  "\\n",
  "\n",
  "\r\n",
  "\t",
  "\u2028",
  "\u202e",
  "\u00a0",
  '"""',
  "--",
  "';",
  "%s",
  "$&",
  "|",
  "#",
  "<b>",
  "日本",
  "🙂",
  "é",
  "word ",
  ";; ",
  "__proto__",
];
const awkward =
  "class|order|from|type|default|constructor|then|toString|Due Date|self|None|select|length|name|tools|import|args|text|record|query|new|value|items|list|str|unique|where|fields|decimal|context".split(
    "|",
  );

const text = fc
  .array(fc.constantFrom(...fragments), { maxLength: 8 })
  .map((parts) => `a${parts.join("")}z`);
const names = (most) =>
  fc.uniqueArray(fc.constantFrom(...awkward), { minLength: 1, maxLength: most });
const flags = { required: fc.boolean(), filter: fc.boolean(), description: text, title: text };
const typed = (type, rules, value) =>
  fc.tuple(
    fc.record({ type: fc.constant(type), ...flags, ...rules }, { requiredKeys: ["type"] }),
    value,
  );
const states = fc.uniqueArray(fc.oneof(text, fc.constantFrom("__proto__", "then")), {
  minLength: 1,
  maxLength: 3,
});

/** A field's spec, with a value for it. */
const field = fc.oneof(
  typed("string", { search: fc.boolean(), default: text }, text),
  typed(
    "text",
    { search: fc.boolean() },
    fc.string({ unit: "grapheme" }).map((value) => `a${value}`),
  ),
  typed(
    "integer",
    { minimum: fc.constant(Number.MIN_SAFE_INTEGER), default: fc.integer() },
    fc.maxSafeInteger(),
  ),
  typed(
    "number",
    { default: fc.constantFrom(Math.PI, 1e21, 1e-7) },
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
  ),
  fc.integer({ min: 0, max: 8 }).chain((scale) => {
    const units = fc.integer({ min: 1 - 10 ** 15, max: 10 ** 15 - 1 });
    const amount = units.map((each) => (each / 10 ** scale).toFixed(scale));
    const rules = { default: amount, unique: fc.boolean() };
    return typed("decimal", rules, amount).map(([spec, value]) => [{ ...spec, scale }, value]);
  }),
  typed("email", { unique: fc.boolean(), search: fc.boolean() }, fc.constant("O'Neil+a@b.example")),
  typed("url", { search: fc.boolean() }, fc.webUrl({ withQueryParameters: true })),
  typed(
    "string",
    { pattern: fc.constantFrom("^a[\\s\\S]*z$", `^a|["'\`]\\$\\{\\\\/`), unique: fc.boolean() },
    text,
  ),
  typed("boolean", { default: fc.boolean() }, fc.boolean()),
  typed(
    "date",
    { unique: fc.boolean(), renamedFrom: fc.constant("old") },
    fc.constant("2028-02-29"),
  ),
  typed("datetime", {}, fc.constant("2030-01-31T09:30:00+09:00")),
  typed(
    "list",
    { search: fc.boolean(), default: fc.array(text, { maxLength: 2 }) },
    fc.array(text, { maxLength: 3 }),
  ),
  states.map((values) => [{ type: "enum", values }, values.at(-1)]),
);

const entity = fc.record({
  fields: names(8).chain((keys) =>
    fc.record(Object.fromEntries(keys.map((key) => [key, field])), { noNullPrototype: true }),
  ),
  states: fc.option(states),
  hasParent: fc.boolean(),
  onDelete: fc.constantFrom("refuse", "cascade"),
  hasFriends: fc.boolean(),
  hasAuthor: fc.boolean(),
  wasRenamed: fc.boolean(),
  tools: fc.option(fc.subarray(["list", "get", "query", "create_many", "update", "delete"])),
  title: text,
  description: text,
});

const domain = fc.record({
  name: fc.oneof(fc.constantFrom(...awkward, "main", "store", "json"), text),
  description: text,
  entities: names(4).chain((keys) =>
    fc.tuple(...keys.map((key) => fc.tuple(fc.constant(key), entity))),
  ),
  prompt: fc.record({
    name: fc.constantFrom(...awkward),
    argument: fc.constantFrom(...awkward),
    required: fc.boolean(),
    before: text,
    after: text,
  }),
  access: fc.constantFrom("write", "full"),
});

function specOf({ name, description, entities, prompt }) {
  const [[first]] = entities;
  const described = entities.map(([key, sample]) => {
    const { fields, states, hasParent, onDelete, title, description } = sample;
    const all = {};
    for (const [name, [spec]] of Object.entries(fields))
      all[name] = { ...spec, renamedFrom: spec.renamedFrom && `${spec.renamedFrom} ${name}` };
    if (states)
      all.stage = { type: "enum", values: states, transitions: { [states[0]]: states.slice(1) } };
    if (hasParent) all.parent = { type: "ref", to: first, required: key !== first, onDelete };
    if (sample.hasFriends) all.friends = { type: "refs", to: key, onDelete: "clear" };
    if (sample.hasAuthor) all.author = { type: "string", fill: "caller" };
    const rules = {
      tools: sample.tools ? ["create", ...sample.tools] : undefined,
      unique: hasParent && sample.hasAuthor ? [["parent", "author"]] : undefined,
      renamedFrom: sample.wasRenamed ? `old ${key}` : undefined,
    };
    return [key, { title, description, ...rules, fields: all }];
  });
  const args = {
    [prompt.argument]: { description: prompt.after, required: prompt.required },
    about: { ref: first, required: prompt.required },
  };
  const prompts = {
    [prompt.name]: {
      description,
      arguments: args,
      text: `${prompt.before}{${prompt.argument}}${prompt.after}`,
    },
  };
  return { name, description, entities: Object.fromEntries(described), prompts };
}

/** `inspect(project)` runs the language's own checks. */
export function randomSpecsSuite(variant, { seed, count, inspect }) {
  for (const [index, sample] of fc.sample(domain, { seed, numRuns: count }).entries()) {
    test(`random spec ${index} of seed ${seed}: ${variant.name}`, async (t) => {
      const project = await variant.create([
        "--spec",
        specFile(specOf(sample)),
        "--access",
        sample.access,
      ]);
      await inspect(project);
      const wire = await connect(t, project.launch, { env: await variant.data(t) });
      assert.equal(wire.opening.instructions, sample.description);

      const { tools } = await wire.result("tools/list");
      for (const [position, [, { fields, hasParent }]] of sample.entities.entries()) {
        const { name: plural, uriTemplate } = project.plan.resources[position];
        const values = Object.fromEntries(
          Object.entries(fields).map(([name, [, value]]) => [wireName(name), value]),
        );
        const created = await wire.call(`${plural}_create`, {
          ...values,
          parent: hasParent ? (position > 0 ? 1 : null) : undefined,
        });
        const { contents } = await wire.result("resources/read", {
          uri: uriTemplate.replace("{id}", created.id),
        });
        assert.deepEqual(JSON.parse(contents[0].text), { ...created, ...values });

        const { properties } = tools.find(({ name }) => name === `${plural}_create`).inputSchema;
        for (const [name, [spec]] of Object.entries(fields)) {
          const { description, title, default: initial } = properties[wireName(name)];
          assert.deepEqual(
            [description, title, initial],
            [spec.description, spec.title, spec.default],
          );
        }
      }
      const { name, argument, before, after } = sample.prompt;
      const { messages } = await wire.result("prompts/get", {
        name: wireName(name),
        arguments: { [wireName(argument)]: "$&", about: "1" },
      });
      assert.equal(messages.at(-1).content.text, `${before}$&${after}`);
    });
  }
}
