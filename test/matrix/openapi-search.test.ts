// How often a plain request finds its operation. docs/openapi.md has the figures.
import assert from "node:assert/strict";
import { test } from "node:test";
import requests from "../fixtures/openapi/search-requests.json" with { type: "json" };
import { UNUSED_SERVER } from "../support/openapi.ts";
import { githubDocument, publicDocument } from "../support/openapi-tools.ts";
import { generate } from "../support/project.ts";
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

  assert.deepEqual(
    await search("gitea", "CLOSING Milestónes!"),
    await search("gitea", "close milestone"),
  );
  assert.equal((await search("gitea", "repo_get"))[0], "repo_get");
  assert.match((await search("gitea", "collab"))[0], /collaborator/);
  assert.deepEqual(await search("gitea", "constructor __proto__ 植物 the"), []);
});
