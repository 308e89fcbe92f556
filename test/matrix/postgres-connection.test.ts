// What the URL of a PostgreSQL store means, which is what it means to libpq, and outages.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { fullTickets } from "../suites/variant.ts";
import { scratchFolder } from "../support/cli.ts";
import { closedPort, runSql, scratchDatabase, startPostgres } from "../support/postgres.ts";
import { failedStart, languages } from "../support/postgres-variants.ts";
import { provided } from "../support/provided.ts";
import { connect } from "../support/wire.ts";

const UPDATED = "notifications/resources/updated";

/** It has a self-signed certificate. The server of MCP_TEST_DATABASE has no TLS. */
const server = await startPostgres({ tls: true });
after(server.stop);

/** libpq would trust a certificate in the real home. */
const envOf = (url, more) => ({ HOME: scratchFolder(), MCP_DATABASE: url, ...more });

for (const { postgres: variant } of languages) {
  describe(variant.name, () => {
    test("a URL that does not work is explained without its password", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const { host } = new URL(provided("MCP_TEST_DATABASE"));
      const closed = `127.0.0.1:${await closedPort()}`;
      const urls = [
        [undefined, /Set MCP_DATABASE/],
        ["data/store.db", /Set MCP_DATABASE/],
        [`postgresql://me:hunter2@${closed}/db`, /refused/i],
        [`postgresql://nobody:hunter2@${host}/db`, /"nobody"/],
        [`postgresql://me:x@hunter2@${closed}/db`, /Percent-encode/],
        [`postgresql://me:1/hunter2@${closed}/db`, /Percent-encode/],
        [`postgresql://me:1#hunter2@${closed}/db`, /Percent-encode/],
        [`postgresql://me:%zzhunter2@${closed}/db`, /MCP_DATABASE/],
        ["postgresql://127.0.0.1:hunter2", /MCP_DATABASE/],
      ];
      for (const [MCP_DATABASE, reason] of urls) {
        const said = await failedStart(t, launch, { MCP_DATABASE });
        assert.match(said, reason);
        assert.doesNotMatch(said, /hunter2/);
      }
    });

    test("sslmode and sslrootcert decide on encryption and trust as in libpq", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const root = `sslrootcert=${encodeURIComponent(server.certificate)}`;
      const trusting = {
        SSL_CERT_FILE: server.certificate,
        NODE_EXTRA_CA_CERTS: server.certificate,
      };
      const cases = [
        { query: "", isEncrypted: true },
        { query: "sslmode=prefer", isEncrypted: true },
        { query: "sslmode=require", isEncrypted: true },
        { query: "sslmode=disable", isEncrypted: false },
        { query: `sslmode=verify-full&${root}`, isEncrypted: true },
        { query: `sslmode=verify-ca&${root}`, host: "localhost", isEncrypted: true },
        { query: "sslrootcert=system", env: trusting, isEncrypted: true },
        {
          query: `sslmode=verify-full&${root}`,
          host: "localhost",
          refusal: /does not match|altnames/,
        },
        { query: "sslmode=verify-full", refusal: /certificate/ },
        { query: "sslrootcert=system", refusal: /certificate/ },
        {
          query: "sslrootcert=system&sslmode=require",
          env: trusting,
          refusal: /sslrootcert=system/,
        },
      ];

      for (const { query, host = "127.0.0.1", env, isEncrypted, refusal } of cases) {
        const { url } = await scratchDatabase(server.url);
        const given = envOf(
          Object.assign(new URL(url), { hostname: host, search: query }).href,
          env,
        );
        if (refusal) {
          assert.match(await failedStart(t, launch, given), refusal, query);
          continue;
        }
        const wire = await connect(t, launch, { env: given });
        await wire.call("tickets_create", { title: "Secret" });
        await wire.call("tickets_get", { id: 1 });
        const sessions = `SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
          WHERE datname = current_database() AND pid != pg_backend_pid()`;
        assert.deepEqual(await runSql(url, sessions), [{ ssl: isEncrypted }], query);
        await wire.kill();
      }
    });

    test("a server without TLS is used if that is only preferred, and never if required", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const { MCP_DATABASE: url } = await variant.data(t);
      const wire = await connect(t, launch, { env: envOf(`${url}?sslmode=prefer`) });
      await wire.call("tickets_create", { title: "Plain" });
      const said = await failedStart(t, launch, envOf(`${url}?sslmode=require`));
      assert.match(said, /does not support SSL/);
    });

    test("?schema= names the schema of the tables, as it is written", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const { MCP_DATABASE: url } = await variant.data(t);
      await runSql(url, 'CREATE SCHEMA "My ""Data"", too"; CREATE SCHEMA other');
      const queries = [
        ["schema=public", "public"],
        [`sslmode=disable&schema=${encodeURIComponent('My "Data", too')}`, '"My ""Data"", too"'],
        ["options=-csearch_path%3Dother&schema=public", "other"],
      ];
      for (const [query, schema] of queries) {
        const wire = await connect(t, launch, { env: envOf(`${url}?${query}`) });
        await wire.result("resources/subscribe", { uri: "tickets://1" });
        await wire.call("tickets_create", { title: query });
        await wire.notice(UPDATED);
        assert.deepEqual(await runSql(url, `SELECT title FROM ${schema}.ticket`), [
          { title: query },
        ]);
      }
      assert.match(await failedStart(t, launch, envOf(`${url}?schema=missing`)), /no schema/);
    });

    test("an outage is reported at once, and calls and notices outlive it", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const env = envOf((await scratchDatabase(server.url)).url);
      const [writer, listener] = await Promise.all([0, 1].map(() => connect(t, launch, { env })));
      await Promise.all([1, 2, 3, 4].map(() => writer.call("tickets_create", { title: "Before" })));
      await listener.result("resources/subscribe", { uri: "tickets://1" });

      await server.restart(async () => {
        const start = performance.now();
        const write = await writer.refusal("tickets_create", { title: "During" });
        assert.match(write, /Cannot use the database.*refused.*Nothing was written/i);
        const read = await writer.refusal("tickets_get", { id: 1 });
        assert.match(read, /Cannot use the database.*refused/i);
        assert.doesNotMatch(read, /written/);
        assert.ok(performance.now() - start < 5000);
      });

      // A write may have slipped through while it was not listening.
      await listener.notice(UPDATED);
      await listener.call("tickets_get", { id: 1 });
      const from = listener.messages.length;
      await writer.call("tickets_update", { id: 1, title: "After" });
      assert.equal((await listener.notice(UPDATED, from)).params.uri, "tickets://1");
      assert.deepEqual(await Promise.all([writer.end(), listener.end()]), [0, 0]);
    });
  });
}
