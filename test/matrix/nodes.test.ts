// The server's suites on the Nodes that run it from source, on node:sqlite.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { durabilitySuite } from "../suites/durability.ts";
import { typescriptOn } from "../suites/implementations.ts";
import { recordsSuite } from "../suites/records.ts";
import { runtimeSuite } from "../suites/runtime.ts";
import { sqliteFileSuite } from "../suites/sqlite-file.ts";
import { run } from "../support/cli.ts";
import { nodes } from "../support/nodes.ts";
import { generate } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { connect } from "../support/wire.ts";

// Node 20 runs them all in `npm test`. What differs on 22 is its older node:sqlite.
for (const suite of [recordsSuite, sqliteFileSuite]) suite(typescriptOn(22, "stdlib"));
for (const suite of [runtimeSuite, durabilitySuite]) suite(typescriptOn(24, "stdlib"));

test("a Node that is too old is told in a sentence what the project needs", async () => {
  const projects = { 20: await generate(["--node", "20"]), 22: await generate(["--node", "22"]) };
  for (const [wanted, version, reason] of [
    [22, "20.20.0", /^This server needs Node 22\.18 or later, but not 23; this is v\S+\.\n$/],
    [22, "22.17.1", /needs Node 22\.18/],
    [22, "23.11.0", /needs Node 22\.18/],
    [20, "18.20.0", /^This server needs Node 20\.12 or later; this is v\S+\.\n$/],
    [20, "20.11.1", /needs Node 20\.12/],
  ]) {
    const pretence = `Object.defineProperty(process.versions, "node", { value: "${version}" })`;
    const args = ["--import", `data:text/javascript,${pretence}`, ...projects[wanted].launch.args];
    const { status, stderr } = await run(nodes[20], args);
    assert.equal(status, 1, version);
    assert.match(stderr, reason);
  }
});

for (const [era, revision] of [
  ["legacy", "2025-11-25"],
  ["modern", "2026-07-28"],
]) {
  test(`every kind of result is valid against the official schema of ${revision}`, async (t) => {
    const schema = JSON.parse(
      readFileSync(path.join(provided("SHARED_DATA"), "mcp-schema", `${revision}.json`), "utf8"),
    );
    const ajv = addFormats(new Ajv({ strict: false })).addSchema(schema, "mcp");
    const assertValid = (name, value) =>
      assert.ok(ajv.validate(`mcp#/$defs/${name}`, value), `${name}: ${ajv.errorsText()}`);
    const stdlib = typescriptOn(24, "stdlib");
    const project = await stdlib.create();
    await stdlib.addProbes(project);
    const wire = await connect(t, project.launch, { era, env: await stdlib.data(t) });
    assertValid(era === "modern" ? "DiscoverResult" : "InitializeResult", wire.opening);
    if (era === "modern")
      wire.send(
        "subscriptions/listen",
        { notifications: { resourcesListChanged: true } },
        "listen",
      );
    const requests = [
      ["CallToolResult", "tools/call", { name: "notes_create", arguments: { title: "a" } }],
      ["CallToolResult", "tools/call", { name: "notes_create" }],
      ["CallToolResult", "tools/call", { name: "probe_blocks" }],
      ["CallToolResult", "tools/call", { name: "probe_wait", _meta: { progressToken: "p" } }],
      ["ListToolsResult", "tools/list"],
      ["ListResourcesResult", "resources/list"],
      ["ListResourceTemplatesResult", "resources/templates/list"],
      ["ReadResourceResult", "resources/read", { uri: "notes://1" }],
      ["ListPromptsResult", "prompts/list"],
      ["GetPromptResult", "prompts/get", { name: "review_note", arguments: { note_id: "1" } }],
      [
        "CompleteResult",
        "completion/complete",
        {
          ref: { type: "ref/prompt", name: "review_note" },
          argument: { name: "note_id", value: "" },
        },
      ],
    ];
    for (const [name, method, params] of requests)
      assertValid(name, await wire.result(method, params));
    await wire.notice("notifications/resources/list_changed");
    await wire.error("resources/read", { uri: "notes://2" });
    await wire.end();
    if (era === "modern")
      assertValid("SubscriptionsListenResult", (await wire.reply("listen")).result);
    for (const message of wire.messages)
      assertValid(message.method ? "ServerNotification" : "JSONRPCResponse", message);
  });
}

test("on Node 24, a tool may have a byte order mark, and be a link to another folder", async (t) => {
  const { dir, launch } = await typescriptOn(24, "stdlib").create(["--domain", "blank"]);
  const greet = readFileSync(path.join(dir, "src/tools/greet.ts"), "utf8");
  writeFileSync(path.join(dir, "src/tools/saved.ts"), `\uFEFF${greet.replaceAll("\n", "\r\n")}`);
  mkdirSync(path.join(dir, "src/elsewhere"));
  writeFileSync(path.join(dir, "src/elsewhere/real.ts"), greet);
  writeFileSync(path.join(dir, "src/elsewhere/link.ts"), 'export { default } from "./real.ts";');
  symlinkSync("../elsewhere/link.ts", path.join(dir, "src/tools/linked.ts"));

  const wire = await connect(t, launch);
  for (const name of ["saved", "linked"]) {
    assert.match((await wire.call(name, { name: "Ada" })).message, /Ada/);
  }
});
