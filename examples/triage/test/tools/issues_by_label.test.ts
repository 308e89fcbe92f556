import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "../client.ts";
import { startMockApi } from "../mock-api.ts";

const ISSUES = "/repos/ada/engine/issues";

test("issues_by_label sorts the issues of every page", async (t) => {
  const api = await startMockApi();
  t.after(api.close);
  api.on("GET", ISSUES, {
    headers: { link: `<${ISSUES}?page=2>; rel="next"` },
    body: [{ number: 2, title: "It jams", labels: [{ name: "bug" }, { name: "gears" }] }],
  });
  api.on("GET", `${ISSUES}?page=2`, {
    headers: { link: `<${ISSUES}?page=1>; rel="prev"` },
    body: [{ number: 1, title: "Add a bell", labels: [] }],
  });
  const client = await startServer(t, api.env);

  const { labels } = await client.call("issues_by_label", { owner: "ada", repo: "engine" });
  assert.deepEqual(labels, {
    bug: ["#2 It jams"],
    gears: ["#2 It jams"],
    "no label": ["#1 Add a bell"],
  });
});
