// What every project made with --auth oauth does, whatever its language.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exportSPKI, generateKeyPair, UnsecuredJWT } from "jose";
import { bearer, eventsOf, legacy, modern, serveHttp } from "../support/http.ts";
import { AUDIENCE, startIssuer } from "../support/issuer.ts";

const create = { name: "notes_create", arguments: { title: "Note" } };
const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;

export function oauthSuite(title, project) {
  test(`${title}: OAuth`, async (t) => {
    const issuer = await startIssuer(t);
    const { sign, documents } = issuer;
    const env = { ...issuer.env, MCP_PUBLIC_URL: "https://mcp.example.com", MCP_TOKEN: "unused" };
    const { send, open, log, logged } = await serveHttp(t, project, env);
    const list = (token) => send(...legacy("tools/list", {}, bearer(token)));
    const metadataPath = "/.well-known/oauth-protected-resource/mcp";
    const link = `resource_metadata="https://mcp.example.com${metadataPath}"`;

    await t.test("an issuer that is down or misnamed is no fault of the token", async () => {
      const where = "/.well-known/oauth-authorization-server/tenant";
      const metadata = documents.get(where);
      documents.delete(where);
      assert.equal((await list(await sign())).status, 500);
      documents.set(where, { ...metadata, issuer: `${issuer.url}/` });
      assert.equal((await list(await sign())).status, 500);
      await logged(/MCP_OAUTH_ISSUER/);
      documents.set(where, metadata);
      assert.equal((await list(await sign())).status, 200);
      assert.deepEqual([...issuer.userAgents], ["server/0.1.0"]);
    });

    await t.test("a 401 leads to the metadata, which has the public name", async () => {
      const { status, headers } = await send(...modern("server/discover"));
      assert.equal(status, 401);
      assert.ok(headers["www-authenticate"].includes(link), headers["www-authenticate"]);
      assert.match(headers["www-authenticate"], /scope="mcp:read mcp:write"/);
      assert.doesNotMatch(headers["www-authenticate"], /error/);
      for (const route of [metadataPath, "/.well-known/oauth-protected-resource"]) {
        const metadata = await send(undefined, {}, { method: "GET", route });
        assert.equal(metadata.resource, AUDIENCE);
        assert.deepEqual(metadata.authorization_servers, [issuer.url]);
        assert.deepEqual(metadata.scopes_supported, ["mcp:read", "mcp:write"]);
      }
    });

    await t.test("tokens pass as issuers make them", async () => {
      for (const token of [
        await sign({}, { alg: "ES256" }),
        await sign({}, { alg: "EdDSA" }),
        await sign({ aud: ["other", AUDIENCE] }),
        await sign({ scope: undefined, scp: ["mcp:read"] }),
        await sign({ scope: undefined, scp: "email mcp:read" }),
        await sign({ scope: "mcp:write", sub: undefined, client_id: "robot" }),
        await sign({ iat: inSeconds(20), nbf: inSeconds(20) }),
        await sign({ exp: inSeconds(-5) }),
      ]) {
        assert.equal((await list(token)).status, 200);
      }
      await logged(/ robot tools\/list 200 /);
    });

    await t.test("a bad token gets 401, and stays out of the log", async () => {
      const publicKey = Buffer.from(await exportSPKI(issuer.pairs.RS256.publicKey));
      for (const [fault, token] of Object.entries({
        expired: await sign({ exp: inSeconds(-65) }),
        "no expiry": await sign({ exp: undefined }),
        "not yet valid": await sign({ nbf: issuer.claims.exp }),
        "wrong audience": await sign({ aud: `${AUDIENCE}/other` }),
        "no audience": await sign({ aud: undefined }),
        "wrong issuer": await sign({ iss: issuer.url.slice(0, -1) }),
        "wrong key": await sign({}, { key: (await generateKeyPair("RS256")).privateKey }),
        "unknown key": await sign({}, { kid: "retired" }),
        "key of another kind": await sign({}, { kid: "ES256" }),
        "public key as a secret": await sign({}, { alg: "HS256", kid: "RS256", key: publicKey }),
        unsigned: new UnsecuredJWT(issuer.claims).encode(),
        "no JWT": "unused",
      })) {
        const { status, headers } = await list(token);
        assert.equal(status, 401, fault);
        assert.match(headers["www-authenticate"], /error="invalid_token"/, fault);
        assert.ok(headers["www-authenticate"].includes(link), fault);
      }
      assert.doesNotMatch(log.join("\n"), /eyJ/);
    });

    await t.test("a token without our scopes gets 403", async () => {
      for (const scope of [undefined, "", "email", "mcp:reader xmcp:write"]) {
        const { status, headers } = await list(await sign({ scope }));
        assert.equal(status, 403);
        assert.match(headers["www-authenticate"], /insufficient_scope.*scope="mcp:read"/);
      }
    });

    await t.test("each user has 32 streams, which end when their token does", async () => {
      const listen = async (claims) => {
        const params = { notifications: { resourcesListChanged: true } };
        return open(...modern("subscriptions/listen", params, bearer(await sign(claims))));
      };
      const streams = await Promise.all(Array.from({ length: 31 }, () => listen({ sub: "many" })));
      const expiring = await listen({ sub: "many", exp: inSeconds(-57) });
      streams.push(expiring, await listen({ sub: "many" }), await listen({ sub: "other" }));
      assert.deepEqual(
        streams.map(({ statusCode }) => statusCode),
        [...Array(32).fill(200), 429, 200],
      );

      const next = eventsOf(expiring);
      assert.match((await next()).method, /acknowledged/);
      assert.equal(await next(), undefined);
      await logged(/ many subscriptions\/listen 200 /);
      streams.push(await listen({ sub: "many" }));
      assert.equal(streams.at(-1).statusCode, 200);
      for (const stream of streams) stream.destroy();
    });

    await t.test("mcp:read cannot write, by any era, batch or header", async () => {
      const reader = bearer(await sign({ scope: "mcp:read" }));
      const writer = bearer(await sign());
      for (const era of [legacy, modern]) {
        for (const name of ["notes_list", "notes_search"]) {
          assert.ok((await send(...era("tools/call", { name }, reader))).result, name);
        }
        for (const params of [create, { name: "notes_update" }]) {
          const { status, headers } = await send(...era("tools/call", params, reader));
          assert.equal(status, 403, params.name);
          assert.match(headers["www-authenticate"], /insufficient_scope.*scope="mcp:write"/);
          assert.ok(headers["www-authenticate"].includes(link));
        }
        assert.ok((await send(...era("tools/call", { name: "notes_update" }, writer))).result);
        assert.ok((await send(...era("resources/list", {}, reader))).result);
        const unknown = await send(...era("tools/call", { name: "unknown" }, reader));
        assert.equal(unknown.error.code, -32602);
      }
      const [call] = legacy("tools/call", create);
      for (const request of [
        [`[${call}]`, reader],
        [call.replace('"id":1,', ""), reader],
        [call.replace('"name":', '"name":"notes_list","name":'), reader],
        legacy("tools/call", { ...create, name: [create.name] }, reader),
        modern("tools/call", create, { ...reader, "mcp-name": "notes_list" }),
        modern("tools/call", create, { ...reader, "mcp-method": "tools/list" }),
      ]) {
        assert.equal((await send(...request)).result, undefined, request[0]);
      }
      assert.ok((await send(...legacy("tools/call", create, writer))).result);
      const { result } = await send(...legacy("tools/call", { name: "notes_list" }, reader));
      assert.equal(result.structuredContent.items.length, 1);
    });
  });

  test(`${title}: an issuer's metadata may be at either OpenID Connect address`, async (t) => {
    const wellKnown = "/.well-known/openid-configuration";
    const findsKeysAt = async (where) => {
      const { env, documents, sign } = await startIssuer(t);
      documents.set(where, documents.get("/.well-known/oauth-authorization-server/tenant"));
      documents.delete("/.well-known/oauth-authorization-server/tenant");
      const { send } = await serveHttp(t, project, env);
      assert.equal((await send(...legacy("ping", {}, bearer(await sign())))).status, 200, where);
    };
    await Promise.all([`${wellKnown}/tenant`, `/tenant${wellKnown}`].map(findsKeysAt));
  });

  test(`${title}: MCP_OAUTH_JWKS_URL stands in for metadata, and users are limited apart`, async (t) => {
    const { url, env, documents, sign } = await startIssuer(t);
    documents.delete("/.well-known/oauth-authorization-server/tenant");
    const settings = { ...env, MCP_OAUTH_JWKS_URL: `${url}/keys`, MCP_RATE_LIMIT: "1" };
    const { send } = await serveHttp(t, project, settings);
    const ping = async (sub) =>
      (await send(...legacy("ping", {}, bearer(await sign({ sub }))))).status;
    assert.deepEqual([await ping("ada"), await ping("ada"), await ping("bo")], [200, 429, 200]);
  });

  test(`${title}: OAuth needs an audience, and an issuer with TLS`, async (t) => {
    const noAudience = { MCP_OAUTH_ISSUER: "https://issuer.invalid" };
    await assert.rejects(serveHttp(t, project, noAudience), /MCP_OAUTH_AUDIENCE/);
    const plain = { MCP_OAUTH_ISSUER: "http://issuer.invalid", MCP_OAUTH_AUDIENCE: AUDIENCE };
    await assert.rejects(serveHttp(t, project, plain), /MCP_OAUTH_ISSUER must be an https URL/);
  });
}
