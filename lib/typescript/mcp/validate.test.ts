import assert from "node:assert/strict";
import { test } from "node:test";
import { checkAsJson } from "./validate.ts";

test("a result is checked and sent as JSON would have it", () => {
  class Money {
    cents = 150;
    toJSON = () => "1.50";
  }
  const values = [new Date(0), undefined, Number.NaN, new Money(), new Map(), () => 1, null, "a"];
  for (const value of values) {
    for (const data of [{ value }, { list: [value] }, { inner: { value }, holes: Array(2) }]) {
      assert.deepEqual(checkAsJson({}, data).value, JSON.parse(JSON.stringify(data)));
    }
  }
  const { problems } = checkAsJson({ required: ["value"] }, { value: undefined });
  assert.deepEqual(problems, ["value is required"]);
});

test("a result stays as it was checked, whatever becomes of the tool's own object", () => {
  const state = { items: ["a"] };
  const { value, json } = checkAsJson({}, state);
  state.items.push("b");
  assert.deepEqual(value, JSON.parse(json));
});
