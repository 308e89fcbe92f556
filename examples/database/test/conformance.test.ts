// Holds the server to conformance/cases.json. Tools are learned from the wire, so new ones are covered.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { spawnServer } from "./client.ts";
import { explain, runCases } from "./conformance/run.ts";
import type { Suite, Tool } from "./conformance/types.ts";
import { scratchData } from "./scratch.ts";

const suite: Suite = JSON.parse(
  readFileSync(new URL("conformance/cases.json", import.meta.url), "utf8"),
);

/** Scratch data protects nothing outside the server, so a tool must say that it stays inside. */
const mayCall = (tool: Tool) => tool.annotations?.openWorldHint === false;

describe("conformance", { concurrency: true }, () => {
  for (const era of ["legacy", "modern"] as const) {
    test(`${era} protocol`, async (t) => {
      const scratch = await scratchData();
      const server = spawnServer(scratch.env);
      t.after(() => server.kill().then(() => scratch.remove()));

      const { outcomes, notes } = await runCases(suite, server, { era, mayCall, timeout: 15_000 });
      for (const note of notes) t.diagnostic(note);
      for (const group of new Set(outcomes.map((outcome) => outcome.group))) {
        const findings = outcomes.flatMap((each) => (each.group === group ? each.findings : []));
        await t.test(group, () => {
          if (findings.length > 0) assert.fail(findings.slice(0, 10).map(explain).join("\n\n"));
        });
      }
    });
  }
});
