// The driver's small validator and its made-up values, against a complete validator.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { invalidValues, sample, violation } from "../src/check/schema.ts";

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
    assert.equal(violation(each, sample(each)), undefined);
    for (const [why, value] of invalidValues(each)) {
      assert.ok(!fits(value), why);
      assert.ok(violation(each, value), why);
    }
  });
  fc.assert(property, runs);
});

test("the validator agrees with Ajv", () => {
  const key = fc.constantFrom("a", "b", "constructor");
  const value = fc.oneof(fc.jsonValue(), fc.dictionary(key, fc.jsonValue({ maxDepth: 1 })));
  const property = fc.property(schema, fc.array(value, { minLength: 10 }), (each, values) => {
    const fits = ajv.compile(each);
    for (const one of values) assert.equal(violation(each, one) === undefined, fits(one));
  });
  fc.assert(property, runs);
});

test("a field named like a member of Object is still unknown", () => {
  const closed = { type: "object", properties: {}, additionalProperties: false };
  assert.equal(violation(closed, { constructor: 1 }), "result.constructor is not in the schema");
});
