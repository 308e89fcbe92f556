import assert from "node:assert/strict";
import { test } from "node:test";
import { cutPart, type Position } from "./cut.ts";

const ROOM = 400;
const sizeOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

function partsOf(whole: unknown): unknown[] {
  const parts: unknown[] = [];
  for (let from: Position | undefined = []; from; ) {
    const { value, rest } = cutPart(whole, from, ROOM);
    parts.push(value);
    from = rest;
  }
  return parts;
}

/** Every character and other plain value, with the keys that lead to it, in each key's own order. */
function atomsOf(value: unknown, path = ""): [string, unknown][] {
  if (typeof value === "string" || Array.isArray(value)) {
    const isText = typeof value === "string";
    return [...value].flatMap((item) => (isText ? [[path, item]] : atomsOf(item, path)));
  }
  if (typeof value !== "object" || value === null) {
    return [[path, value]];
  }
  return Object.entries(value).flatMap(([key, item]) => atomsOf(item, `${path}.${key}`));
}

test("the parts of any value fit, and hold each piece of it once and in order", () => {
  let seed = 1;
  const below = (limit: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const several = <T>(limit: number, make: (index: number) => T) =>
    Array.from({ length: below(limit) }, (_, index) => make(index));
  const anyValue = (depth: number): unknown =>
    [
      () => below(1000),
      () => several(below(4) ? 20 : 600, () => [...'aé中😀"\n\x01'][below(7)]).join(""),
      () => several(7, () => anyValue(depth - 1)),
      () => Object.fromEntries(several(6, (index) => [`k${index}`, anyValue(depth - 1)])),
    ][below(depth > 0 ? 4 : 2)]?.();
  const byPath = (value: unknown) => atomsOf(value).sort(([a], [b]) => a.localeCompare(b));

  let divided = 0;
  for (let round = 0; round < 200; round++) {
    const whole = anyValue(3);
    const parts = partsOf(whole);
    assert.ok(parts.every((part) => sizeOf(part) <= ROOM));
    assert.deepEqual(byPath(parts), byPath(whole));
    divided += Number(parts.length > 1);
  }
  assert.ok(divided > 50);
});

test("an item is divided only if it is too large by itself, and a list is never empty", () => {
  const [small, large] = [{ text: "a".repeat(300) }, { text: "b".repeat(500) }];
  const [first, second, third] = partsOf([small, small, large]) as (typeof small)[][];
  assert.deepEqual([first, second], [[small], [small]]);
  assert.match(third?.[0]?.text ?? "", /^b{300,400}$/);
});
