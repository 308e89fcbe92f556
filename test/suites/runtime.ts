// What every runtime does on stdio, whatever the domain.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import {
  connect,
  eras,
  launchServer,
  modernMeta,
  SUBSCRIPTION_KEY,
  VERSION_KEY,
} from "../support/wire.ts";

const list = (id) => JSON.stringify({ jsonrpc: "2.0", id, method: "tools/list" });

const longText = { name: "probe_text", arguments: { length: 32_000 } };

const UNEXPECTED = "The server failed unexpectedly. Its log has the details.";

const DOTENV = String.raw`PROBE_PLAIN=first
# A comment, with 'quotes' and A=1

export PROBE_SPACED = two words  # a comment
  PROBE_HASH=a#b=c
PROBE_DOUBLE="a \"b\" # c\nd\\e\q" # a comment
PROBE_SINGLE='C:\new\$HOME # "x"'
PROBE_PATH=C:\new\table
PROBE_LINES="one
two"
PROBE_EMPTY=
PROBE_UNSET= # a comment
PROBE_REAL=file
PROBE_PLAIN=it's $HOME`.concat("\nPROBE_ACCENT=café");

const DOTENV_VALUES = {
  PROBE_PLAIN: "it's $HOME",
  PROBE_SPACED: "two words",
  PROBE_HASH: "a#b=c",
  PROBE_DOUBLE: 'a "b" # c\nd\\e\\q',
  PROBE_SINGLE: 'C:\\new\\$HOME # "x"',
  PROBE_PATH: "C:\\new\\table",
  PROBE_LINES: "one\ntwo",
  PROBE_ACCENT: "café",
};

/** An SDK is left to word its errors, and to treat lines that no host sends, in its own way. */
export function runtimeSuite(variant, { isSdk = false } = {}) {
  const stdlibTest = isSdk ? () => {} : test;

  describe(`runtime: ${variant.name}`, { concurrency: 4 }, () => {
    const project = {};
    before(async () => {
      Object.assign(project, await variant.create());
      await variant.addProbes(project);
    });
    // One of these tests writes a .env file, which the others must not read.
    const dataOf = async (t) => ({ ...(await variant.data(t)), MCP_NO_ENV_FILES: "1" });
    const open = async (t, era) => connect(t, project.launch, { era, env: await dataOf(t) });

    test("CRLF, blank lines and a missing final newline are all answered, with LF", async (t) => {
      const wire = launchServer(t, project.launch, { env: await dataOf(t) });
      const bom = isSdk ? "" : "\ufeff";
      wire.write(`${bom}${list(0)}\r\n\r\n${list("")}\n${list("é")}`);
      assert.equal(await wire.end(), 0);
      assert.deepEqual(wire.messages.map(({ id }) => id).sort(), ["", 0, "é"]);
      assert.ok(wire.messages.every(({ result }) => result.tools.length > 0));
      assert.doesNotMatch(wire.stdout, /\r/);
    });

    test("no bad or huge line ends the connection", async (t) => {
      const wire = await open(t);
      for (const line of ["not json", "17", `[${list(90)}]`, JSON.stringify("x".repeat(11e6))]) {
        wire.write(`${line}\n`);
      }
      assert.deepEqual(await wire.result("ping"), {});
      assert.equal((await wire.error("tools/list", { cursor: "x" })).code, -32602);
    });

    stdlibTest("each bad line gets its error, and the server goes on", async (t) => {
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
        const wire = launchServer(t, project.launch, { env: await dataOf(t) });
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

        assert.equal(await wire.refusal("probe_crash"), UNEXPECTED);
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

    test("arguments are tidied for the way that models and hosts send them", async (t) => {
      const wire = await open(t);
      for (const [sent, received] of [
        [
          { count: "5", flag: "true" },
          { count: 5, flag: true },
        ],
        [
          { numbers: '[1, "2.5"]', nested: "{}" },
          { numbers: [1, 2.5], nested: { size: 3 } },
        ],
        [{ text: "5", either: "5", words: ["true"] }],
        [{ count: null, flag: "", text: " \n", numbers: null }, {}],
        [{ blank: "", nullable: null, anything: null, other: null }],
        [{ anything: { kept: [null, ""] }, other: "[1]" }],
        [{ shape: { x: "5" } }],
        [{ shape: { x: "6" } }, { shape: { x: 6 } }],
      ]) {
        assert.deepEqual(await wire.call("probe_echo", sent), received ?? sent);
      }
      for (const [sent, reason] of [
        [{ count: "5.5" }, /count must be of type integer/],
        [{ count: "five", flag: "1" }, /count must be .*flag must be /],
        [{ text: 5 }, /text must be of type string/],
        [{ either: true }, /either must be of type string or integer/],
        [{ words: ["a", "B"] }, /words\[1\] must match the pattern/],
        [{ words: [""] }, /words\[0\] must not be blank/],
        [{ text: "a\0" }, /text must be text/],
        [{ nested: { sise: 1 } }, /nested\.sise is unknown \(known: size\)/],
        [{ shape: {} }, /shape\.x is required/],
      ]) {
        assert.match(await wire.refusal("probe_echo", sent), reason);
      }

      await wire.call("notes_create", { title: "First" });
      assert.equal((await wire.call("notes_get", { id: "1" })).title, "First");
      for (const method of ["tools/list", "prompts/list", "resources/list"]) {
        assert.deepEqual(await wire.result(method, { cursor: null }), await wire.result(method));
      }
      const listed = await wire.result("tools/call", { name: "notes_list", arguments: null });
      assert.equal(listed.structuredContent.items.length, 1);
      if (!isSdk) assert.deepEqual(await wire.result("ping", null), {});
    });

    test("a result is plain text without an output schema, and is checked against one", async (t) => {
      const wire = await open(t);
      const plain = await wire.result("tools/call", {
        name: "probe_text",
        arguments: { length: 2 },
      });
      assert.deepEqual(plain.content, [{ type: "text", text: "xx" }]);
      assert.equal(plain.structuredContent, undefined);
      assert.equal(await wire.refusal("probe_wrong"), UNEXPECTED);
      await wire.until(() => /probe_wrong.*ok must be of type boolean/.test(wire.stderr));
    });

    test("a resource and a prompt may return a string, and say that they are external", async (t) => {
      const wire = await open(t);
      const { contents } = await wire.result("resources/read", { uri: "probe://caf%C3%A9" });
      assert.equal(contents[0].text, "Read café");
      const params = { name: "probe_prompt", arguments: { who: "Ada", how: "" } };
      assert.deepEqual((await wire.result("prompts/get", params)).messages, [
        { role: "user", content: { type: "text", text: "Greet Ada kindly" } },
      ]);
      const { resourceTemplates } = await wire.result("resources/templates/list");
      const { prompts } = await wire.result("prompts/list");
      const external = [...resourceTemplates, ...prompts].filter(
        ({ _meta }) => _meta?.["create-mcp-server/external"] === true,
      );
      assert.deepEqual(
        external.map(({ name }) => name),
        ["probe", "probe_prompt"],
      );
    });

    stdlibTest("no error repeats a huge input whole", async (t) => {
      const wire = await open(t);
      const huge = "x".repeat(3e6);
      const argument = { name: "a", value: "" };
      for (const [method, params] of [
        [huge, {}],
        ["tools/call", { name: huge }],
        ["tools/call", { name: "notes_list", arguments: { [huge]: 1 } }],
        ["tools/call", { name: "notes_list", arguments: { cursor: huge } }],
        ["tools/call", { name: "probe_refuse", arguments: { text: huge } }],
        ["tools/call", { name: "probe_echo", arguments: { numbers: Array(1e5).fill(true) } }],
        ["resources/read", { uri: `notes://${huge}` }],
        ["resources/subscribe", { uri: huge }],
        ["resources/list", { cursor: `0:${huge}` }],
        ["prompts/get", { name: huge }],
        ["prompts/get", { name: "probe_prompt", arguments: { who: "a", [huge]: 1 } }],
        ["prompts/get", { name: "review_note", arguments: { note_id: huge } }],
        ["completion/complete", { ref: { type: "ref/prompt", name: huge }, argument }],
        ["tools/list", { _meta: { ...modernMeta, [VERSION_KEY]: huge } }],
      ]) {
        const reply = await wire.exchange(method, params);
        const sent = JSON.stringify([method, params]).slice(0, 100);
        assert.ok(reply.error ?? reply.result.isError, sent);
        assert.ok(JSON.stringify(reply).length < 40_000, sent);
      }
    });

    stdlibTest(
      "a connection has 10,000 subscriptions, and a failed poll does not end it",
      async (t) => {
        const wire = await open(t, "modern");
        const listen = (resourceSubscriptions) =>
          wire.send("subscriptions/listen", { notifications: { resourceSubscriptions } });
        const many = listen(Array.from({ length: 9999 }, (_, index) => `probe://${index}`));
        listen(["probe://failing"]);
        await wire.until(() => wire.stderr.includes("a poll failed"));
        const { error } = await wire.reply(listen(["probe://last"]));
        assert.equal(error.code, -32602);
        assert.match(error.message, /10,?000/);

        wire.notify("notifications/cancelled", { requestId: many });
        const from = wire.messages.length;
        const again = listen(["probe://last"]);
        const { params } = await wire.notice("notifications/subscriptions/acknowledged", from);
        assert.equal(params._meta[SUBSCRIPTION_KEY], again);
      },
    );

    for (const era of eras) {
      test(`${era}: a change is announced once to each subscription, until it ends`, async (t) => {
        const wire = await open(t, era);
        const uri = "notes://1";
        await wire.call("notes_create", { title: "First" });
        const notifications = { resourceSubscriptions: [uri], resourcesListChanged: true };
        const listen = era === "modern" && wire.send("subscriptions/listen", { notifications });
        if (listen) await wire.notice("notifications/subscriptions/acknowledged");
        else await wire.result("resources/subscribe", { uri });

        const from = wire.messages.length;
        await wire.call("notes_update", { id: 1, title: "Second" });
        const { params } = await wire.notice("notifications/resources/updated", from);
        assert.deepEqual([params.uri, params._meta?.[SUBSCRIPTION_KEY] ?? false], [uri, listen]);
        await wire.call("notes_create", { title: "Another" });
        await wire.notice("notifications/resources/list_changed", from);

        if (listen) wire.notify("notifications/cancelled", { requestId: listen });
        else await wire.result("resources/unsubscribe", { uri });
        await wire.call("notes_update", { id: 1, title: "Third" });
        await wire.end();
        const updates = wire.messages.filter(({ method }) => method?.endsWith("/updated"));
        assert.equal(updates.length, 1);
      });
    }

    test("input pauses while the client reads nothing, and no reply is lost", async (t) => {
      const wire = await open(t);
      const runs = () => wire.stderr.split("probe_text ran").length - 1;
      wire.child.stdout.pause();
      const ids = Array.from({ length: 1000 }, () => wire.send("tools/call", longText));
      await wire.until(runs);
      for (let seen = 0; seen < runs(); await sleep(300)) seen = runs();
      assert.ok(runs() < 500, `${runs()} calls ran`);

      wire.child.stdout.resume();
      assert.equal(await wire.end(), 0);
      for (const id of ids)
        assert.equal((await wire.reply(id)).result.content[0].text.length, 32_000);
    });

    test("a signal lets calls finish, aborts a slow one, and exits normally", {
      concurrency: true,
    }, async (t) => {
      const stopped = (signal) => async (t) => {
        const wire = await open(t);
        const [quick, slow] = [200, 600_000].map((ms) =>
          wire.send("tools/call", {
            name: "probe_wait",
            arguments: { ms },
            _meta: { progressToken: ms },
          }),
        );
        await wire.until(() =>
          wire.messages.some(({ params }) => params?.progressToken === 600_000),
        );
        wire.child.kill(signal);
        assert.equal(await wire.exited, 0);
        assert.deepEqual((await wire.reply(quick)).result.structuredContent, { ok: true });
        assert.equal((await wire.reply(slow)).error.code, -32603);
        assert.match(wire.stderr, /exit handlers ran/);
      };
      const stoppedWhileFull = async (t) => {
        const wire = await open(t);
        wire.child.stdout.pause();
        for (let count = 0; count < 200; count++) wire.send("tools/call", longText);
        await wire.until(() => wire.stderr.split("probe_text ran").length > 10);
        wire.child.kill("SIGTERM");
        await wire.until(() => wire.stderr.includes("exit handlers ran"));
        wire.child.stdout.destroy();
        assert.equal(await wire.exited, 0);
      };
      await Promise.all([
        t.test("SIGTERM", stopped("SIGTERM")),
        t.test("SIGINT", stopped("SIGINT")),
        t.test("while nobody reads the output", stoppedWhileFull),
      ]);
    });

    test("variables come from the environment, then .env, then the local file", async (t) => {
      const [dotenv, local] = [".env", ".mcp-server.local.json"].map((name) =>
        path.join(project.dir, name),
      );
      t.after(() => Promise.all([dotenv, local].map((file) => rmSync(file, { force: true }))));
      const start = async (env) =>
        launchServer(t, project.launch, { env: { ...(await variant.data(t)), ...env } });
      const variablesWith = async (env) => (await start(env)).call("probe_env");

      const fromLocal = { PROBE_PLAIN: "local", PROBE_EMPTY: "local", PROBE_LOCAL: "local" };
      writeFileSync(local, `\ufeff${JSON.stringify({ env: fromLocal })}`);
      const expected = { ...fromLocal, ...DOTENV_VALUES, PROBE_REAL: "real" };
      const windows = `\ufeff${DOTENV.replaceAll("\n", "\r\n")}`;
      for (const saved of [DOTENV, windows, Buffer.from(windows, "utf16le")]) {
        writeFileSync(dotenv, saved);
        assert.deepEqual(await variablesWith({ PROBE_REAL: "real", PROBE_PLAIN: "" }), expected);
      }
      assert.deepEqual(await variablesWith({ MCP_NO_ENV_FILES: "1" }), {});

      const fromCompose = { PROBE_A: "'$a'", PROBE_B: '"$b" # why', PROBE_C: "it's $c" };
      assert.deepEqual(
        await variablesWith({ ...fromCompose, MCP_NO_ENV_FILES: "1", MCP_UNQUOTE: "1" }),
        { PROBE_A: "$a", PROBE_B: "$b", PROBE_C: "it's $c" },
      );

      for (const [saved, reason] of [
        ["A=1\nB secret\n", /\.env, line 2/],
        ['A=1\n\nB="secret\n', /\.env, line 3/],
        [Buffer.from("A=secret café", "latin1"), /\.env.*UTF-8/],
      ]) {
        writeFileSync(dotenv, saved);
        const wire = await start();
        assert.equal(await wire.end(), 1);
        assert.match(wire.stderr, reason);
        assert.doesNotMatch(wire.stderr, /secret|^\s+at |Traceback/m);
      }
    });

    test("it exits when its output is closed", async (t) => {
      const wire = await open(t);
      wire.child.stdout.destroy();
      wire.send("tools/list");
      assert.equal(await wire.exited, 0);
      assert.doesNotMatch(wire.stderr, /^\s+at |Traceback/m);
    });

    test("every schema compiles as strict JSON Schema 2020-12, and the tools are the plan's", async (t) => {
      const { tools } = await (await open(t)).result("tools/list");
      const ajv = addFormats(new Ajv({ strict: true, allowUnionTypes: true }));
      for (const { inputSchema, outputSchema } of tools) {
        ajv.compile(inputSchema);
        if (outputSchema) ajv.compile(outputSchema);
      }
      const summary = ({ name, title, description, annotations }) => ({
        name,
        title,
        description,
        annotations,
      });
      const own = tools.filter(({ name }) => !name.startsWith("probe_"));
      const planned = project.plan.tools.toSorted((a, b) => (a.name < b.name ? -1 : 1));
      assert.deepEqual(own.map(summary), planned.map(summary));
    });
  });
}
