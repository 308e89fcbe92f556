// A generated project under its own conformance test and under check, as its owner changes it.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { problems } from "../support/check.ts";
import { bin, run, scratchFolder } from "../support/cli.ts";

const node = process.env.NODE_22;
assert.ok(node, "NODE_22 must be the path of a Node 22 executable");

async function create(...flags) {
  const dir = path.join(scratchFolder(), "demo");
  // npm finds its registry through the real home.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const { status, stderr } = await run(node, [bin, dir, "--yes", ...flags], { env });
  assert.equal(status, 0, stderr);
  return dir;
}

const conformance = (dir) =>
  run(node, ["--test", "--test-reporter=spec", "test/conformance.test.ts"], { cwd: dir });

function replace(dir, file, pattern, replacement) {
  const text = readFileSync(path.join(dir, file), "utf8");
  assert.match(text, pattern);
  writeFileSync(path.join(dir, file), text.replace(pattern, replacement));
}

/** Adds one tool, whose function is given as source, and resources that are not watched. */
function addCustom(dir, { run = "() => ({ n: 1 })", openWorldHint = false } = {}) {
  const source = `
    import { listNotes, createNote } from "../notes.ts";
    const entry = (uri, read) => ({ uri, title: uri, description: uri, read });
    export const resources = {
      clock: entry("demo://clock", () => ({ text: String(Math.floor(Date.now() / 1000)) })),
      latest: entry("demo://latest", async () => ({ text: JSON.stringify(await listNotes({ limit: 1 })) })),
    };
    export const prompts = {};
    export const tools = {
      mine: {
        title: "Mine",
        description: "Mine",
        annotations: { readOnlyHint: true, openWorldHint: ${openWorldHint} },
        inputSchema: { type: "object", properties: {} },
        outputSchema: { type: "object", properties: { n: { type: "integer" } }, required: ["n"] },
        run: ${run},
      },
    };`;
  writeFileSync(path.join(dir, "src", "custom", "index.ts"), source);
}

describe("a generated project", { concurrency: 2 }, () => {
  let notes = "";
  before(async () => {
    notes = await create();
  });
  const copy = () => {
    const dir = path.join(scratchFolder(), "demo");
    cpSync(notes, dir, { recursive: true });
    return dir;
  };

  test("passes check --strict, which writes no record", async () => {
    const dir = copy();
    const checked = await run(node, [bin, "check", "--json", "--strict"], { cwd: dir });
    const report = JSON.parse(checked.stdout);
    assert.deepEqual([problems(report), checked.status], [[], 0]);
    assert.deepEqual(report.eras, { legacy: "2025-11-25", modern: "2026-07-28" });
    const params = { name: "notes_list" };
    const input = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    const listed = await run(node, [path.join(dir, "bin", "server.js")], { input });
    assert.deepEqual(JSON.parse(listed.stdout).result.structuredContent.items, []);
  });

  test("passes with a clock, an unwatched resource and an open-world tool, left uncalled", async () => {
    const dir = copy();
    addCustom(dir, { run: "() => process.exit(3)", openWorldHint: true });
    const { status, stdout } = await conformance(dir);
    assert.equal(status, 0, stdout);
    assert.match(stdout, /Not called: mine/);
  });

  for (const [name, source, cause] of [
    ["is off its schema", '() => ({ n: "one" })', /mine: result\.n is "one"/],
    [
      "writes though read-only",
      'async () => ({ n: (await createNote({ title: "x", tags: [] })).id })',
      /mine is marked read-only/,
    ],
  ]) {
    test(`fails when an added tool ${name}`, async () => {
      const dir = copy();
      addCustom(dir, { run: source });
      const { status, stdout } = await conformance(dir);
      assert.equal(status, 1, stdout);
      assert.match(stdout, cause);
    });
  }

  test("passes on the SDK runtime with zod tools", async () => {
    const dir = await create("--runtime", "sdk", "--domain", "tickets", "--access", "full");
    const tools = `
      const annotations = { readOnlyHint: true, openWorldHint: false };
      const inputSchema = z.strictObject({
        text: z.string().min(3).max(20),
        email: z.email().optional(),
        code: z.string().regex(/^[A-Z]{3}$/).optional(),
        times: z.number().int().positive().default(1),
        mode: z.enum(["loud", "soft"]).nullable(),
        points: z.array(z.object({ x: z.number() })).min(2),
        pair: z.tuple([z.string(), z.number()]).optional(),
      });
      const outputSchema = z.object({ text: z.string().nullable(), pair: z.tuple([z.number()]) });
      app.registerTool("shout", { annotations, inputSchema, outputSchema }, ({ text }) => {
        const structuredContent = { text, pair: [1] };
        return { structuredContent, content: [{ type: "text", text: JSON.stringify(structuredContent) }] };
      });
      app.registerTool("now", { annotations }, () => ({ content: [{ type: "text", text: Date() }] }));
      app.registerTool("unannotated", {}, () => process.exit(3));`;
    const file = "src/mcp/sdk-tools.ts";
    replace(dir, file, /: void \{\}/, () => `: void {${tools}}\nimport { z } from "zod";`);
    const { status, stdout } = await conformance(dir);
    assert.equal(status, 0, stdout);
    assert.match(stdout, /Not called: unannotated\n/);
    assert.doesNotMatch(stdout, /succeeded:.*(shout|now|transition)/);
  });
});
