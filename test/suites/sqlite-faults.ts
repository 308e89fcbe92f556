// A SQLite store while another process holds its lock, its file goes, or its disk is full.
import assert from "node:assert/strict";
import { copyFileSync, renameSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { scratchFolder } from "../support/cli.ts";
import { connect } from "../support/wire.ts";
import { fullTickets } from "./variant.ts";

const posixOnly =
  process.platform === "win32" && "Windows has no signals, and cannot delete an open file";
const titlesOf = async (wire) => (await wire.call("tickets_list")).items.map(({ title }) => title);
const sendCall = (wire, name, args) => wire.send("tools/call", { name, arguments: args });

export function sqliteFaultsSuite(variant) {
  /** A server on a store that holds the ticket "First". */
  async function start(t) {
    const { launch } = await variant.shared(fullTickets);
    const env = await variant.data(t);
    const restart = () => connect(t, launch, { env });
    const wire = await restart();
    await wire.call("tickets_create", { title: "First" });
    return { wire, file: env.MCP_DATABASE, restart };
  }

  function openFile(t, file) {
    const database = new DatabaseSync(file, { timeout: 10_000 });
    t.after(() => database.isOpen && database.close());
    return database;
  }

  function backUp(t, file) {
    const backup = path.join(scratchFolder(), "backup.db");
    const database = openFile(t, file);
    database.prepare("VACUUM INTO ?").run(backup);
    database.close();
    return backup;
  }

  describe(`SQLite faults: ${variant.name}`, () => {
    test("after a signal one file is the store, and a backup restores", {
      skip: posixOnly,
    }, async (t) => {
      const { wire, file, restart } = await start(t);
      const backup = backUp(t, file);
      let server = wire;
      for (const signal of ["SIGTERM", "SIGINT", "SIGKILL"]) {
        await server.call("tickets_create", { title: "Later" });
        server.child.kill(signal);
        await server.exited;
        if (signal === "SIGKILL") {
          // The README's steps.
          for (const ending of ["-wal", "-shm"]) rmSync(file + ending);
        }
        // The driver of Node 20 projects leaves an empty log behind.
        assert.equal(statSync(`${file}-wal`, { throwIfNoEntry: false })?.size ?? 0, 0, signal);
        copyFileSync(backup, file);
        server = await restart();
        assert.deepEqual(await titlesOf(server), ["First"], signal);
      }
    });

    test("no write is acknowledged into a deleted file", { skip: posixOnly }, async (t) => {
      const { wire, file, restart } = await start(t);
      rmSync(file);
      assert.deepEqual(await titlesOf(wire), ["First"], "what it held can be rescued");
      const lost = () => wire.refusal("tickets_create", { title: "Lost" });
      assert.match(await lost(), /deleted or replaced.*restart.*Nothing was written/);

      // A new server begins a new store, which the old one leaves alone even as it exits.
      const fresh = await restart();
      await fresh.call("tickets_create", { title: "New" });
      assert.match(await lost(), /deleted or replaced/);
      await wire.end();
      await fresh.kill();
      assert.deepEqual(await titlesOf(await restart()), ["New"]);
    });

    test("a file moved over the store is not mixed with its log", {
      skip: posixOnly,
    }, async (t) => {
      const { wire, file, restart } = await start(t);
      const backup = backUp(t, file);
      await wire.call("tickets_create", { title: "Later" });
      renameSync(backup, file);
      assert.match(await wire.refusal("tickets_delete", { id: 1 }), /deleted or replaced/);
      await wire.end();
      assert.deepEqual(await titlesOf(await restart()), ["First"]);
    });

    test("only writes wait for a lock; they keep their order, and a cancelled one never lands", async (t) => {
      const { wire, file } = await start(t);
      const other = openFile(t, file);
      other.exec("BEGIN IMMEDIATE");

      const firstInLine = sendCall(wire, "tickets_create", { title: "Cancelled" });
      const updates = Array.from({ length: 80 }, (_, index) =>
        sendCall(wire, "tickets_update", { id: 1, title: `Title ${index}` }),
      );
      const lastInLine = sendCall(wire, "tickets_delete", { id: 1 });
      assert.deepEqual(await titlesOf(wire), ["First"]);
      for (const requestId of [firstInLine, lastInLine]) {
        wire.notify("notifications/cancelled", { requestId });
      }
      assert.equal((await wire.call("tickets_get", { id: 1 })).title, "First");
      await sleep(100);

      other.exec("ROLLBACK");
      for (const id of updates) assert.ok(!(await wire.reply(id)).result.isError);
      await wire.call("tickets_create", { title: "Last" });
      assert.deepEqual(await titlesOf(wire), ["Last", "Title 79"]);
    });

    test("reads that arrive together fail alone, and leave no lock", async (t) => {
      const { wire, file } = await start(t);
      const other = openFile(t, file);
      other.exec("ALTER TABLE comment RENAME TO hidden");

      wire.child.stdin.cork();
      const ids = [
        sendCall(wire, "tickets_get", { id: 1 }),
        sendCall(wire, "comments_list", {}),
        sendCall(wire, "tickets_get", { id: 1 }),
      ];
      wire.child.stdin.uncork();
      const results = await Promise.all(ids.map(async (id) => (await wire.reply(id)).result));
      assert.match(results[1].content[0].text, /no such table/);
      assert.deepEqual(
        results.map(({ structuredContent }) => structuredContent?.title),
        ["First", undefined, "First"],
      );

      other.exec("UPDATE ticket SET title = 'Second'");
      assert.equal(other.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get().busy, 0);
      assert.deepEqual(await titlesOf(wire), ["Second"]);
    });

    test("a look for changes that fails ends nothing, and notices resume", async (t) => {
      const { wire, file } = await start(t);
      await wire.result("resources/subscribe", { uri: "tickets://1" });
      const other = openFile(t, file);
      other.exec("ALTER TABLE ticket RENAME TO hidden");
      await wire.until(() => /no such table/.test(wire.stderr));
      other.exec("ALTER TABLE hidden RENAME TO ticket");

      const from = wire.messages.length;
      await wire.call("tickets_update", { id: 1, priority: "high" });
      await wire.notice("notifications/resources/updated", from);
    });

    test("a write that finds no room says so, and the store stays whole", {
      skip: posixOnly,
    }, async (t) => {
      const { wire, file, restart } = await start(t);
      await wire.end();
      const { launch } = await variant.shared(fullTickets);
      const blocks = Math.ceil(statSync(file).size / 512) + 200;
      const args = ["-c", `trap "" XFSZ; ulimit -f ${blocks}; exec "$@"`, "sh", launch.command];
      const limited = { ...launch, command: "/bin/sh", args: [...args, ...launch.args] };
      const cramped = await connect(t, limited, { env: { MCP_DATABASE: file } });

      const call = {
        name: "tickets_create",
        arguments: { title: "Big", description: "word ".repeat(3000) },
      };
      let stored = 1;
      let result = await cramped.result("tools/call", call);
      for (; !result.isError && stored < 40; stored++)
        result = await cramped.result("tools/call", call);
      assert.match(
        result.content[0].text,
        /^Cannot use the store: .*disk.*\. (Nothing was written|The write may have landed)/,
      );
      assert.equal((await cramped.call("tickets_get", { id: 1 })).title, "First");
      await cramped.end();
      assert.equal(
        (await (await restart()).call("tickets_create", { title: "Next" })).id,
        stored + 1,
      );
    });
  });
}
