import assert from "node:assert/strict";
import { test } from "node:test";
import { type Indexed, rank, type SearchIndex } from "./ranking.ts";

function operation(name: string, more: Partial<Indexed> = {}): Indexed {
  return { name, method: "GET", path: "/", summary: name, effect: "read", ...more };
}

const index: SearchIndex = {
  operations: [
    operation("list"),
    operation("find"),
    operation("water", { lists: [0], searches: [1] }),
    operation("other"),
    operation("uproot", { needs: "full" }),
  ],
  stems: { water: "2:100 3:50", plant: "0:100 2:100 4:100", uproot: "4:200" },
};

function ranked(query: string, hidden = ""): string[] {
  const { served, barred } = rank(query, index, ({ name }) => name !== hidden);
  return [served, barred].map((operations) => operations.map(({ name }) => name).join(" "));
}

test("a match brings its list, and its search only if there is a name to find", () => {
  assert.deepEqual(ranked("watering 7"), ["water other list", ""]);
  assert.deepEqual(ranked("water Audrey"), ["water find other list", ""]);
});

test("what the access level leaves out is reported only if it is a good match", () => {
  assert.deepEqual(ranked("uproot plants"), ["list water", "uproot"]);
  assert.deepEqual(ranked("water plants"), ["water list other", ""]);
});

test("what is not visible is not ranked, brought in, or the cause of another's rank", () => {
  assert.deepEqual(ranked("water", "water"), ["other", ""]);
  assert.deepEqual(ranked("water", "list"), ["water other", ""]);
  assert.deepEqual(ranked("uproot", "uproot"), ["", ""]);
});
