// The table of docs/runtimes.md holds, cell by cell.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { repository } from "../support/cli.ts";
import { generateAll } from "../support/implementations.ts";
import { specFile } from "../support/project.ts";
import { modernMeta as _meta, launchServer } from "../support/wire.ts";

const hello = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "t", version: "1" },
};

/** In the table's order. Each inner list is one connection. */
const connections = [
  [
    ["An unknown method", "nope", {}],
    ["An unknown tool", "tools/call", { name: "nope" }],
    ["Params that break", "resources/list", { cursor: 1 }],
    ["Such params", "prompts/get", { name: "greet", arguments: { who: null } }],
    ["An unknown argument", "tools/call", { name: "notes_list", arguments: { ["__proto__"]: 1 } }],
    ["`initialize` with", "initialize", {}],
    [undefined, "initialize", hello],
    ["`server/discover` after", "server/discover", { _meta }],
  ],
  [
    [undefined, "tools/list", { _meta }],
    ["A legacy `ping`", "ping", {}],
  ],
];

function cellOf({ result, error }, standard) {
  if (result) return result.isError ? "`isError`" : "result";
  const isReworded =
    error.code === standard.error?.code && !isDeepStrictEqual(error, standard.error);
  return `${error.code}${isReworded ? ", reworded" : ""}`;
}

test("each SDK differs from the standard library as the manual says", async (t) => {
  const manual = readFileSync(path.join(repository, "docs", "runtimes.md"), "utf8");
  const section = manual.split("\n## ").find((text) => text.startsWith("What an SDK forces"));
  const rows = section
    .match(/^\| .+/gm)
    .slice(1)
    .map((row) => row.slice(2, -2).split(" | "));
  const spec = specFile({
    name: "notes",
    entities: { note: { fields: { title: { type: "string" } } } },
    prompts: { greet: { text: "Hello {who}", arguments: { who: { required: false } } } },
  });
  const projects = await generateAll(["--spec", spec]);

  for (const requests of connections) {
    const wires = projects.map(({ launch }) => launchServer(t, launch));
    for (const [start, method, params] of requests) {
      const replies = await Promise.all(wires.map((wire) => wire.exchange(method, params)));
      if (!start) continue;
      const [request, stdlib, typescriptSdk, fastmcp] = rows.shift();
      assert.ok(request.startsWith(start), request);
      const cells = replies.map((reply) => cellOf(reply, replies[0]));
      assert.deepEqual(cells, [stdlib, typescriptSdk, stdlib, fastmcp], request);
    }
  }
  assert.deepEqual(rows, []);
});
