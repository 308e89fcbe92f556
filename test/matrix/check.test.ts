// check on servers that we did not write. Each expected finding was read against the specification.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import spawn from "cross-spawn";
import { checkJson } from "../support/check.ts";
import { scratchFolder } from "../support/cli.ts";

const VERSION = "2026.8.31";
const installed = scratchFolder();
const server = (name) => [
  "--",
  process.execPath,
  path.join(installed, "node_modules", "@modelcontextprotocol", name, "dist", "index.js"),
];

const rules = {
  // server/tools, "Error Handling": an unknown tool is a protocol error. SDK 1 sends isError.
  unknownTool: "An unknown tool is a protocol error, -32602.",
  // server/utilities/pagination, "Error Handling". SDK 1 ignores the cursor.
  cursor: "An invalid cursor gets -32602.",
  // server/tools, "Structured Content". These servers put prose, or a part, in the text block.
  text: "Structured content is also returned as JSON in a text block.",
  draft7:
    "Claude Code and Claude Desktop have refused to call a tool whose outputSchema is draft-07.",
  era: "A client that speaks only this era cannot use the server.",
};

function assertWarnings({ status, report }, tools, names) {
  const broken = new Set(report.cases.flatMap(({ findings }) => findings.map(({ rule }) => rule)));
  assert.deepEqual(broken, new Set(names.map((name) => rules[name])));
  assert.deepEqual([status, report.failures, report.tools], [0, 0, tools]);
}

describe("check on the reference servers", { concurrency: 2 }, () => {
  before(() => {
    writeFileSync(path.join(installed, "package.json"), "{}");
    const packages = ["everything", "filesystem", "memory"].map(
      (name) => `@modelcontextprotocol/server-${name}@${VERSION}`,
    );
    const args = ["install", "--ignore-scripts", "@modelcontextprotocol/sdk@1.32.3", ...packages];
    const { status, stderr } = spawn.sync("npm", args, { cwd: installed, encoding: "utf8" });
    assert.equal(status, 0, stderr);
  });

  test("server-everything", async () => {
    const checked = await checkJson(["--timeout", "30", ...server("server-everything")]);
    assertWarnings(checked, 14, ["unknownTool", "cursor", "draft7", "era"]);
  });

  test("server-filesystem, whose folder changes only with --allow-writes", async () => {
    const root = scratchFolder();
    const expected = ["unknownTool", "text", "draft7", "era"];
    assertWarnings(await checkJson([...server("server-filesystem"), root]), 14, expected);
    assert.deepEqual(readdirSync(root), []);
    const written = await checkJson(["--allow-writes", ...server("server-filesystem"), root]);
    assertWarnings(written, 14, expected);
    assert.deepEqual(readdirSync(root), ["sample"]);
  });

  test("server-memory, whose file is written only with --allow-writes", async () => {
    const folder = scratchFolder();
    const options = { env: { MEMORY_FILE_PATH: path.join(folder, "memory.jsonl") } };
    const expected = ["unknownTool", "cursor", "draft7", "era"];
    assertWarnings(await checkJson(server("server-memory"), options), 9, expected);
    assert.deepEqual(readdirSync(folder), []);
    const written = await checkJson(["--allow-writes", ...server("server-memory")], options);
    assertWarnings(written, 9, [...expected, "text"]);
    assert.deepEqual(readdirSync(folder), ["memory.jsonl"]);
  });
});
