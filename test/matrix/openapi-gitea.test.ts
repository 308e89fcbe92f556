// A real API, through the official client, from the document that it serves itself.
import assert from "node:assert/strict";
import { test } from "node:test";
import { jobs } from "../../bench/jobs/jobs.js";
import { Model } from "../../bench/jobs/model.js";
import { ownersProject } from "../../bench/jobs/owner.js";
import { fillRepository, REPO } from "../../bench/jobs/repository.js";
import { withOfficialClient } from "../support/official-clients.ts";
import { startGitea } from "../support/openapi-tools.ts";
import { generate } from "../support/project.ts";
import { connect } from "../support/wire.ts";

async function workThrough(client, gitea, repo) {
  const owner = gitea.user;
  const attempt = async (name, args) => {
    const { structuredContent } = await client.callTool({
      name: "api_describe",
      arguments: { name },
    });
    return client.callTool({ name: structuredContent.tool, arguments: { name, arguments: args } });
  };
  const call = async (name, args) => {
    const result = await attempt(name, args);
    assert.ok(!result.isError, result.content[0].text);
    return result.structuredContent;
  };
  const refusal = async (name, args) => {
    const result = await attempt(name, args);
    assert.equal(result.isError, true);
    return result.content[0].text;
  };
  const find = async (query, method, path) => {
    const found = await client.callTool({ name: "api_search", arguments: { query, limit: 5 } });
    const match = found.structuredContent.items.find(
      (each) => each.method === method && each.path === path,
    );
    assert.ok(match, query);
    return match.name;
  };
  // From here on, the client checks each result against its tool's output schema.
  await client.listTools();

  const createRepo = await find("create a repository", "POST", "/user/repos");
  assert.equal((await call(createRepo, { body: { name: repo, auto_init: true } })).status, 201);
  assert.match(
    await refusal(createRepo, { body: { name: "no spaces" } }),
    /422.*Name.*AlphaDashDot/s,
  );

  const createIssue = await find("open an issue", "POST", "/repos/{owner}/{repo}/issues");
  for (const title of ["a", "b", "c", "d", "é"])
    await call(createIssue, { owner, repo, body: { title } });
  const pages = [];
  for (let next = { owner, repo, limit: 2, reply_fields: ["title"] }; next; ) {
    const page = await call("issue_list_issues", next);
    pages.push(page.body);
    next = page.next;
  }
  assert.deepEqual(
    pages.map(({ length }) => length),
    [2, 2, 1],
  );
  assert.deepEqual(
    pages
      .flat()
      .map(({ title }) => title)
      .sort(),
    ["a", "b", "c", "d", "é"],
  );

  const attachment = `data:text/plain;name=note.txt;base64,${Buffer.from("héllo").toString("base64")}`;
  const uploaded = await call("issue_create_issue_attachment", {
    owner,
    repo,
    index: 1,
    body: { attachment },
  });
  assert.equal(uploaded.body.name, "note.txt");
  assert.equal(await (await fetch(uploaded.body.browser_download_url)).text(), "héllo");
  assert.match(
    (await call("repo_get_raw_file", { owner, repo, filepath: "README.md" })).body,
    /^# /,
  );

  const edit = async (body) => (await call("repo_edit", { owner, repo, body })).body;
  assert.equal((await edit({ description: "Mine", website: null })).description, "Mine");
  assert.equal((await edit({ description: "" })).description, "");
  const label = await call("issue_create_label", {
    owner,
    repo,
    body: { name: "a", color: "ff0000" },
  });
  const another = { owner, repo, body: { title: "f", labels: [`${label.body.id}`] } };
  assert.equal(
    (await call(createIssue, another)).body.labels[0].name,
    "a",
    "digits go as a number",
  );
  assert.equal((await call("issue_get_issue", { owner, repo, index: "1" })).body.title, "a");

  const render = { name: "render_markdown", arguments: { body: { Text: "# Hi" } } };
  const rendered = await client.callTool({ name: "api_read", arguments: render });
  assert.match(rendered.structuredContent.body, /<h1.*Hi/, "--effect makes a POST a read");

  const renamed = `${repo}-2`;
  await call("repo_edit", { owner, repo, body: { name: renamed, private: true } });
  assert.equal((await call("repo_get", { owner, repo })).body.name, renamed, "301, with the token");

  const deleteRepo = await find("delete a repository", "DELETE", "/repos/{owner}/{repo}");
  assert.deepEqual(await call(deleteRepo, { owner, repo: renamed }), { status: 204 });
  assert.match(await refusal("repo_get", { owner, repo: renamed }), /404/);
}

test("a model can do a day's work on Gitea", async (t) => {
  const gitea = await startGitea(t);
  for (const [language, era] of [
    ["typescript", "modern"],
    ["python", "legacy"],
  ]) {
    await t.test(`${language}, ${era}`, async () => {
      const document = `${gitea.url}/swagger.v1.json`;
      const { launch } = await generate([
        "--openapi",
        document,
        "--access",
        "full",
        "--effect",
        "renderMarkdown=read",
        "--language",
        language,
      ]);
      const env = { ...launch.env, MCP_API_TOKEN: gitea.token };
      await withOfficialClient(era, { ...launch, env }, (client) =>
        workThrough(client, gitea, language),
      );
    });
  }

  await t.test(
    "the benchmark's jobs are done, by the built-in tools and by an owner's",
    async (t) => {
      const facts = await fillRepository(gitea);
      const flags = ["--openapi", `${gitea.url}/swagger.v1.json`, "--access", "write"];
      const ways = {
        withBuiltIn: await generate([...flags, "--language", "python"]),
        withOwn: await ownersProject(flags),
      };
      for (const [way, { launch }] of Object.entries(ways)) {
        const server = await connect(t, launch, { env: { MCP_API_TOKEN: gitea.token } });
        for (const job of jobs) {
          const where = { owner: gitea.user, repo: REPO };
          const outcome = await job[way](new Model(server), where, { ...facts, tag: way });
          assert.ok(job.isDone(outcome, facts), `${job.title}, ${way}`);
        }
      }
    },
  );
});
