// The values that check makes up, against a complete validator.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { invalidValues, sample } from "../src/inspect/check/samples.ts";

const ajv = new Ajv2020({ strict: false });
const runs = { seed: 2026, numRuns: 200 };

const bounded = (type, least, most, floor) =>
  fc
    .tuple(fc.integer({ min: floor, max: 9 }), fc.integer({ min: 2, max: 9 }), fc.nat(3))
    .map(([low, span, which]) => ({
      type,
      ...(which & 1 && { [least]: low }),
      ...(which & 2 && { [most]: low + span }),
    }));

const { schema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 2 },
    bounded("integer", "minimum", "maximum", -9),
    bounded("number", "minimum", "maximum", -9),
    bounded("string", "minLength", "maxLength", 0),
    fc.constantFrom({ type: "boolean" }, { enum: ["a", 2] }, { type: ["string", "null"] }),
    fc
      .tuple(bounded("array", "minItems", "maxItems", 0), tie("schema"))
      .map(([array, items]) => ({ ...array, items })),
    fc.record({ anyOf: fc.tuple(tie("schema"), tie("schema")) }),
    fc.record({
      type: fc.constant("object"),
      properties: fc.record({ a: tie("schema"), b: tie("schema") }),
      required: fc.subarray(["a", "b"]),
      additionalProperties: fc.boolean(),
    }),
  ),
}));

test("a sample fits its schema, and each invalid value breaks it", () => {
  const property = fc.property(schema, (each) => {
    const fits = ajv.compile(each);
    assert.ok(fits(sample(each)));
    for (const { why, value } of invalidValues(each)) {
      assert.ok(!fits(value), why);
    }
  });
  fc.assert(property, runs);
});

test("a sample follows references, and ends where a schema refers to itself", () => {
  const point = { type: "object", properties: { x: { type: "integer" } }, required: ["x"] };
  assert.deepEqual(sample({ type: "array", items: { $ref: "#/$defs/point" }, $defs: { point } }), [
    { x: 1 },
  ]);
  const endless = { type: "array", items: { $ref: "#" } };
  assert.ok(Array.isArray(sample(endless)));
  assert.ok(invalidValues(endless).length > 0);
});
