// The owner's hooks, the log and the scopes, on all four runtimes.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import path from "node:path";
import { before, describe, test } from "node:test";
import { assertTidy, pythonOn, typescriptOn } from "../suites/implementations.ts";
import { repository, run, scratchFolder } from "../support/cli.ts";
import { grown, read, refused } from "../support/grow.ts";
import { bearer, eventsOf, legacy, modern, serveHttp } from "../support/http.ts";
import { startIssuer } from "../support/issuer.ts";
import { documentFile, documentOf, recorderFor } from "../support/openapi.ts";
import { addFixtures, writeSource } from "../support/probes.ts";
import { generate } from "../support/project.ts";
import { connect, eras } from "../support/wire.ts";

const CAN_ASK = { "io.modelcontextprotocol/clientCapabilities": { elicitation: {} } };
const NOTE = { uri: "notes://1" };
const REVIEW = { name: "review_note", arguments: { note_id: "1" } };
const user = userInfo().username;

const BAD_HOOKS = {
  typescript: [
    ["export {{", /hooks\.ts failed to load/],
    ["export const allow = false;", /allow must be a function/],
    ["export async function allow() {}", /allow must not be async/],
    ["export default { allow: () => false };", /default export/],
  ],
  python: [
    [")(", /hooks\.py/],
    ["allow = False", /allow/],
    ["async def allow(item, caller): ...", /allow/],
  ],
};

const variantOf = (language, runtime) =>
  language === "python" ? pythonOn(runtime) : typescriptOn(24, runtime);
const hooksFileOf = (language) => (language === "python" ? "hooks.py" : "hooks.ts");
const namesOf = (items) => items.map(({ name }) => name);
const entriesIn = (lines) =>
  lines.filter((line) => line.startsWith('{"time"')).map((line) => JSON.parse(line));

/** The environment of a server under the fixture's hooks, and a way to change what they deny. */
function rules() {
  const folder = scratchFolder();
  const DENIED_FILE = path.join(folder, "denied");
  const deny = (...items) => writeFileSync(DENIED_FILE, items.join(" "));
  deny();
  const MCP_DATABASE = path.join(folder, "store.db");
  return { deny, env: { DENIED_FILE, MCP_DATABASE, MCP_LOG: "json" } };
}

async function assertAllow(t, project, era) {
  const { deny, env } = rules();
  const wire = await connect(t, project.launch, { era, env });
  const complete = async (ref, name) =>
    (await wire.result("completion/complete", { ref, argument: { name, value: "" } })).completion;
  const look = async () => ({
    tools: namesOf((await wire.result("tools/list")).tools).includes("notes_list"),
    prompts: (await wire.result("prompts/list")).prompts.length > 0,
    resources: (await wire.result("resources/list")).resources.length > 0,
    templates: (await wire.result("resources/templates/list")).resourceTemplates.length > 0,
    ids: (await complete({ type: "ref/resource", uri: "notes://{id}" }, "id")).values.length > 0,
    args: (await complete({ type: "ref/prompt", name: REVIEW.name }, "note_id")).values.length > 0,
  });

  await wire.call("notes_create", { title: "Confidential" });
  const prompts = namesOf((await wire.result("prompts/list")).prompts);
  assert.ok(Object.values(await look()).every(Boolean));
  await wire.result("resources/read", { uri: "ui://views/notes_list.html" });

  deny("tool:notes_list", "resource:notes", ...prompts.map((name) => `prompt:${name}`));
  assert.ok(!Object.values(await look()).some(Boolean));
  for (const [method, params] of [
    ["tools/call", { name: "notes_list" }],
    ["resources/read", NOTE],
    ["resources/read", { uri: "ui://views/notes_list.html" }],
    ["prompts/get", REVIEW],
  ]) {
    assert.equal((await wire.error(method, params)).code, -32602, method);
  }
  const unknown = await wire.error("tools/call", { name: "nope" });
  assert.doesNotMatch(JSON.stringify(unknown), /notes_list/);
  if (era === "legacy") assert.equal((await wire.error("resources/subscribe", NOTE)).code, -32602);

  deny("writes", "crash:notes_get");
  const { tools } = await wire.result("tools/list");
  assert.ok(tools.length > 0 && tools.every(({ annotations }) => annotations.readOnlyHint));
  await wire.error("tools/call", { name: "notes_get", arguments: { id: 1 } });
  await wire.until(() => wire.stderr.includes("secret internals"));
  assert.doesNotMatch(wire.stdout, /secret internals/);
  await wire.end();
  assert.doesNotMatch(wire.stderr, /around notes_(list|get)/);
}

async function assertAroundAndLog(t, project) {
  const { deny, env } = rules();
  const wire = await connect(t, project.launch, { era: "modern", env });
  const create = (title) => wire.refusal("notes_create", { title });

  assert.equal(await create("spam"), "That title is not allowed.");
  assert.match(await create("crash"), /failed unexpectedly/);
  assert.match(await create(5), /title must be/);
  const ask = { name: "notes_create", arguments: { title: "ask" }, _meta: CAN_ASK };
  const { inputRequests, requestState } = await wire.result("tools/call", ask);
  const [key] = Object.keys(inputRequests);
  const inputResponses = { [key]: { action: "accept", content: { confirm: true } } };
  const agreed = await wire.result("tools/call", { ...ask, requestState, inputResponses });
  assert.equal(agreed.structuredContent.id, 1);
  assert.equal((await wire.call("notes_create", { title: "shout" })).title, "SHOUT");
  await wire.call("notes_get", { id: "1" });
  await wire.result("resources/read", NOTE);
  await wire.error("resources/read", { uri: "notes://404" });
  await wire.result("prompts/get", REVIEW);
  deny("tool:notes_get");
  await wire.error("tools/call", { name: "notes_get", arguments: { id: 1 } });
  await wire.end();

  assert.match(wire.stderr, /^around notes_get - 1$/m);
  const entries = entriesIn(wire.stderr.split("\n"));
  assert.deepEqual(
    entries.map(({ method, name, outcome }) => `${method} ${name} ${outcome}`),
    [
      "tools/call notes_create refused",
      "tools/call notes_create failed",
      "tools/call notes_create refused",
      "tools/call notes_create ok",
      "tools/call notes_create ok",
      "tools/call notes_get ok",
      "resources/read notes ok",
      "resources/read notes refused",
      "prompts/get review_note ok",
      "tools/call notes_get denied",
    ],
  );
  for (const { time, caller, ms, ...rest } of entries) {
    assert.deepEqual([new Date(time).toISOString(), caller], [time, user]);
    assert.ok(Number.isInteger(ms));
    assert.deepEqual(Object.keys(rest), ["method", "name", "outcome"]);
  }
}

async function assertTwoCallers(t, project) {
  const issuer = await startIssuer(t);
  const scopes = { MCP_OAUTH_READ_SCOPE: "api://a/look", MCP_OAUTH_WRITE_SCOPE: "api://a/touch" };
  const server = await serveHttp(t, project, { ...issuer.env, ...rules().env, ...scopes });
  const as = async (sub, scp, denied) =>
    bearer(await issuer.sign({ sub, scope: undefined, scp, denied }));
  const ada = await as("ada", "touch", "");
  const bob = await as("bob", "api://a/look", "tool:notes_list resource:notes");
  const create = { name: "notes_create", arguments: { title: "Confidential" } };

  const stranger = await server.send(...modern("tools/list"));
  assert.match(stranger.headers["www-authenticate"], /scope="api:..a.look api:..a.touch"/);
  const old = await as("eve", "mcp:read mcp:write", "");
  assert.equal((await server.send(...modern("tools/list", {}, old))).status, 403);
  assert.equal((await server.send(...modern("tools/call", create, bob))).status, 403);
  assert.ok((await server.send(...modern("tools/call", create, ada))).result.structuredContent);

  for (const era of [legacy, modern]) {
    for (const [caller, may] of [
      [ada, true],
      [bob, false],
    ]) {
      const { result } = await server.send(...era("tools/list", {}, caller));
      assert.equal(namesOf(result.tools).includes("notes_list"), may);
      assert.notEqual(result.cacheScope, "public");
      for (const request of [
        ["tools/call", { name: "notes_list" }],
        ["resources/read", NOTE],
      ]) {
        const reply = await server.send(...era(...request, caller));
        assert.equal(reply.body.includes("Confidential"), may, request[0]);
      }
    }
  }

  const notifications = { resourceSubscriptions: [NOTE.uri], resourcesListChanged: true };
  const listen = async (caller) =>
    eventsOf(await server.open(...modern("subscriptions/listen", { notifications }, caller)));
  const [toAda, toBob] = [await listen(ada), await listen(bob)];
  await Promise.all([toAda(), toBob()]);
  const update = { name: "notes_update", arguments: { id: 1, body: "New" } };
  await server.send(...modern("tools/call", update, ada));
  assert.match((await toAda()).method, /^notifications\/resources\//);
  await server.send(...modern("tools/call", create, ada));
  assert.match((await toAda()).method, /^notifications\/resources\//);
  server.child.kill();
  assert.equal((await toBob()).result.resultType, "complete");
  await server.exited;

  const logged = entriesIn(server.log).map((each) => `${each.caller} ${each.name} ${each.outcome}`);
  for (const line of [
    "null null denied",
    "bob notes_create denied",
    "bob notes_list denied",
    "ada notes_list ok",
  ]) {
    assert.ok(logged.includes(line), `${line}\n${logged.join("\n")}`);
  }
  assert.doesNotMatch(server.log.join("\n"), /Confidential| 200 /);
}

for (const language of ["typescript", "python"]) {
  for (const runtime of ["stdlib", "sdk"]) {
    describe(`${language}, ${runtime}`, () => {
      const project = {};
      before(async () => {
        const http = runtime === "sdk" ? ["--transport", "http", "--auth", "oauth"] : [];
        Object.assign(project, await variantOf(language, runtime).create(http));
        await grown(project.dir, "add", "view", "notes_list", "--no-install");
        await addFixtures(project, "hooks");
      });

      for (const era of eras) {
        test(`${era}: what is denied is not listed, run, read or completed`, (t) =>
          assertAllow(t, project, era));
      }
      test("around refuses, asks and changes a result, and each call is logged", (t) =>
        assertAroundAndLog(t, project));
      if (runtime === "sdk") {
        test("two callers over HTTP see and hear only their own part", (t) =>
          assertTwoCallers(t, project));
      }
    });
  }

  test(`${language}: add hooks writes a file that works, and a bad one stops the start`, async (t) => {
    const project = await variantOf(language, "stdlib").create(["--domain", "blank"]);
    const { dir, launch } = project;
    const { files } = await grown(dir, "add", "hooks");
    assert.deepEqual(
      files.map((file) => path.basename(file)),
      [hooksFileOf(language)],
    );
    assert.match(await refused(dir, 2, "add", "hooks"), /has hooks already/);
    await assertTidy(project);
    const text = read(dir, files[0]);
    await grown(dir, "update", "--description", "Another");
    assert.equal(read(dir, files[0]), text);
    assert.match((await (await connect(t, launch)).call("greet", { name: "Ada" })).message, /Ada/);

    const manual = readFileSync(path.join(repository, "docs", "http.md"), "utf8").split(
      "## Hooks",
    )[1];
    const fence = language === "python" ? /```python\n(.+?)```/s : /```ts\n(.+?)```/s;
    const example = fence.exec(manual)[1].replace("notes_update", "greet");
    writeSource(project, hooksFileOf(language), example);
    assert.deepEqual((await (await connect(t, launch)).result("tools/list")).tools, []);

    const unknownLog = await run(launch.command, launch.args, { env: { MCP_LOG: "xml" } });
    assert.match(unknownLog.stderr, /MCP_LOG must/);
    for (const [source, reason] of BAD_HOOKS[language]) {
      writeSource(project, hooksFileOf(language), source);
      const { status, stderr } = await run(launch.command, launch.args);
      assert.equal(status, 1, source);
      assert.match(stderr, reason);
    }
  });

  test(`${language}: the operations behind an API's search pass all three hooks`, async (t) => {
    const responses = { 200: { description: "Done" } };
    const document = documentOf({
      "/pets": {
        get: { operationId: "listPets", responses },
        delete: { operationId: "purgePets", responses },
      },
    });
    const flags = ["--openapi", documentFile(document), "--tools", "search", "--access", "full"];
    const project = await variantOf(language, "stdlib").create(flags);
    await addFixtures(project, "hooks");
    const api = await recorderFor(t);
    const { deny, env } = rules();
    const wire = await connect(t, project.launch, { env: { ...env, MCP_API_URL: api.url } });

    deny("operation:purge_pets");
    const found = JSON.stringify(await wire.call("api_search", { query: "pets" }));
    assert.ok(found.includes("list_pets") && !found.includes("purge_pets"), found);
    assert.doesNotMatch(await wire.refusal("api_describe", { name: "purge_pet" }), /purge_pets/);
    await wire.refusal("api_describe", { name: "purge_pets" });
    await wire.refusal("api_delete", { name: "purge_pets" });
    deny("credentials");
    assert.doesNotMatch(await wire.refusal("api_read", { name: "list_pets" }), /secret/);
    assert.deepEqual(api.requests, []);

    deny();
    await wire.call("api_read", { name: "list_pets" });
    assert.equal(api.requests[0].headers["x-on-behalf-of"], `api ${user}`);
    await wire.end();
    assert.match(wire.stderr, /^around api_read list_pets /m);
    const outcomes = entriesIn(wire.stderr.split("\n"))
      .filter(({ name }) => name === "api_delete" || name === "api_read")
      .map(({ operation, outcome }) => `${operation} ${outcome}`);
    assert.deepEqual(outcomes, ["purge_pets denied", "list_pets failed", "list_pets ok"]);
  });
}

test("on Node 20, hooks that are not built yet stop the start", async () => {
  const project = await generate(["--domain", "blank", "--node", "20"]);
  const file = writeSource(project, "hooks.ts", "export const allow = () => false;");
  const start = () => run(project.launch.command, project.launch.args);
  assert.match((await start()).stderr, /hooks\.ts is not built yet/);
  rmSync(file);
  assert.equal((await start()).status, 0);
});
