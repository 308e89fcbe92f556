// Writes to a PostgreSQL store that must wait, are cancelled, or fail part of the way.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { fullTickets } from "../suites/variant.ts";
import { runSql } from "../support/postgres.ts";
import { languages } from "../support/postgres-variants.ts";
import { connect } from "../support/wire.ts";

/** Half the limit on a lock wait, so that a wait that only timed out fails the test. */
const PATIENCE_MS = 5000;

async function serveTwoTickets(t, variant) {
  const { launch } = await variant.shared(fullTickets);
  const env = await variant.data(t);
  const wire = await connect(t, launch, { env });
  for (const title of ["First", "Second"]) await wire.call("tickets_create", { title });
  return { wire, url: env.MCP_DATABASE };
}

/** Locks the first ticket, and gives the function that lets it go. */
async function lockFirstTicket(url) {
  // Dropping the database at the end of a failed test ends this connection.
  const holder = new pg.Client(url).on("error", () => {});
  await holder.connect();
  await holder.query("BEGIN; SELECT FROM ticket WHERE id = 1 FOR UPDATE");
  return () => holder.end();
}

async function untilWaitingForLock(url, isExpected) {
  const waiting = `SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  while ((await runSql(url, waiting)).length > 0 !== isExpected) {
    await sleep(20, undefined, { signal });
  }
}

const sendUpdate = (wire, title) =>
  wire.send("tools/call", { name: "tickets_update", arguments: { id: 1, title } });

// Side by side, as these tests mostly wait.
describe("writes to PostgreSQL", { concurrency: true }, () => {
  for (const { name, postgres: variant } of languages) {
    test(`${name}: cancelled writes stop waiting for a lock, and never land`, async (t) => {
      const { wire, url } = await serveTwoTickets(t, variant);
      const unlock = await lockFirstTicket(url);
      const requests = Array.from({ length: 10 }, (_, index) => sendUpdate(wire, `Late ${index}`));
      await untilWaitingForLock(url, true);

      for (const requestId of requests) wire.notify("notifications/cancelled", { requestId });
      await untilWaitingForLock(url, false);
      assert.equal((await wire.call("tickets_get", { id: 2 })).title, "Second");
      await wire.call("tickets_update", { id: 2, title: "Free" });

      await unlock();
      assert.equal((await wire.call("tickets_update", { id: 1, assignee: "Al" })).title, "First");
    });

    test(`${name}: a lock wait has a limit, and reads go on meanwhile`, async (t) => {
      const { wire, url } = await serveTwoTickets(t, variant);
      const unlock = await lockFirstTicket(url);
      const request = sendUpdate(wire, "Late");
      await untilWaitingForLock(url, true);

      assert.equal((await wire.call("tickets_get", { id: 1 })).title, "First");
      assert.ok(!wire.messages.some(({ id }) => id === request));
      const { result } = await wire.reply(request);
      assert.match(result.content[0].text, /locked for 10 seconds\. Nothing was written/);

      await unlock();
      assert.equal((await wire.call("tickets_update", { id: 1, assignee: "Al" })).title, "First");
    });

    test(`${name}: a failed write gives its cause, and says whether it may have landed`, async (t) => {
      const { wire, url } = await serveTwoTickets(t, variant);
      // Triggers stand in for a full disk, and for a connection that breaks before or in a commit.
      const fullDisk = "RAISE 'No space left on device' USING errcode = 'disk_full'";
      const breakOff = "PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(5)";
      const failures = [
        [fullDisk, "IMMEDIATE", /No space left on device\. Nothing was written/],
        [fullDisk, "DEFERRED", /No space left on device\. Nothing was written/],
        [breakOff, "IMMEDIATE", /connection.*Nothing was written/i],
        [breakOff, "DEFERRED", /connection.*may have landed/i],
      ];
      for (const [statement, when, expected] of failures) {
        await runSql(
          url,
          `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${statement}; END $$;
          CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON ticket INITIALLY ${when}
            FOR EACH ROW EXECUTE FUNCTION fail()`,
        );
        assert.match(await wire.refusal("tickets_create", { title: "Lost" }), expected);
        await runSql(url, "DROP FUNCTION fail CASCADE");
      }

      await wire.call("tickets_create", { title: "Third" });
      const { items } = await wire.call("tickets_list");
      assert.deepEqual(
        items.map(({ title }) => title),
        ["Third", "Second", "First"],
      );
    });
  }
});
