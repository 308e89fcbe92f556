import assert from "node:assert/strict";

/** A variable that names a program or folder of the wider matrix. */
export function provided(name) {
  assert.ok(process.env[name], `${name} is not set; .ci/run provides it`);
  return process.env[name];
}
