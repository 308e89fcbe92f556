// `backup` and `restore`, beside servers that keep running.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fullTickets } from "../suites/variant.ts";
import { cli, scratchFolder } from "../support/cli.ts";
import { languages } from "../support/postgres-variants.ts";
import { specFile } from "../support/project.ts";
import { connect } from "../support/wire.ts";

const titlesOf = ({ items }) => items.map(({ title }) => title);

async function open(t, variant, flags = fullTickets) {
  const { dir, launch } = await variant.shared(flags);
  const env = await variant.data(t);
  const run = (...args) => cli([...args, "--dir", dir, "--json"], { env });
  async function succeed(...args) {
    const { status, stdout, stderr } = await run(...args);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  }
  async function fail(...args) {
    const { status, stderr } = await run(...args);
    assert.notEqual(status, 0);
    return stderr;
  }
  const backup = path.join(scratchFolder(), "my #1 backup?.db");
  return {
    start: () => connect(t, launch, { env }),
    store: env.MCP_DATABASE,
    backup,
    succeed,
    fail,
  };
}

for (const { name, sqlite, postgres } of languages) {
  describe(`backup and restore: ${name}`, () => {
    test("a running server goes on with the backup, and no write of its is lost", async (t) => {
      const { start, store, backup, succeed } = await open(t, sqlite);
      const wire = await start();
      await wire.call("tickets_create", { title: "Printer jams", labels: ["old"] });
      assert.deepEqual(await succeed("backup", backup), { store, file: backup });
      assert.deepEqual(readdirSync(path.dirname(backup)), [path.basename(backup)]);
      await wire.call("tickets_update", { id: 1, title: "Spoilt", labels: ["new"] });
      await wire.result("resources/subscribe", { uri: "tickets://1" });

      const from = wire.messages.length;
      const restoring = succeed("restore", backup);
      const ids = [];
      while ((await Promise.race([restoring, sleep(5)])) === undefined) {
        ids.push((await wire.call("tickets_create", { title: "Meanwhile" })).id);
      }
      const { kept } = await restoring;
      await wire.notice("notifications/resources/updated", from);
      assert.deepEqual(titlesOf(await wire.call("tickets_search", { query: "jams" })), [
        "Printer jams",
      ]);
      assert.deepEqual(titlesOf(await wire.call("tickets_list", { labels: "old" })), [
        "Printer jams",
      ]);
      assert.deepEqual(await wire.call("tickets_search", { query: "spoilt" }), { items: [] });
      assert.equal(new Set(ids).size, ids.length, "No id is used twice");

      const count = async () =>
        (await wire.call("tickets_query", { where: { id: { gt: 1 } } })).total;
      const writtenAfter = await count();
      await succeed("restore", kept);
      assert.equal((await wire.call("tickets_get", { id: 1 })).title, "Spoilt");
      assert.equal((await count()) + writtenAfter, ids.length);
    });

    test("it restores a store that is missing or damaged", async (t) => {
      const first = await open(t, sqlite);
      await (await first.start()).call("tickets_create", { title: "Saved" });
      await first.succeed("backup", first.backup);

      const { start, store, succeed } = await open(t, sqlite);
      assert.deepEqual(await succeed("restore", first.backup), { store, file: first.backup });
      // A log that was left behind could mend every page.
      rmSync(`${store}-wal`, { force: true });
      const damaged = readFileSync(store).fill(7, 4096);
      writeFileSync(store, damaged);
      const { kept } = await succeed("restore", first.backup);
      assert.deepEqual(readFileSync(kept), damaged);
      assert.deepEqual(titlesOf(await (await start()).call("tickets_list")), ["Saved"]);
    });

    test("a backup follows today's spec, or is refused with nothing changed", async (t) => {
      const withPrice = (type) => [
        "--spec",
        specFile({ name: "shop", entities: { item: { fields: { price: { type } } } } }),
      ];
      const old = await open(t, sqlite, withPrice("number"));
      const oldWire = await old.start();
      const {
        start,
        store,
        backup: misfit,
        succeed,
        fail,
      } = await open(t, sqlite, withPrice("decimal"));
      assert.match(await fail("backup", misfit), /no such file/);
      assert.ok(!existsSync(store));
      await oldWire.call("items_create", { price: 12 });
      await old.succeed("backup", old.backup);
      await oldWire.call("items_create", { price: 0.001 });
      await old.succeed("backup", misfit);

      const wire = await start();
      await succeed("restore", old.backup);
      assert.match(await fail("restore", misfit), /do not fit decimal\(2\) \(ids 2\)/);
      assert.match(await fail("backup", misfit), /exists\. Add --force/);
      assert.match(await fail("backup", store, "--force"), /in use|the store itself/);
      assert.match(await fail("restore", store), /the store itself/);
      writeFileSync(misfit, "My diary\n".repeat(100));
      assert.match(await fail("restore", misfit), /not a database\. Nothing was changed/);
      const { items } = await wire.call("items_list");
      assert.deepEqual(
        items.map(({ price }) => price),
        ["12.00"],
      );
    });

    if (name === "Python") {
      test("on PostgreSQL, they name its own tools", async (t) => {
        const { backup, fail } = await open(t, postgres);
        assert.match(await fail("backup", backup), /pg_dump/);
        assert.match(await fail("restore", backup), /pg_restore/);
      });
    }
  });
}
