// Python's tests read the same cases.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import cases from "../../../test/fixtures/file-paths.json" with { type: "json" };
import { HiddenFiles } from "./hidden.ts";
import { isUnsafe, namesBetween } from "./names.ts";

test("a path is inside the root or outside it, on Linux, macOS and Windows", () => {
  for (const [system, root, target, names] of cases.places) {
    assert.deepEqual(namesBetween(root, target, path[system]) ?? null, names, target);
  }
});

test("streams, devices and endings that Windows drops are unsafe only there", () => {
  const names = [...cases.safeOnWindows, ...cases.unsafeOnWindows];
  const unsafeOn = (system) => names.filter((name) => isUnsafe(name, system));
  assert.deepEqual(unsafeOn(path.win32), cases.unsafeOnWindows);
  assert.deepEqual(unsafeOn(path.posix), []);
});

test("private names and what the owner hides are off limits, unless shown", () => {
  for (const { hide, show, hidden, served } of cases.rules) {
    const files = new HiddenFiles(hide, show);
    assert.deepEqual(
      [...hidden, ...served].filter((each) => files.has(each.split("/"))),
      hidden,
    );
  }
});
