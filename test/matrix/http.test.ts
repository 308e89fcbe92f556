// HTTP projects as their owners and real clients meet them, and what takes too long for `npm test`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import {
  Client,
  ClientCredentialsProvider,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { run } from "../support/cli.ts";
import {
  bearer,
  generators,
  legacy,
  modern,
  probedProject,
  serveHttp,
  TOKEN,
} from "../support/http.ts";
import { startIssuer } from "../support/issuer.ts";
import { assertRan, generate } from "../support/project.ts";
import { provided } from "../support/provided.ts";

const languages = ["typescript", "python"];
const info = { name: "test", version: "1" };
const read = ({ dir }, file) => readFileSync(path.join(dir, file), "utf8");

for (const language of languages) {
  test(`${language}: the official clients of both eras work with a token`, async (t) => {
    const project = await probedProject(language, ["--auth", "token"]);
    await assert.rejects(serveHttp(t, project), /Set MCP_TOKEN/);
    const { url } = await serveHttp(t, project, { MCP_TOKEN: TOKEN });
    const options = { requestInit: { headers: bearer(TOKEN) } };
    const listener = new Client(info, { versionNegotiation: { mode: "auto" } });
    const writer = new LegacyClient(info);
    await listener.connect(new StreamableHTTPClientTransport(new URL(url), options));
    await writer.connect(new LegacyTransport(new URL(url), options));
    t.after(() => Promise.all([listener.close(), writer.close()]));

    await listener.callTool({ name: "notes_create", arguments: { title: "First" } });
    const heard = new Promise((resolve) =>
      listener.setNotificationHandler("notifications/resources/updated", resolve),
    );
    await listener.listen({ resourceSubscriptions: ["notes://1"] });
    await writer.callTool({ name: "notes_update", arguments: { id: 1, title: "Second" } });
    assert.equal((await heard).params.uri, "notes://1");
    const { contents } = await listener.readResource({ uri: "notes://1" });
    assert.equal(JSON.parse(contents[0].text).title, "Second");
  });

  test(`${language}: the official client finds the issuer from a 401, and signs in`, async (t) => {
    const { url: issuer, env, documents, sign } = await startIssuer(t);
    Object.assign(documents.get("/.well-known/oauth-authorization-server/tenant"), {
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      response_types_supported: ["code"],
    });
    documents.set("/tenant/token", { access_token: await sign(), token_type: "Bearer" });
    const project = await generators[language](["--transport", "http", "--auth", "oauth"]);
    const { url } = await serveHttp(t, project, env);
    const authProvider = new ClientCredentialsProvider({
      clientId: "test",
      clientSecret: "test",
      expectedIssuer: issuer,
    });
    const client = new Client(info, { versionNegotiation: { mode: "auto" } });
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
    t.after(() => client.close());
    const created = await client.callTool({ name: "notes_create", arguments: { title: "First" } });
    assert.equal(created.structuredContent.id, 1);
  });

  test(`${language}: a server that only reads asks for no scope to write`, async (t) => {
    const flags = ["--domain", "blank", "--transport", "http", "--auth", "oauth"];
    const { env } = await startIssuer(t);
    const { send } = await serveHttp(t, await generators[language](flags), env);
    const { headers } = await send(...modern("server/discover"));
    assert.match(headers["www-authenticate"], /scope="mcp:read"/);
    const route = "/.well-known/oauth-protected-resource/mcp";
    const metadata = await send(undefined, {}, { method: "GET", route });
    assert.deepEqual(metadata.scopes_supported, ["mcp:read"]);
  });

  test(`${language}: HTTP changes no source outside the runtime`, async () => {
    const flags = ["--language", language, "--runtime", "sdk"];
    const stdio = await generate(flags);
    const http = await generate([...flags, "--transport", "http"]);
    const sources = stdio.files.filter(
      (file) => /^src\//.test(file) && !/\/(main|__main__|serve)\./.test(file),
    );
    assert.ok(sources.length > 10);
    for (const file of sources) assert.equal(read(http, file), read(stdio, file), file);
  });
}

test("idle streams and slow calls are kept alive, and SIGTERM ends an endless call", async (t) => {
  const each = async (language) => {
    const project = await probedProject(language);
    const [idle, busy] = await Promise.all([serveHttp(t, project), serveHttp(t, project)]);
    const notifications = { resourcesListChanged: true };
    const stream = await idle.open(...modern("subscriptions/listen", { notifications }));
    await once(stream, "data");
    const comment = once(stream, "data", { signal: AbortSignal.timeout(40_000) });
    const slow = { name: "wait", arguments: { ms: 17_000 } };
    const slowCalls = [legacy, modern].map((era) => idle.send(...era("tools/call", slow)));

    for (const era of [legacy, modern]) {
      busy.send(...era("tools/call", { name: "wait", arguments: { ms: 600_000 } })).catch(() => {});
    }
    await busy.logged(/^waiting/, 2);
    const started = performance.now();
    busy.child.kill();
    assert.equal(await busy.exited, 0);
    const seconds = (performance.now() - started) / 1000;
    assert.ok(seconds > 7.9 && seconds < 20, `${language} took ${seconds} s`);
    await busy.logged(/^woke/, 2);
    assert.match(String(await comment), /^:/);
    for (const { body, result } of await Promise.all(slowCalls)) {
      assert.match(body, /^:/);
      assert.deepEqual(result.structuredContent, {});
    }
  };
  await Promise.all(languages.map(each));
});

// layers.test.ts lints these. Here each kind of authorization runs the tests that come with it.
for (const [language, flags] of [
  ["typescript", "--domain tickets --auth oauth"],
  ["typescript", "--domain files --auth token"],
  ["typescript", "--domain database"],
  ["python", "--domain notes --auth oauth"],
  ["python", "--domain blank --auth token"],
]) {
  test(`${language} ${flags} passes its own HTTP tests`, async () => {
    const node = language === "typescript" ? ["--node", "22"] : [];
    const project = await generators[language]([
      "--transport",
      "http",
      ...node,
      ...flags.split(" "),
    ]);
    const cwd = project.dir;
    if (language === "typescript") {
      assertRan(await run(provided("NODE_22"), ["--test", "test/http.test.ts"], { cwd }));
    } else {
      const discover = ["-m", "unittest", "discover", "-s", "tests/http", "-t", "."];
      assertRan(await run(project.test.command, discover, { cwd }));
    }
    const code = project.files.filter((file) => /\.(ts|py)$/.test(file));
    const all = code.map((file) => read(project, file)).join("");
    assert.equal(all.includes("MCP_TOKEN"), !flags.includes("oauth"));
    assert.equal(all.includes("MCP_OAUTH"), flags.includes("oauth"));
  });
}
