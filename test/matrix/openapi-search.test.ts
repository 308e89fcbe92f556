// How often a plain request finds its operation. docs/openapi.md has the figures.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import requests from "../fixtures/openapi/search-requests.json" with { type: "json" };
import { UNUSED_SERVER } from "../support/openapi.ts";
import { githubDocument, publicDocument } from "../support/openapi-tools.ts";
import { generate } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { connect } from "../support/wire.ts";

test("nine in ten plain requests find their operation among the first five, alike in both languages", async (t) => {
  const servers = {};
  for (const [api, document, languages] of [
    ["github", githubDocument(), ["python"]],
    ["gitea", publicDocument("gitea.json"), ["typescript", "python"]],
  ]) {
    const flags = ["--openapi", document, "--base-url", UNUSED_SERVER, "--access", "full"];
    const projects = await Promise.all(
      languages.map((language) => generate([...flags, "--language", language])),
    );
    servers[api] = await Promise.all(projects.map(({ launch }) => connect(t, launch)));
  }

  async function search(api, query) {
    const [first, ...others] = await Promise.all(
      servers[api].map((wire) => wire.call("api_search", { query, limit: 5 })),
    );
    for (const other of others) assert.deepEqual(other, first, query);
    return first.items.map(({ name }) => name);
  }

  for (const set of ["tuning", "held out", "second held out", "third held out"]) {
    const ranks = [];
    for (const [api, cases] of Object.entries(requests[set])) {
      for (const [query, wanted] of Object.entries(cases)) {
        ranks.push((await search(api, query)).findIndex((name) => wanted.includes(name)));
      }
    }
    const found = ranks.filter((rank) => rank >= 0).length;
    const first = ranks.filter((rank) => rank === 0).length;
    t.diagnostic(`${set}: ${found} of ${ranks.length} among the first five, ${first} first`);
    assert.ok(ranks.length >= 20 && found >= 0.9 * ranks.length, set);
  }

  const { replyFields } = await servers.gitea[0].call("api_describe", {
    name: "issue_list_issues",
  });
  assert.ok(["number", "labels.name", "user.login"].every((field) => replyFields.includes(field)));
  assert.ok(JSON.stringify(replyFields).length < 1000);

  assert.deepEqual(
    await search("gitea", "CLOSING Milestónes!"),
    await search("gitea", "close milestone"),
  );
  assert.equal((await search("gitea", "repo_get"))[0], "repo_get");
  assert.match((await search("gitea", "collab"))[0], /collaborator/);
  assert.deepEqual(await search("gitea", "constructor __proto__ 植物 the"), []);
});

test("RestBench's requests also find the operations that supply their ids", async (t) => {
  const file = (name) => path.join(provided("SHARED_DATA"), "search", `spotify-${name}.json`);
  const flags = ["--openapi", file("openapi"), "--base-url", UNUSED_SERVER, "--access", "full"];
  const wires = [];
  for (const language of ["typescript", "python"]) {
    const { launch } = await generate([...flags, "--tools", "search", "--language", language]);
    wires.push(await connect(t, launch));
  }

  const recalls = [];
  for (const { query, solution } of JSON.parse(readFileSync(file("requests"), "utf8"))) {
    const [found, inPython] = await Promise.all(
      wires.map((wire) => wire.call("api_search", { query, limit: 5 })),
    );
    assert.deepEqual(inPython, found, query);
    const routes = found.items.map((item) => `${item.method} ${item.path}`);
    recalls.push(
      solution.filter((route) => routes.includes(route.trim())).length / solution.length,
    );
  }
  const recall = recalls.reduce((sum, each) => sum + each) / recalls.length;
  t.diagnostic(`recall@5 of ${recalls.length} requests: ${recall.toFixed(3)}`);
  assert.ok(recall >= 0.7);
});
