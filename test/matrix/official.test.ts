// The official conformance suite, at both revisions, on all four runtimes.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { parse, stringify } from "yaml";
import { startBridge } from "../fixtures/official/bridge.ts";
import { cleanEnv, repository, run, scratchFolder } from "../support/cli.ts";
import { generators, serveHttp } from "../support/http.ts";
import { addFixtures, writeSource } from "../support/probes.ts";
import { assertRan } from "../support/project.ts";
import { provided } from "../support/provided.ts";

const SUITE = "@modelcontextprotocol/conformance";
const fixtures = path.join(repository, "test", "fixtures", "official");
const node24 = provided("NODE_24");
const tools = scratchFolder();
const suite = path.join(tools, "node_modules", SUITE);
const COMPILE_ONCE = { NODE_COMPILE_CACHE: scratchFolder() };
const readYaml = (...parts) => parse(readFileSync(path.join(...parts), "utf8"));

before(async () => {
  const install = ["install", "--prefix", tools, "--no-audit", `${SUITE}@0.2.0-alpha.12`];
  assertRan(await run("npm", install, { env: process.env }));
});

async function withFixtureTable(language, runtime) {
  const transport = runtime === "sdk" ? "http" : "stdio";
  const node = language === "typescript" ? ["--node", "22"] : [];
  const flags = ["--domain", "blank", "--transport", transport, ...node];
  const project = await generators[language](flags);
  if (node.length > 0) project.launch.command = node24;
  if (language === "python") {
    await addFixtures(project, "official");
    return project;
  }

  const table = writeSource(project, "table.ts", readFileSync(path.join(fixtures, "table.ts")));
  for (const [folder, entries] of Object.entries(await import(table))) {
    for (const name of Object.keys(entries)) {
      const text = `import { ${folder} } from "../table.ts";\nexport default ${folder}.${name};\n`;
      writeSource(project, `${folder}/${name}.ts`, text);
    }
  }
  return project;
}

/** Runs the suite, which judges the run against the expected failures. Gives "passed of required". */
async function score(url, revision, expected) {
  const results = scratchFolder();
  const baseline = path.join(scratchFolder(), "expected-failures.yaml");
  writeFileSync(baseline, stringify({ server: [...new Set(expected)] }));
  const args = [
    ...[path.join(suite, "dist", "index.js"), "server", "--url", url],
    ...["--requirements", revision, "--expected-failures", baseline, "--output-dir", results],
  ];
  const { status, stdout, stderr } = await run(node24, args, { env: COMPILE_ONCE });
  const required = readYaml(suite, "requirements", `${revision}.yaml`).server;
  const faults = required.map((scenario) => {
    const folder = readdirSync(results).find((name) => name.startsWith(`server-${scenario}-20`));
    const checks = JSON.parse(readFileSync(path.join(results, folder, "checks.json"), "utf8"));
    return checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
  });
  const reasons = faults.flat().map(({ id, errorMessage }) => `${id}: ${errorMessage}`);
  assert.equal(status, 0, `${reasons.join("\n")}\n${stdout.slice(-2000)}\n${stderr}`);
  return `${faults.filter((some) => some.length === 0).length} of ${required.length}`;
}

// The suite spends much of its time waiting, so two runtimes are scored at once.
describe("the official suite", { concurrency: 2 }, () => {
  for (const [title, language, runtime] of [
    ["TypeScript, SDK", "typescript", "sdk"],
    ["TypeScript, stdlib", "typescript", "stdlib"],
    ["Python, FastMCP", "python", "sdk"],
    ["Python, stdlib", "python", "stdlib"],
  ]) {
    test(`${title} scores what docs/protocol.md says`, async (t) => {
      const project = await withFixtureTable(language, runtime);
      const env = { ...COMPILE_ONCE, MCP_RATE_LIMIT: "100000" };
      const expected = readYaml(fixtures, "expected-failures.yaml").server;
      if (runtime === "sdk")
        expected.push(...readYaml(fixtures, "expected-failures-sdk.yaml").server);
      const url =
        runtime === "sdk"
          ? (await serveHttp(t, project, env)).url
          : await startBridge(t, project.launch, { ...cleanEnv(), ...project.launch.env, ...env });

      const legacy = await score(url, "2025-11-25", expected);
      const row = `| ${title} | ${legacy} | ${await score(url, "2026-07-28", expected)} |`;
      t.diagnostic(row);
      assert.ok(
        readFileSync(path.join(repository, "docs", "protocol.md"), "utf8").includes(row),
        row,
      );
    });
  }
});
