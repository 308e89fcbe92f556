// Where a SQLite store is kept, and which files it leaves alone.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { DatabaseSync } from "@photostructure/sqlite";
import { scratchFolder } from "../support/cli.ts";
import { connect, launchServer } from "../support/wire.ts";
import { sqliteFaultsSuite } from "./sqlite-faults.ts";
import { fullTickets } from "./variant.ts";

function sqliteFile(statements) {
  return (file) => {
    const database = new DatabaseSync(file);
    database.exec(statements);
    database.close();
  };
}

export function sqliteFileSuite(variant) {
  sqliteFaultsSuite(variant);

  describe(`SQLite file: ${variant.name}`, () => {
    test("it is in the project's data/ wherever the host starts it, and ~ is the home", async (t) => {
      const { dir, launch } = await variant.shared(fullTickets);
      const home = scratchFolder();
      const places = [
        [undefined, path.join(dir, "data", "store.db")],
        ["elsewhere/My 100%.db", path.join(dir, "elsewhere", "My 100%.db")],
        ["~/n/store.db", path.join(home, "n", "store.db")],
      ];
      for (const [MCP_DATABASE, file] of places) {
        const wire = await connect(t, launch, {
          env: { HOME: home, USERPROFILE: home, MCP_DATABASE },
        });
        assert.equal((await wire.call("tickets_create", { title: "Here" })).id, 1);
        assert.ok(existsSync(file), file);
      }
      assert.ok(!existsSync(path.join(dir, "~")));
    });

    test("a file that is not its database is reported and left as it is", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const strangers = [
        [(file) => writeFileSync(file, "My diary\n".repeat(100)), /not a database/],
        [(file) => writeFileSync(file, "x"), /not a database/],
        [sqliteFile("CREATE TABLE ticket (id)"), /another program/],
        [
          sqliteFile(
            "PRAGMA application_id = 0x4d435053; PRAGMA user_version = 99; CREATE TABLE t (a)",
          ),
          /newer version/,
        ],
      ];
      for (const [write, reason] of strangers) {
        const file = path.join(scratchFolder(), "mine.db");
        write(file);
        const before = readFileSync(file);
        const wire = launchServer(t, launch, { env: { MCP_DATABASE: file } });
        assert.equal(await wire.exited, 1);
        assert.match(wire.stderr, reason);
        assert.ok(wire.stderr.includes(file));
        assert.deepEqual(readFileSync(file), before);
        assert.deepEqual(readdirSync(path.dirname(file)), ["mine.db"]);
      }
    });

    test("a URL in place of a path is refused without its password", async (t) => {
      const { launch } = await variant.shared(fullTickets);
      const wire = launchServer(t, launch, {
        env: { MCP_DATABASE: "postgresql://me:hunter2@127.0.0.1/db" },
      });
      assert.equal(await wire.exited, 1);
      assert.match(wire.stderr, /must be a path/);
      assert.doesNotMatch(wire.stderr, /hunter2/);
    });
  });
}
