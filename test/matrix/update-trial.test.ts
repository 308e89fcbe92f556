// `update` tries the migration before it writes: in each language, on SQLite and on PostgreSQL.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { cli } from "../support/cli.ts";
import { languages } from "../support/postgres-variants.ts";
import { assertRan, specFile } from "../support/project.ts";
import { connect } from "../support/wire.ts";

const withPrice = (type) => [
  "--spec",
  specFile({ name: "shop", entities: { item: { fields: { price: { type } } } } }),
];

for (const { sqlite, postgres } of languages) {
  for (const variant of [sqlite, postgres]) {
    test(`a spec that the records break changes nothing: ${variant.name}`, async (t) => {
      const { dir, launch } = await variant.create(withPrice("number"));
      const { MCP_DATABASE } =
        variant === sqlite ? { MCP_DATABASE: "kept/shop.db" } : await variant.data(t);
      writeFileSync(path.join(dir, ".env"), `MCP_DATABASE=${MCP_DATABASE}\n`);
      const wire = await connect(t, launch, { env: { MCP_DATABASE } });
      await wire.call("items_create", { price: 1.5 });
      const lock = () => readFileSync(path.join(dir, ".mcp-server.lock"), "utf8");
      const before = lock();

      const refused = await cli(["update", dir, ...withPrice("integer"), "--no-install"]);
      assert.equal(refused.status, 1, refused.stderr);
      assert.match(refused.stderr, /would not start.*item\.price.*integer \(ids 1\)/);
      assert.equal(lock(), before);

      const updated = await cli(["update", dir, ...withPrice("decimal"), "--no-install"]);
      assertRan(updated);
      assert.doesNotMatch(updated.stderr, /could not be tried/);
      assert.equal((await wire.call("items_get", { id: 1 })).price, 1.5, "It was rolled back");
    });
  }
}
