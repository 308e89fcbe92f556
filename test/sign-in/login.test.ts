// `login` from end to end, in a browser, at Keycloak and at Gitea.
import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { launchChromium } from "../support/apps-host.ts";
import { cli, run } from "../support/cli.ts";
import { generateAll } from "../support/implementations.ts";
import { logIn } from "../support/login.ts";
import { startGitea } from "../support/openapi-tools.ts";
import { assertRan, build, generate } from "../support/project.ts";
import { connect } from "../support/wire.ts";
import { documentWith, endpoint, openId, PASSWORD, post, startApi } from "./keycloak.ts";

const readLogin = (file) => JSON.parse(readFileSync(file, "utf8"));

async function openPage(t) {
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage({ locale: "en-US" });
  page.setDefaultTimeout(90_000);
  return page;
}

function writeEnv({ dir }, variables) {
  const lines = Object.entries(variables).map((pair) => `${pair.join("=")}\n`);
  writeFileSync(path.join(dir, ".env"), lines.join(""));
}

test("at Keycloak, whose refresh tokens rotate", async (t) => {
  const page = await openPage(t);
  async function visit(url) {
    await page.context().clearCookies();
    await page.goto(url);
    await page.fill("#username", "lead");
    await page.fill("#password", PASSWORD);
    await page.click("#kc-login");
    await page.getByText("You are signed in").waitFor();
  }

  /** Every copy hears at the same moment that its token is spent. */
  async function assertRefreshTogether(api, copies) {
    for (let round = 0; round < 4; round++) {
      const before = new Set(api.tokens).size;
      api.revoke(copies.length);
      for (const { body } of await Promise.all(copies.map((copy) => copy.call("me")))) {
        assert.deepEqual(body, { user: "lead", echo: "[hidden]" });
      }
      assert.equal(new Set(api.tokens).size, before + 1);
    }
  }

  const projects = await generateAll(["--openapi", documentWith(openId)]);
  for (const project of projects) {
    await t.test(project.name, async (t) => {
      const api = await startApi(t, "server");
      writeEnv(project, { ...api.env, MCP_API_CLIENT_ID: "host" });
      const copies = [await connect(t, project.launch), await connect(t, project.launch)];
      assert.match(await copies[0].refusal("me"), /Run `create-mcp-server login`/);

      const { status, file, warnings } = await logIn(t, project, visit);
      assert.deepEqual([status, warnings], [0, []]);
      await copies[0].call("me");
      await assertRefreshTogether(api, copies);
      assert.equal(statSync(file).mode & 0o777, 0o600);

      await post(endpoint("revoke"), { client_id: "host", token: readLogin(file).refreshToken });
      api.revoke();
      assert.match(
        await copies[1].refusal("me"),
        /invalid_grant.*Run `create-mcp-server login` again/,
      );
      for (const { stdout, stderr } of copies) assert.doesNotMatch(stdout + stderr, /eyJ/);
    });
  }

  await t.test("both languages share one login, which Git ignores", async (t) => {
    const api = await startApi(t, "server");
    const { file } = await logIn(t, projects[0], visit);
    const env = { ...api.env, MCP_API_LOGIN_FILE: file };
    const copies = await Promise.all(projects.map(({ launch }) => connect(t, launch, { env })));
    await copies[3].call("me");
    await assertRefreshTogether(api, copies);

    assertRan(await run("git", ["init", "--quiet"], { cwd: projects[0].dir }));
    assertRan(await run("git", ["check-ignore", file], { cwd: projects[0].dir }));
  });
});

test("at Gitea, as a named source, from the document that it serves", async (t) => {
  const gitea = await startGitea(t);
  const created = await fetch(`${gitea.url}/api/v1/user/applications/oauth2`, {
    method: "POST",
    headers: { authorization: `token ${gitea.token}`, "content-type": "application/json" },
    body: JSON.stringify({ name: "forge", redirect_uris: ["http://127.0.0.1/callback"] }),
  });
  const project = await generate(["--domain", "blank"]);
  const document = ["--openapi", `${gitea.url}/swagger.v1.json`, "--include", "GET /user"];
  assertRan(await cli(["add", "source", "forge", ...document], { cwd: project.dir }));
  await build(project);
  writeEnv(project, {
    MCP_FORGE_CLIENT_ID: (await created.json()).client_id,
    MCP_FORGE_AUTHORIZE_URL: `${gitea.url}/login/oauth/authorize`,
    MCP_FORGE_TOKEN_URL: `${gitea.url}/login/oauth/access_token`,
  });

  const page = await openPage(t);
  await page.goto(`${gitea.url}/user/login`);
  await page.fill("#user_name", gitea.user);
  await page.fill("#password", gitea.password);
  await page.getByRole("button", { name: "Sign In", exact: true }).click();
  await page.waitForURL(`${gitea.url}/`);
  const answering = (button, ending) => async (url) => {
    await page.goto(url);
    await page.getByRole("button", { name: button }).click();
    await page.getByText(ending).waitFor();
  };

  const file = path.join(project.dir, ".mcp-server.logins", "forge.json");
  const declined = await logIn(t, project, answering("Cancel", "The sign-in failed"));
  assert.match(declined.error, /did not sign you in \(access_denied/);
  assert.deepEqual([declined.status, existsSync(file)], [1, false]);
  assert.deepEqual(
    await logIn(t, project, answering("Authorize", "You are signed in"), ["forge"]),
    {
      status: 0,
      source: "forge",
      file,
      warnings: [],
    },
  );

  const server = await connect(t, project.launch);
  const whoAmI = async () => (await server.call("forge_user_get_current")).body.login;
  assert.equal(await whoAmI(), gitea.user);
  writeFileSync(
    file,
    JSON.stringify({ ...readLogin(file), accessToken: "one-that-gitea-refuses" }),
  );
  assert.equal(await whoAmI(), gitea.user);
  assert.match(readLogin(file).accessToken, /^eyJ/);
});
