import assert from "node:assert/strict";
import { test } from "node:test";
import { parseDotenv } from "./dotenv.ts";

test("the first bad line is named, and the lines after it are still read", () => {
  const { variables, badLine } = parseDotenv('A=1\nB secret\nC="open\nD=4');
  assert.deepEqual([Object.fromEntries(variables), badLine], [{ A: "1", D: "4" }, 2]);
});

test("only a line feed or a carriage return ends a line", () => {
  const { variables, badLine } = parseDotenv("# a\u2028B=no\rA=a\u2028b\r\n");
  assert.deepEqual([Object.fromEntries(variables), badLine], [{ A: "a\u2028b" }, undefined]);
});
