// What every HTTP project does, whatever its language. `project` was made with no --auth.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { run, scratchFolder } from "../support/cli.ts";
import { bearer, eventsOf, legacy, modern, serveHttp } from "../support/http.ts";
import { modernMeta, SUBSCRIPTION_KEY, VERSION_KEY } from "../support/wire.ts";

const LIMIT = 4 * 1024 * 1024;
const SECRET = `${"s3cret".repeat(5)},=`;
const create = { name: "notes_create", arguments: { title: "Confidential é😀" } };
const wait = (ms) => ({ name: "wait", arguments: { ms } });
const listen = (notifications) => modern("subscriptions/listen", { notifications });

export function httpSuite(title, project) {
  test(`${title}: serving`, async (t) => {
    const server = await serveHttp(t, project, { MCP_PUBLIC_URL: "", MCP_TOKEN: "" });
    const { send, open, logged, log } = server;

    await t.test("binds loopback, and says that it is open", () => {
      assert.match(server.url, /^http:\/\/127\.0\.0\.1:[1-9]\d+\/mcp$/);
      assert.match(log.join("\n"), /MCP_TOKEN is not set/);
    });

    await t.test("both eras call a tool with no session, and each call is one line", async () => {
      for (const era of [legacy, modern]) {
        const { result, headers } = await send(...era("tools/call", create));
        assert.equal(result.structuredContent.title, create.arguments.title);
        assert.equal(headers["mcp-session-id"], undefined);
      }
      await send(...legacy("tools/call", { name: "forged\nline" }));
      await logged(/ tools\/call forged\?line 200 /);
      const lines = log.filter((line) => line.includes("notes_create"));
      assert.equal(lines.length, 2);
      assert.match(lines[0], /^\d{4}-\S+Z local tools\/call notes_create 200 \d+ms$/);
      assert.doesNotMatch(log.join("\n"), /Confidential|^line/m);
    });

    await t.test("only modern clients are promised change notices", async () => {
      const clientInfo = { name: "test", version: "1" };
      const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
      const { resources } = (await send(...legacy("initialize", hello))).result.capabilities;
      assert.deepEqual(resources, { subscribe: false, listChanged: false });
      const subscribed = await send(...legacy("resources/subscribe", { uri: "notes://1" }));
      assert.equal(subscribed.error.code, -32601);
      const filter = { notifications: { resourceSubscriptions: ["probe://legacy"] } };
      assert.equal((await send(...legacy("subscriptions/listen", filter))).error.code, -32601);
      const { capabilities } = (await send(...modern("server/discover"))).result;
      assert.deepEqual(capabilities.resources, { subscribe: true, listChanged: true });
    });

    await t.test("each of two listeners hears once of what it asked for", async () => {
      const [record, both] = await Promise.all([
        open(...listen({ resourceSubscriptions: ["notes://1", "notes://1", "other://1"] })),
        open(...listen({ resourceSubscriptions: ["notes://1"], resourcesListChanged: true })),
      ]);
      const [fromRecord, fromBoth] = [eventsOf(record), eventsOf(both)];
      for (const next of [fromRecord, fromBoth])
        assert.match((await next()).method, /acknowledged/);
      const update = { name: "notes_update", arguments: { id: 1, body: "New" } };
      await send(...legacy("tools/call", update));
      for (const next of [fromRecord, fromBoth]) {
        const { method, params } = await next();
        assert.equal(method, "notifications/resources/updated");
        assert.deepEqual(params, { uri: "notes://1", _meta: { [SUBSCRIPTION_KEY]: 1 } });
      }
      await send(...modern("tools/call", create));
      assert.equal((await fromBoth()).method, "notifications/resources/list_changed");
      record.destroy();
      both.destroy();
      assert.equal(await fromRecord(), undefined);
    });

    await t.test("a resource is watched once, until its last listener goes", async () => {
      const first = await open(...listen({ resourceSubscriptions: ["probe://a", "probe://b"] }));
      const second = await open(...listen({ resourceSubscriptions: ["probe://a"] }));
      first.destroy();
      await logged(/^stopped b/);
      const events = () => log.filter((line) => /^(watching|stopped)/.test(line)).sort();
      assert.deepEqual(events(), ["stopped b", "watching a", "watching b"]);
      second.destroy();
      await logged(/^stopped a/);
      const many = Array.from({ length: 1001 }, (_, index) => `probe://${index}`);
      assert.equal((await send(...listen({ resourceSubscriptions: many }))).error.code, -32602);
      assert.equal((await send(...listen({ resourceSubscriptions: "a" }))).error.code, -32602);
      assert.equal(events().length, 4);
    });

    await t.test("hanging up cancels a call", async () => {
      for (const [index, era] of [legacy, modern].entries()) {
        const [body, headers] = era("tools/call", wait(600_000 + index));
        const hangUp = new AbortController();
        open(body, headers, { signal: hangUp.signal }).catch(() => {});
        await logged(new RegExp(`^waiting 60000${index}`));
        hangUp.abort();
        await logged(new RegExp(`^woke 60000${index}`));
      }
      await logged(/ tools\/call wait abandoned /);
    });

    await t.test("a body must be one well-formed request", async () => {
      const [call] = legacy("tools/call", create);
      const noCapabilities = { "io.modelcontextprotocol/clientCapabilities": undefined };
      const future = { "mcp-protocol-version": "2099-01-01" };
      for (const [code, body, headers] of [
        [-32700, "{"],
        [-32700, ""],
        [-32700, Buffer.from(call.replace("😀", ""), "latin1")],
        [-32600, `[${call}]`],
        [-32600, "null"],
        [-32600, call.replace('"id":1', '"id":1.5')],
        [-32600, call.replace('"id":1', '"id":null')],
        [-32600, call.replace('"2.0"', '"1.0"')],
        [-32602, ...legacy("tools/list", { cursor: "x" })],
        [-32602, ...modern("prompts/list", { cursor: "x" })],
        [-32602, ...modern("tools/list", { _meta: noCapabilities })],
        [-32602, ...modern("tools/call", { name: "unknown" })],
        [-32602, ...legacy("tools/call", { name: "unknown" })],
        [-32022, ...modern("tools/list", { _meta: { [VERSION_KEY]: "2099-01-01" } }, future)],
        [-32020, ...legacy("tools/list", { _meta: modernMeta })],
        [-32020, ...modern("tools/call", create, { "mcp-name": "notes_list" })],
      ]) {
        const reply = await send(body, headers);
        assert.equal(reply.error?.code, code, `${body}\n${reply.body}`);
      }
      for (const params of [[], { _meta: 1 }]) {
        assert.equal((await send(...legacy("tools/list", params))).status, 400);
      }
      assert.ok((await send(`\ufeff${call}`)).result.structuredContent);
    });

    await t.test("the harmless variations of real clients are served", async () => {
      const call = { name: "wait", arguments: { ms: 0 }, _meta: { progressToken: 1 } };
      for (const era of [legacy, modern]) {
        for (const accept of ["*/*", "application/json", "application/*", undefined]) {
          const { headers, body } = await send(...era("tools/call", call, { accept }));
          assert.match(headers["content-type"], /^application\/json/, accept);
          assert.deepEqual(JSON.parse(body).result.structuredContent, {});
        }
        for (const [headers, route] of [
          [{ accept: "text/event-stream" }],
          [{ accept: "Text/Event-Stream;q=0.9,application/json" }],
          [{ "content-type": "Application/JSON; charset=UTF-8" }],
          [{ "mcp-session-id": "from-another-server" }],
          [{}, "/mcp/"],
          [{}, "/mcp?client=1"],
        ]) {
          const { result, body } = await send(...era("tools/list", { cursor: null }, headers), {
            route,
          });
          assert.ok(result?.tools, `${JSON.stringify([headers, route])}: ${body}`);
        }
      }
      const [body, headers] = listen({ resourcesListChanged: true });
      const stream = await open(body, { ...headers, accept: "*/*" });
      assert.match((await eventsOf(stream)()).method, /acknowledged/);
      stream.destroy();
      for (const unanswered of [{ method: "notifications/initialized" }, { id: 1, result: {} }]) {
        const message = JSON.stringify({ jsonrpc: "2.0", ...unanswered });
        assert.equal((await send(message, { accept: "*/*" })).status, 202);
      }
    });

    await t.test("a body may hold 4 MiB, declared or not", async () => {
      const [ping] = legacy("ping");
      assert.deepEqual((await send(ping.padEnd(LIMIT))).result, {});
      assert.equal((await send(ping.padEnd(LIMIT + 1))).status, 413);
      assert.equal((await send([ping, " ".repeat(LIMIT), " ".repeat(LIMIT)])).status, 413);
    });

    await t.test("Host and Origin must be local, except for the health route", async () => {
      const status = async (headers) => (await send(...legacy("ping", {}, headers))).status;
      assert.equal(await status({ host: "localhost:1", origin: "http://localhost:6274" }), 200);
      for (const host of ["mcp.example.com", "localhost.example.com", "127.0.0.1.example.com"]) {
        assert.equal(await status({ host }), 403, host);
        assert.equal(await status({ origin: `http://${host}` }), 403, host);
      }
      for (const origin of ["null", "http://["]) assert.equal(await status({ origin }), 403);
      const get = (route, headers) => send(undefined, headers, { method: "GET", route });
      assert.equal((await get("/health", { host: "replica-1" })).status, 200);
      assert.equal((await get("/mcp")).status, 405);
      assert.equal((await get("/")).status, 404);
    });

    await t.test("SIGTERM finishes calls, completes listeners, and exits 0", async () => {
      const next = eventsOf(await open(...listen({ resourcesListChanged: true })));
      const calls = [legacy, modern].map((era) => send(...era("tools/call", wait(700))));
      await logged(/^waiting 700/, 2);
      server.child.kill();
      for (const { result } of await Promise.all(calls)) {
        assert.deepEqual(result.structuredContent, {});
      }
      await next();
      assert.equal((await next()).result.resultType, "complete");
      assert.equal(await server.exited, 0);
      assert.doesNotMatch(log.join("\n"), /Traceback|\n\s+at /);
    });
  });

  test(`${title}: a token, a public name and a rate limit`, async (t) => {
    const { send, log, logged } = await serveHttp(t, project, {
      MCP_TOKEN: `${SECRET}\r\n`,
      MCP_PUBLIC_URL: "https://MCP.example.com:8443/mcp/",
      MCP_RATE_LIMIT: "5",
    });
    const ping = (headers) => send(...legacy("ping", {}, headers));
    const own = { host: "mcp.example.com:8443", origin: "https://mcp.example.com:8443" };
    const withoutToken = ["", "Bearer ", SECRET];
    for (const authorization of [...withoutToken, `Bearer ${SECRET.slice(0, -1)}`, "Bearer é"]) {
      const { status, headers } = await ping({ authorization });
      assert.equal(status, 401, authorization);
      assert.match(headers["www-authenticate"], /^Bearer /);
      const hasErrorCode = headers["www-authenticate"].includes('error="invalid_token"');
      assert.equal(hasErrorCode, !withoutToken.includes(authorization), authorization);
    }
    assert.equal((await ping({})).status, 429);
    for (let count = 0; count < 5; count++) {
      assert.equal((await ping({ ...own, ...bearer(SECRET) })).status, 200);
    }
    const { status, headers } = await ping({ ...bearer(SECRET), "x-forwarded-for": "::2" });
    assert.equal(status, 429);
    assert.ok(headers["retry-after"] >= 1 && headers["retry-after"] <= 60);
    await logged(/ 429 /, 2);
    assert.doesNotMatch(log.join("\n"), /s3cret/);
  });

  test(`${title}: SIGTERM right after the start exits 0`, async (t) => {
    const { child, exited } = await serveHttp(t, project, {}, ["--bind", "localhost"]);
    child.kill();
    assert.equal(await exited, 0);
  });

  test(`${title}: settings that cannot work are named`, async (t) => {
    const { port } = new URL((await serveHttp(t, project)).url);
    const { command, args, env: launchEnv } = project.launch;
    for (const [flags, env, reason] of [
      // The guard does not know this spelling of loopback, and a broken one would expose nothing.
      ["--http --port 0 --bind 127.1", {}, /Set MCP_TOKEN/],
      ["--http --port 0", { MCP_PUBLIC_URL: "https://mcp.example.com" }, /Set MCP_TOKEN/],
      ["--http --port 0", { MCP_PUBLIC_URL: "mcp.example.com" }, /MCP_PUBLIC_URL must/],
      ["--http --port 0", { MCP_TOKEN: `${SECRET} two` }, /MCP_TOKEN must/],
      ["--http --port 0", { MCP_TOKEN: SECRET.slice(1) }, /MCP_TOKEN must.*32/],
      ["--http --port 0", { MCP_RATE_LIMIT: "0" }, /MCP_RATE_LIMIT must/],
      ["--http --port 70000", {}, /--port must/],
      [`--http --port ${port}`, {}, /Try another --port/],
      ["--port 0", {}, /need --http/],
      ["--htp", {}, /--htp/],
    ]) {
      const store = { MCP_DATABASE: path.join(scratchFolder(), "store.db") };
      const { status, stderr } = await run(command, [...args, ...flags.split(" ")], {
        env: { ...launchEnv, ...store, ...env },
        timeout: 60_000,
      });
      assert.ok(status > 0, flags);
      assert.match(stderr, reason);
      assert.doesNotMatch(stderr, /Traceback|\n\s+at /);
    }
  });
}
