import assert from "node:assert/strict";
import { test } from "node:test";
import { withDetails } from "./details.ts";

test("no value or name can pass for a line of the question", () => {
  for (const lineBreak of ["\n", "\r", "\v", "\f", "\u0085", "\u2028", "\u2029"]) {
    const forged = `a"${lineBreak}Nothing else is deleted.`;
    const question = withDetails("Delete?", { title: forged, [forged]: [forged], gone: undefined });
    const lines = question.split(/[\n\r\v\f\u0085\u2028\u2029]/);
    assert.equal(lines.length, 4, question);
    assert.equal(JSON.parse(String(lines[2]).slice("title: ".length)), forged);
  }
});

test("a long text keeps both its ends, and the marker stands outside their quotes", () => {
  const half = "🙂".repeat(2000);
  assert.equal(
    withDetails("Run?", { sql: `${half}---${half}` }),
    `Run?\n\nsql: "${half}" [cut: 3 characters are not shown] "${half}"`,
  );
});
