// What every runtime does on stdio, whatever the domain.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { connect, eras, launchServer, SUBSCRIPTION_KEY, VERSION_KEY } from "../support/wire.ts";

const list = (id) => JSON.stringify({ jsonrpc: "2.0", id, method: "tools/list" });

export function runtimeSuite(variant) {
  describe(`runtime: ${variant.name}`, () => {
    const project = {};
    before(async () => {
      Object.assign(project, await variant.create());
      await variant.addProbes(project);
    });
    const open = async (t, era) => connect(t, project.launch, { era, env: await variant.data(t) });

    test("a BOM, CRLF, blank lines and a missing final newline are all answered, with LF", async (t) => {
      const wire = launchServer(t, project.launch, { env: await variant.data(t) });
      wire.write(`\ufeff${list(0)}\r\n\r\n${list("")}\n${list("é")}`);
      assert.equal(await wire.end(), 0);
      assert.deepEqual(wire.messages.map(({ id }) => id).sort(), ["", 0, "é"]);
      assert.ok(wire.messages.every(({ result }) => result.tools.length > 0));
      assert.doesNotMatch(wire.stdout, /\r/);
    });

    test("each bad line gets its error, and the server goes on", async (t) => {
      const wire = await open(t);
      const cases = [
        ["not json", -32700, undefined],
        [Buffer.from([0x22, 0xff, 0x22]), -32700, undefined],
        [`[${list(1)}]`, -32600, undefined],
        ["17", -32600, undefined],
        ['{"id":"a","method":"ping"}', -32600, "a"],
        ['{"jsonrpc":"2.0","id":null,"method":"ping"}', -32600, undefined],
        ['{"jsonrpc":"2.0","id":"b","method":"toString"}', -32601, "b"],
        ['{"jsonrpc":"2.0","id":"c","method":"tools/list","params":[]}', -32602, "c"],
        ['{"jsonrpc":"2.0","id":"d","method":"tools/list","params":{"cursor":"x"}}', -32602, "d"],
        ['{"jsonrpc":"2.0","id":"e","method":"tools/call","params":{}}', -32602, "e"],
        [
          '{"jsonrpc":"2.0","id":"f","method":"tools/call","params":{"name":"constructor"}}',
          -32602,
          "f",
        ],
        [
          '{"jsonrpc":"2.0","id":"g","method":"tools/call","params":{"name":"notes_list","arguments":[]}}',
          -32602,
          "g",
        ],
        ['{"jsonrpc":"2.0","id":"h","method":"resources/read","params":{}}', -32602, "h"],
        [
          '{"jsonrpc":"2.0","id":"i","method":"resources/list","params":{"cursor":"0:x"}}',
          -32602,
          "i",
        ],
        ['{"jsonrpc":"2.0","id":"j","method":"ping","params":{"_meta":1}}', -32602, "j"],
        [
          `{"jsonrpc":"2.0","id":"k","method":"ping","params":{"x":"${"x".repeat(11e6)}"}}`,
          -32600,
          undefined,
        ],
      ];
      for (const [line, code, id] of cases) {
        const index = wire.messages.length;
        wire.write(line);
        wire.write("\n");
        const answer = await wire.until(() => wire.messages[index]);
        assert.deepEqual([answer.error?.code, answer.id], [code, id], String(line).slice(0, 100));
      }
      assert.deepEqual(await wire.result("ping"), {});
    });

    test("notifications and stray responses get no answer", async (t) => {
      const wire = await open(t);
      wire.notify("tools/list");
      wire.notify("notifications/unknown");
      wire.notify("notifications/cancelled", { requestId: 999 });
      wire.write('{"jsonrpc":"2.0","id":77,"result":{}}\n');
      await wire.result("ping");
      assert.equal(await wire.end(), 0);
      assert.equal(wire.messages.length, 2);
    });

    test("a legacy handshake answers with the client's version if it is known", async (t) => {
      for (const [asked, given] of [
        ["2024-11-05", "2024-11-05"],
        ["1999-01-01", "2025-11-25"],
      ]) {
        const wire = launchServer(t, project.launch, { env: await variant.data(t) });
        const params = {
          protocolVersion: asked,
          capabilities: {},
          clientInfo: { name: "t", version: "1" },
        };
        const { protocolVersion, capabilities } = await wire.result("initialize", params);
        assert.equal(protocolVersion, given);
        assert.deepEqual(capabilities, project.plan.capabilities);
      }
    });

    test("every modern request has its version checked, and its result says who sent it", async (t) => {
      const wire = await open(t, "modern");
      assert.deepEqual(wire.opening.supportedVersions, ["2026-07-28"]);
      const { resultType, ttlMs, cacheScope, _meta } = await wire.result("resources/list");
      assert.deepEqual([resultType, ttlMs, cacheScope], ["complete", 0, "private"]);
      assert.equal(_meta["io.modelcontextprotocol/serverInfo"].name, "server");
      const { code, data } = await wire.error("tools/list", {
        _meta: { [VERSION_KEY]: "2099-01-01" },
      });
      assert.deepEqual(
        [code, data],
        [-32022, { supported: ["2026-07-28"], requested: "2099-01-01" }],
      );
      const _metaWithout = { "io.modelcontextprotocol/clientCapabilities": undefined };
      assert.equal((await wire.error("tools/list", { _meta: _metaWithout })).code, -32602);
      assert.equal((await wire.error("ping")).code, -32601);
    });

    for (const era of eras) {
      test(`${era}: logic may print, fail, report progress, be cancelled and return any block`, async (t) => {
        const wire = await open(t, era);
        assert.deepEqual(await wire.call("probe_print"), { ok: true });
        await wire.until(() =>
          /stray at import.*stray in a tool.*without a newline/s.test(wire.stderr),
        );

        assert.doesNotMatch(await wire.refusal("probe_crash"), /secret/);
        await wire.until(() => wire.stderr.includes("secret internals"));
        // The language's own way of ending a process by accident.
        assert.doesNotMatch(await wire.refusal("probe_crash", { ms: 1 }), /secret/);

        const { content } = await wire.result("tools/call", { name: "probe_blocks" });
        assert.deepEqual(
          content.map(({ type }) => type),
          ["text", "image", "audio", "resource", "resource_link"],
        );
        assert.deepEqual(JSON.parse(content[0].text), { ok: true });

        const slow = wire.send("tools/call", {
          name: "probe_wait",
          arguments: { ms: 600_000 },
          _meta: { progressToken: 0 },
        });
        const { params } = await wire.notice("notifications/progress");
        assert.deepEqual(
          [params.progressToken, params.progress, params.total, params.message],
          [0, 1, 2, "started"],
        );
        assert.deepEqual(await wire.call("probe_wait"), { ok: true });
        wire.notify("notifications/cancelled", { requestId: slow });
        await wire.until(() => wire.stderr.includes("probe_wait was cancelled"));
        assert.equal(await wire.end(), 0);
        assert.ok(
          !wire.messages.some(({ id }) => id === slow),
          "a cancelled request gets no reply",
        );
        assert.equal(
          wire.messages.filter(({ method }) => method === "notifications/progress").length,
          1,
        );
      });

      test(`${era}: at end of input, calls finish, a slow one is aborted, and the server exits`, async (t) => {
        const wire = await open(t, era);
        const listen =
          era === "modern" &&
          wire.send("subscriptions/listen", { notifications: { resourcesListChanged: true } });
        const quick = Array.from({ length: 20 }, () =>
          wire.send("tools/call", { name: "probe_wait", arguments: { ms: 20 } }),
        );
        const slow = wire.send("tools/call", { name: "probe_wait", arguments: { ms: 600_000 } });
        assert.equal(await wire.end(), 0);
        for (const id of quick)
          assert.deepEqual((await wire.reply(id)).result.structuredContent, { ok: true });
        assert.equal(wire.messages.filter(({ id }) => id === slow).length, 1);
        assert.equal((await wire.reply(slow)).error.code, -32603);
        if (listen) assert.equal((await wire.reply(listen)).result._meta[SUBSCRIPTION_KEY], listen);
      });
    }

    test("it exits when its output is closed", async (t) => {
      const wire = await open(t);
      wire.child.stdout.destroy();
      wire.send("tools/list");
      assert.equal(await wire.exited, 0);
      assert.doesNotMatch(wire.stderr, /^\s+at |Traceback/m);
    });

    test("every schema compiles as strict JSON Schema 2020-12, and the tools are the plan's", async (t) => {
      const { tools } = await (await open(t)).result("tools/list");
      const ajv = addFormats(new Ajv({ strict: true }));
      for (const { inputSchema, outputSchema } of tools) {
        ajv.compile(inputSchema);
        ajv.compile(outputSchema);
      }
      const summary = ({ name, title, description, annotations }) => ({
        name,
        title,
        description,
        annotations,
      });
      const own = tools.filter(({ name }) => !name.startsWith("probe_"));
      assert.deepEqual(own.map(summary), project.plan.tools.map(summary));
    });
  });
}
