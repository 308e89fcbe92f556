// Public documents give servers that hold up. The library is the same in each, so the documents
// take turns in the two languages, while every schema of every operation is checked.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { findUnsupported } from "../../lib/typescript/mcp/keywords.ts";
import { cli, run } from "../support/cli.ts";
import { manyFiles, UNUSED_SERVER, writeFiles } from "../support/openapi.ts";
import { githubDocument, publicDocument } from "../support/openapi-tools.ts";
import { assertRan, generate, runOwnTests, tool } from "../support/project.ts";
import { assertClean, pythonTool } from "../support/python.ts";
import { connect } from "../support/wire.ts";

const flags = ["--base-url", UNUSED_SERVER, "--access", "full"];
const ajv = new Ajv();

/** By document, all the operations that need a higher access level than their method implies. */
const RAISED = {
  "api.github.com.json": [
    "credentials_revoke",
    "orgs_delete_attestations_bulk",
    "pull_request_stacks_unstack",
    "users_delete_attestations_bulk",
  ],
  "stripe.yaml": ["post_apps_secrets_delete"],
  "discord.json": ["bulk_delete_messages", "prune_guild"],
  "ory-hydra.json": ["revoke_o_auth2_token", "revoke_oidc_session"],
};

function isRaised({ method, effect }) {
  return /GET|HEAD/.test(method) ? effect !== "read" : method !== "DELETE" && effect === "delete";
}

/** Each document, with its language and how many operations it has. */
const documents = [
  [githubDocument(), "typescript", 1234],
  [publicDocument("stripe.yaml"), "python", 468],
  [publicDocument("gitea.json"), "python", 467],
  [publicDocument("discord.json"), "typescript", 242],
  [publicDocument("ory-hydra.json"), "python", 52],
  [publicDocument("fastapi.json"), "typescript", 11],
  [writeFiles(manyFiles), "python", 2],
];

function assertUsable(name, schema) {
  assert.equal(findUnsupported(schema, name), undefined);
  assert.ok(ajv.validateSchema(schema), `${name}: ${ajv.errorsText()}`);
  assert.ok(JSON.stringify(schema).length < 17_000, name);
  assert.doesNotMatch(JSON.stringify(schema), /"\$ref":"|"allOf":\[|"type":\[/, name);
}

/** The input schemas of all the operations that a model can reach. */
async function reachableSchemas(t, { dir, launch }) {
  const wire = await connect(t, launch);
  const list = await wire.result("tools/list");
  assert.ok(Buffer.byteLength(JSON.stringify(list)) < 40_000);
  if (!list.tools.some(({ name }) => name === "api_search")) return list.tools;

  const { operations } = JSON.parse(readFileSync(path.join(dir, ".mcp-server.api.json"), "utf8"));
  const found = [];
  for (const operation of operations) {
    const query = operation.name;
    const { items } = await wire.call("api_search", { query, limit: 50 });
    const { method, path: route } = operation.endpoint;
    const match = items.find((item) => item.method === method && item.path === route);
    assert.ok(match, query);
    found.push(await wire.call("api_describe", { name: match.name }));
  }
  return found;
}

describe("public documents", { concurrency: 2 }, () => {
  for (const [document, language, count] of documents) {
    test(`${path.basename(document)} in ${language}`, async (t) => {
      const project = await generate(["--openapi", document, "--language", language, ...flags]);
      assert.deepEqual(project.warnings, []);
      assert.deepEqual(
        project.plan.operations.filter(isRaised).map(({ name }) => name),
        RAISED[path.basename(document)] ?? [],
      );
      const reached = await reachableSchemas(t, project);
      assert.equal(new Set(reached.map(({ name }) => name)).size, count);
      for (const { name, inputSchema } of reached) assertUsable(name, inputSchema);

      assertRan(await runOwnTests(project));
      assertRan(await cli(["check", project.dir, "--strict"]));
      if (language === "python") await assertClean(project);
      else assertRan(await tool("biome", ["check", "--error-on-warnings"], project.dir));
    });
  }

  test("the OpenAPI Initiative's examples", async (t) => {
    const files = readdirSync(publicDocument("oai")).filter((file) => !file.startsWith("webhook"));
    assert.equal(files.length, 8);
    for (const file of files) {
      const document = publicDocument(`oai/${file}`);
      const project = await generate(["--openapi", document, "--language", "python", ...flags]);
      assert.deepEqual(project.warnings, []);
      for (const { name, inputSchema } of await reachableSchemas(t, project)) {
        assertUsable(name, inputSchema);
      }
      for (const args of [["check"], ["format", "--diff"]]) {
        assertRan(await run(pythonTool("ruff"), [...args, "--no-cache"], { cwd: project.dir }));
      }
    }
  });
});
