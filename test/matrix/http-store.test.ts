// Over HTTP the SDKs run the calls, and other code than on stdio handles a signal.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { pythonOn, typescriptOn } from "../suites/implementations.ts";
import { legacy, serveHttp } from "../support/http.ts";

for (const variant of [typescriptOn(24, "sdk"), pythonOn("sdk")]) {
  test(`${variant.name}: a lock holds up only writes, and SIGTERM leaves one file`, async (t) => {
    const { MCP_DATABASE } = await variant.data(t);
    const project = await variant.create(["--transport", "http"]);
    const { send, child, exited } = await serveHttp(t, project, { MCP_DATABASE });
    async function call(name, args) {
      const { result } = await send(...legacy("tools/call", { name, arguments: args }));
      assert.ok(!result.isError, result.content[0].text);
      return result.structuredContent;
    }
    await call("notes_create", { title: "First" });

    const holder = new DatabaseSync(MCP_DATABASE, { timeout: 10_000 });
    holder.exec("BEGIN IMMEDIATE");
    // More than Python has threads.
    const writes = Array.from({ length: 80 }, () => call("notes_create", { title: "Later" }));
    await sleep(1000);
    assert.equal((await send(undefined, {}, { method: "GET", route: "/health" })).status, 200);
    assert.equal((await call("notes_list", {})).items.length, 1);
    holder.close();
    await Promise.all(writes);

    child.kill("SIGTERM");
    assert.equal(await exited, 0);
    assert.equal(existsSync(`${MCP_DATABASE}-wal`), false);
    const store = new DatabaseSync(MCP_DATABASE);
    t.after(() => store.close());
    assert.equal(store.prepare("SELECT count(*) AS count FROM note").get().count, 81);
  });
}
