import assert from "node:assert/strict";
import { test } from "node:test";
import { Ajv } from "ajv";
import { parse } from "yaml";
import { jsonSchemas } from "../src/settings/json-schemas.ts";
import { repository } from "./support/cli.ts";
import { read, written } from "./support/grow.ts";

test("the repository and the package hold the schemas of the zod source", () => {
  for (const [file, schema] of Object.entries(jsonSchemas)) {
    for (const folder of ["schema", "dist/schema"]) {
      const stored = JSON.parse(read(repository, `${folder}/${file}`));
      assert.deepEqual(stored, schema, "Run: npx tsx scripts/schemas.ts");
    }
  }
});

test("the spec's schema accepts real specs and finds a misspelt key", () => {
  const validate = new Ajv().compile(JSON.parse(read(repository, "schema/spec.schema.json")));
  for (const file of ["templates/domains/tickets.yaml", "examples/recipes.yaml"]) {
    assert.ok(validate(parse(read(repository, file))), JSON.stringify(validate.errors));
    assert.ok(!validate(parse(read(repository, file).replace("required:", "requried:"))));
  }
});

test("mcp-server.json points to a schema inside its project, and meets it", async () => {
  const dir = await written("--domain", "tickets");
  const settings = JSON.parse(read(dir, "mcp-server.json"));
  const validate = new Ajv().compile(JSON.parse(read(dir, settings.$schema)));
  assert.ok(validate(settings), JSON.stringify(validate.errors));
  assert.ok(!validate({ ...settings, access: "all" }));
});
