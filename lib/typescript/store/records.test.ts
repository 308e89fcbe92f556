import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonLength, MAX_RESULT_LENGTH, shorten } from "./records.ts";
import type { Entity } from "./types.ts";

const entity = { name: "note", scheme: "notes", fields: {} } as Entity;

test("a record is cut if and only if its JSON is too long, whatever needs an escape", () => {
  for (const character of ["a", '"', "\u0001"]) {
    const fitting = Math.floor(MAX_RESULT_LENGTH / (jsonLength(character) - 2));
    for (let count = fitting - 30; count <= fitting + 30; count++) {
      const record = { id: 1, body: character.repeat(count), tags: [""] };
      const shown = shorten({ entity }, record);
      assert.ok(jsonLength(shown) <= MAX_RESULT_LENGTH);
      assert.equal(shown === record, jsonLength(record) <= MAX_RESULT_LENGTH);
    }
  }
});
