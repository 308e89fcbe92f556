// Client credentials and the exchange of callers' tokens, at a real Keycloak.
import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../support/cli.ts";
import { bearer, generators, modern, serveHttp } from "../support/http.ts";
import { generateAll } from "../support/implementations.ts";
import { assertRan, runOwnTests, tool } from "../support/project.ts";
import { pythonTool } from "../support/python.ts";
import { connect } from "../support/wire.ts";
import {
  addUsers,
  documentWith,
  endpoint,
  issuer,
  openId,
  post,
  SERVER_CLIENT,
  signIn,
  startApi,
} from "./keycloak.ts";

const JWT = /eyJ[\w-]+\.eyJ/;

const assertLinted = {
  async typescript({ dir }) {
    assertRan(await tool("tsc", ["--noEmit"], dir));
    assertRan(await tool("biome", ["check", "--error-on-warnings"], dir));
  },
  // The library's types are checked where it lies, and mypy is slow on FastMCP.
  async python({ dir }) {
    assertRan(await run(pythonTool("ruff"), ["check", "--no-cache"], { cwd: dir }));
    assertRan(await run(pythonTool("ruff"), ["format", "--diff", "--no-cache"], { cwd: dir }));
  },
};

test("as the server", async (t) => {
  const flows = { clientCredentials: { tokenUrl: endpoint("token"), scopes: {} } };
  for (const project of await generateAll(["--openapi", documentWith({ type: "oauth2", flows })])) {
    await t.test(project.name, async (t) => {
      const api = await startApi(t, "api");
      const server = await connect(t, project.launch, { env: { ...api.env, ...SERVER_CLIENT } });
      const callAtOnce = () => Promise.all([1, 2, 3].map(() => server.call("me")));

      for (const { body } of await callAtOnce()) {
        assert.deepEqual(body, { user: "service-account-server", echo: "[hidden]" });
      }
      assert.equal(new Set(api.tokens).size, 1);
      api.revoke(3);
      await callAtOnce();
      assert.equal(new Set(api.tokens).size, 2);
      assert.doesNotMatch(server.stdout + server.stderr, JWT);

      const env = { ...api.env, ...SERVER_CLIENT, MCP_API_CLIENT_SECRET: "a-wrong-secret" };
      const wrong = await connect(t, project.launch, { env });
      assert.match(await wrong.refusal("me"), /check MCP_API_CLIENT_ID and MCP_API_CLIENT_SECRET/);
    });
  }
});

test("as each caller", async (t) => {
  const names = Array.from({ length: 50 }, (_, index) => `caller${index}`);
  await addUsers(names);
  const tokens = [];
  for (const name of names) tokens.push((await signIn(name)).access_token);
  const flags = ["--openapi", documentWith(openId), "--transport", "http", "--auth", "oauth"];

  for (const [language, generate] of Object.entries(generators)) {
    await t.test(language, async (t) => {
      const project = await generate([...flags, "--act-as", "caller"]);
      assertRan(await runOwnTests(project));
      await assertLinted[language](project);
      const api = await startApi(t, "api");
      const env = {
        ...api.env,
        ...SERVER_CLIENT,
        MCP_API_AUDIENCE: "api",
        MCP_API_TOKEN: "the-servers-own-token",
        MCP_API_TIMEOUT: "120",
        MCP_OAUTH_ISSUER: issuer,
        MCP_OAUTH_AUDIENCE: "server",
        MCP_LOG: "json",
      };
      const server = await serveHttp(t, project, env);
      const call = async (token, { send } = server) =>
        (await send(...modern("tools/call", { name: "me" }, bearer(token)))).result;

      async function assertEachIsThemselves(tokensSoFar) {
        const results = await Promise.all(tokens.map((token) => call(token)));
        assert.deepEqual(
          results.map((result) => result.structuredContent?.body ?? result),
          names.map((user) => ({ user, echo: "[hidden]" })),
        );
        assert.equal(new Set(api.tokens).size, tokensSoFar);
      }
      await assertEachIsThemselves(50);
      await assertEachIsThemselves(50);
      api.revoke();
      await assertEachIsThemselves(100);
      assert.ok(!api.tokens.some((token) => tokens.includes(token)), "A token was passed on");

      const requests = api.tokens.length;
      const gone = await signIn("member");
      await post(endpoint("revoke"), { client_id: "host", token: gone.refresh_token });
      const elsewhere = await serveHttp(t, project, { ...env, MCP_API_AUDIENCE: "host" });
      for (const result of [await call(gone.access_token), await call(tokens[0], elsewhere)]) {
        assert.equal(result.isError, true);
        assert.match(result.content[0].text, /gave no token .* Sign in again.*MCP_API_AUDIENCE/);
      }
      assert.equal(api.tokens.length, requests);
      assert.doesNotMatch([...server.log, ...elsewhere.log].join("\n"), JWT);
    });
  }
});
