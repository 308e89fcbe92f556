// A store of 0.2.0 meets today's server: while the old one still runs, and under kill -9.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { runSql } from "../support/postgres.ts";
import { languages } from "../support/postgres-variants.ts";
import { build } from "../support/project.ts";
import { borrowPackages } from "../support/python.ts";
import { agreed, found, idsOf, inStore } from "../support/records.ts";
import { grownProject } from "../support/released.ts";
import { connect, launchServer } from "../support/wire.ts";

const MANY = 20_000;

async function releasedLaunch(name) {
  const dir = grownProject("0.2.0", name);
  if (name.startsWith("typescript")) {
    await build({ dir, files: ["test/run.js"] });
    return { command: process.execPath, args: [path.join(dir, "bin", "server.js")] };
  }
  borrowPackages(dir);
  return { command: path.join(dir, ".venv", "bin", "python"), args: [path.join(dir, "server.py")] };
}

const engines = {
  sqlite: {
    released: "notes",
    domain: "notes",
    format: "SELECT user_version AS version FROM pragma_user_version",
    // A transaction that outgrows its cache spills into the log.
    isUpgrading: (file) => statSync(`${file}-wal`, { throwIfNoEntry: false })?.size > 100_000,
  },
  postgres: {
    released: "http",
    domain: "tickets",
    format: "SELECT version FROM _mcp_format",
    async isUpgrading(url) {
      const busy = `SELECT 1 FROM pg_stat_activity
        WHERE datname = current_database() AND query LIKE 'UPDATE % SET _search%'`;
      return (await runSql(url, busy)).length > 0;
    },
  },
};

for (const language of languages) {
  for (const [engine, { released, domain, format, isUpgrading }] of Object.entries(engines)) {
    const variant = language[engine];
    describe(variant.name, () => {
      let oldLaunch: unknown;

      async function startOld(t) {
        oldLaunch ??= releasedLaunch(`${language.name.toLowerCase()} ${released}`);
        const env = await variant.data(t);
        const old = await connect(t, await oldLaunch, { env, era: "modern" });
        const created = await agreed(old, `${domain}_create`, { title: "Émile's printers" });
        const { launch } = await variant.shared(["--domain", domain]);
        return { old, env, launch, record: created.structuredContent };
      }

      test("records are indexed again, and the old server writes no more", async (t) => {
        const { old, env, launch, record } = await startOld(t);
        const [wire] = await Promise.all([0, 1].map(() => connect(t, launch, { env })));

        const writes = { create: { title: "B" }, update: { id: 1, title: "B" }, delete: { id: 1 } };
        for (const [verb, args] of Object.entries(writes)) {
          const { isError, content } = await agreed(old, `${domain}_${verb}`, args);
          assert.ok(isError, verb);
          assert.match(content[0].text, verb === "delete" ? /restart|Nothing was/i : /restart/i);
        }
        assert.deepEqual(await found(wire, domain, "emile printer"), [record]);
        assert.deepEqual(idsOf(await wire.call(`${domain}_list`)), [1]);

        const again = launchServer(t, await oldLaunch, { env });
        assert.equal(await again.exited, 1);
        assert.match(again.stderr, /newer version/);
      });

      test("an upgrade that is killed leaves the old store, and the next one ends it", async (t) => {
        const { old, env, launch, record } = await startOld(t);
        const place = env.MCP_DATABASE;
        await old.end();
        await inStore(
          env,
          `WITH RECURSIVE ids (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM ids WHERE n < ${MANY})
          INSERT INTO ${domain.slice(0, -1)} (title, created_at, updated_at)
          SELECT 'One of many records with a title, number' || n, '${record.created_at}', '${record.created_at}' FROM ids`,
        );

        const killed = launchServer(t, launch, { env });
        const deadline = Date.now() + 30_000;
        while (!(await isUpgrading(place)) && Date.now() < deadline) await sleep(2);
        await killed.kill();
        assert.equal((await inStore(env, format))[0].version, 1);

        const wire = await connect(t, launch, { env });
        assert.deepEqual(await found(wire, domain, "emile"), [record]);
        assert.equal((await found(wire, domain, `number${MANY}`)).length, 1);
      });
    });
  }
}
