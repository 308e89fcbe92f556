// --act-as, and what `login` does short of a real provider. test/sign-in/ has those.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { startMockApi } from "../lib/typescript/api/mock.ts";
import { oauthOf } from "../src/sources/api/document/oauth.ts";
import { cli, scratchFolder } from "./support/cli.ts";
import { logIn } from "./support/login.ts";
import { documentFile, documentOf } from "./support/openapi.ts";
import { assertRan } from "./support/project.ts";
import { inTerminal, keys, needsTerminal } from "./support/terminal.ts";

const flows = {
  authorizationCode: { authorizationUrl: "/ask?a=1", tokenUrl: "/token", refreshUrl: "/again" },
};
const components = { securitySchemes: { oauth: { type: "oauth2", flows } } };
const api = ["--openapi", documentFile(documentOf({ "/me": { get: {} } }, { components }))];
const behindOAuth = ["--transport", "http", "--auth", "oauth", "--no-install"];

async function assertRefused(args, pattern, options) {
  const { status, stderr } = await cli(args, options);
  assert.match(stderr, pattern);
  assert.equal(status, 2);
}

test("a document's provider is read from its schemes", () => {
  const clientCredentials = {
    tokenUrl: "https://id.example/own",
    scopes: { read: "", "no good": "" },
  };
  assert.deepEqual(
    oauthOf([
      { type: "oauth2", flows },
      { type: "oauth2", flows: { clientCredentials } },
    ]),
    {
      tokenUrl: "https://id.example/own",
      login: { authorizeUrl: "/ask?a=1", tokenUrl: "/token", refreshUrl: "/again" },
      scopes: ["read"],
    },
  );
  assert.equal(
    oauthOf([{ type: "openIdConnect", openIdConnectUrl: "https://{tenant}.example/id" }]),
    undefined,
  );
});

test("a new API behind OAuth needs --act-as, and one that exists acts as the server", async () => {
  const cwd = path.join(scratchFolder(), "server");
  const facade = () => readFileSync(path.join(cwd, "src", "api", "index.ts"), "utf8");
  await assertRefused([cwd, ...api, ...behindOAuth], /--act-as server.*--act-as caller/s);
  await assertRefused([cwd, ...api, "--act-as", "caller"], /needs --auth oauth/);
  assertRan(await cli([cwd, ...api, "--no-install"]));
  assertRan(await cli(["update", ...behindOAuth], { cwd }));
  assert.doesNotMatch(facade(), /actAs/);
  await assertRefused(["add", "source", "shop", ...api], /--act-as server/, { cwd });

  assertRan(await cli(["update", "--act-as", "caller", "--no-install"], { cwd }));
  assert.match(facade(), /actAs: "caller"/);
  await assertRefused(["update", "--auth", "token"], /needs --auth oauth.*--act-as server/, {
    cwd,
  });
  await assertRefused(["login"], /called as each caller/, { cwd });
});

test("login takes only the answer to its own question, and keeps a login until it has another", async (t) => {
  const provider = await startMockApi();
  t.after(provider.close);
  const dir = path.join(scratchFolder(), "server");
  assertRan(await cli([dir, ...api, "--no-install"]));
  await assertRefused(["login"], /redirect URI.*MCP_API_CLIENT_ID/, { cwd: dir });

  const env = { ...provider.env, MCP_API_CLIENT_ID: "app", MCP_API_TOKEN: "left-over" };
  async function visit(url) {
    const { searchParams: asked } = new URL(url);
    assert.deepEqual([asked.get("a"), asked.get("code_challenge_method")], ["1", "S256"]);
    const answer = (state) => fetch(`${asked.get("redirect_uri")}?code=the-code&state=${state}`);
    const requests = provider.requests.length;
    assert.equal((await answer("of-an-older-tab")).status, 400);
    assert.equal(provider.requests.length, requests);
    await answer(asked.get("state"));
  }

  provider.on("POST", "/token", { body: { access_token: "first" } });
  const { file, warnings } = await logIn(t, { dir }, visit, [], env);
  assert.match(warnings.join("\n"), /MCP_API_TOKEN in place of the login.*\n.*no refresh token/);
  provider.on("POST", "/token", {
    status: 400,
    body: { error: "invalid_grant", error_description: "the-code" },
  });
  const { status, error } = await logIn(t, { dir }, visit, [], env);
  assert.equal(status, 1);
  assert.match(error, /invalid_grant: \[hidden\].*log in again/);
  assert.deepEqual(JSON.parse(readFileSync(file, "utf8")), {
    tokenUrl: `${provider.env.MCP_API_URL}/again`,
    clientId: "app",
    accessToken: "first",
  });
});

test(
  "the wizard asks whose rights an API behind OAuth is called with",
  needsTerminal,
  async (t) => {
    const cwd = scratchFolder();
    const answered = ["--language", "typescript", "--access", "read", "--host", "zed"];
    const flags = ["app", ...api, ...behindOAuth, ...answered, "--no-git", "--no-check"];
    const terminal = inTerminal(t, flags, { cwd });
    await terminal.on("Whose rights", keys.down, keys.enter);
    await terminal.on("Create it?", keys.enter);
    await terminal.on("--act-as caller");
    const settings = JSON.parse(readFileSync(path.join(cwd, "app", "mcp-server.json"), "utf8"));
    assert.equal(settings.openapi.actAs, "caller");
  },
);
