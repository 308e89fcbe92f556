// What an operation does to data, and all that follows from it.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { readCatalog } from "../src/sources/api/document/read.ts";
import { hashOf } from "../src/system/disk/files.ts";
import { cli } from "./support/cli.ts";
import { editJson, grown, read, refused, written } from "./support/grow.ts";
import { bodyOf, documentFile, documentOf, parameter, recorderFor } from "./support/openapi.ts";
import { generate } from "./support/project.ts";
import { connect } from "./support/wire.ts";

/** By effect: a route, and then any id, summary and status, between bars. */
const CASES = {
  read: [
    "GET /refunds",
    "GET /refund/{id}",
    "GET /archive",
    "GET /notes/{id}/archive",
    "GET /notes/{id}/archive | repoGetArchive | Get an archive of a repository",
    "GET /transfers | transferHistory | Transfers of an account",
    "GET /deleted-items | listDeletedItems",
    "GET /delete-markers | listDeleteMarkers",
    "GET /cancel-reasons | listReasons",
    "GET /guilds/{id}/prune | previewPruneGuild",
    "GET /pulls/{id}/merge | checkIfMerged",
    "GET /stop/{id} | getStop | Get a stop",
    "GET /archive.list | archive_list",
    "GET /updates | | Updates since a date",
    "GET /sql | | Run a query",
    "GET /releases/new",
    "HEAD /things",
  ],
  add: [
    "POST /things | createThing",
    "POST /v1/refunds | PostRefunds | Creates a refund",
    "POST /books/{id}/loans | borrowBook | | 201",
    "POST /runners/remove-token | createRemoveToken",
    "POST /releases | release_create",
    "POST /list.add",
    "GET /createUser",
  ],
  change: [
    "POST /things",
    "POST /pay/refund",
    "POST /pay/refund | createRefund | | 201",
    "POST /things/{id} | PostThingsId | | 201",
    "POST /orders/{id}/ship | OrdersController_ship | | 201",
    "POST /branches/{id}/renames | renameBranch | | 201",
    "POST /secrets | createOrUpdateSecret",
    "POST /secrets | createSecret | Create or replace a secret",
    "POST /search | searchThings",
    "PUT /things/{id} | createThing",
    "PATCH /settings | updateDeleteProtection",
    "GET /logout",
    "GET /orders/{id}/cancel",
    "GET /notes/{id}/archive | archiveNote",
    "GET /notes/{id}/archive | | Archive a note",
    "GET /things | getAndResetCounter",
  ],
  delete: [
    "DELETE /things/{id} | getThing",
    "POST /chat.delete",
    "POST /chat.delete | chat_delete | Deletes a message | 201",
    "POST /v1/{name}:purge",
    "POST /messages/bulk-delete | updateMessages",
    "POST /rpc | deleteURL",
    "POST /rpc | list_remove",
    "POST /rpc | call7 | Removes a member",
    "POST /jobs | createPurgeJob",
    "POST /cache/clear",
    "PUT /members | removeMember",
    "GET /auth.revoke",
    "GET /auth.revoke | auth_revoke",
    "GET /users/{id}/delete | getUsersIdDelete",
    "GET /users/{id}/delete | getUser",
    "GET /delete/user/{id}",
    "GET /api?action=delete",
  ],
};

test("an effect comes from the method, and is raised by a verb but not by a noun", async () => {
  const cases = Object.entries(CASES).flatMap(([effect, lines]) =>
    lines.map((line) => [line, effect]),
  );
  const paths = cases.map(([line], index) => {
    const [route, operationId, summary, status = "200"] = line
      .split("|")
      .map((part) => part.trim());
    const [method, key] = route.split(" ");
    const operation = { operationId, summary, responses: { [status]: {} } };
    return [`${key}#${index}`, { [method.toLowerCase()]: operation }];
  });
  const file = documentFile(documentOf(Object.fromEntries(paths)));
  const { operations } = await readCatalog(file, [], () => {});
  assert.deepEqual(
    operations.map(({ effect }, index) => [cases[index][0], effect]),
    cases,
  );
});

const id = parameter("id", "path", { type: "string" });
const post = (operationId, more) => ({ post: { operationId, ...more } });
const chat = documentFile(
  documentOf({
    "/chat.list": { get: { operationId: "chat_list" } },
    "/auth.revoke/{id}": { get: { operationId: "auth_revoke", parameters: [id] } },
    "/chat.create": post("chat_create"),
    "/pay/refund": post("refund"),
    "/chat.delete": post("chat_delete", {
      requestBody: bodyOf({ properties: { id: { type: "integer" } }, required: ["id"] }),
    }),
    "/search": post("search"),
  }),
);

const toolsOf = ({ plan }) => plan.tools.map(({ name }) => name);

test("the effect decides the access level and the hints, and the plan says why", async () => {
  const dir = await written("--openapi", chat, "--access", "write", "--effect", "search=read");
  const { plan } = await grown(dir, "update", "--dry-run");
  assert.deepEqual(
    plan.operations.map(({ name, effect, reason, tool }) => [name, effect, reason, Boolean(tool)]),
    [
      ["chat_list", "read", "Its method is GET", true],
      ["auth_revoke", "delete", 'Its name says "revoke"', false],
      ["chat_create", "add", 'Its name says "create"', true],
      ["refund", "change", 'Its name says "refund"', true],
      ["chat_delete", "delete", 'Its name says "delete"', false],
      ["search", "read", "--effect says so", true],
    ],
  );
  assert.deepEqual(
    plan.tools.map(({ annotations }) => [annotations.readOnlyHint, annotations.destructiveHint]),
    [
      [true, false],
      [false, false],
      [false, true],
      [true, false],
    ],
  );

  const lowered = await grown(dir, "update", "--access", "read", "--effect", "GET /chat.*=change");
  assert.deepEqual(toolsOf(lowered), ["search"]);
  assert.deepEqual(JSON.parse(read(dir, "mcp-server.json")).openapi.effects, {
    search: "read",
    "GET /chat.*": "change",
  });
  assert.match(await refused(dir, 2, "update", "--effect", "serch=read"), /"serch" matches no/);
  assert.match(await refused(dir, 2, "update", "--effect", "search=look"), /OPERATION=EFFECT/);

  const { stdout } = await cli(["server", "--openapi", chat, "--tools", "search", "--dry-run"]);
  assert.match(stdout, /delete, left out below --access full\n.*"revoke".\n +auth_revoke/);
});

test("a catalog without effects gains them, and update says what that takes away or moves", async () => {
  const flags = ["--access", "write", "--tools", "search", "--confirm", "api_write"];
  const dir = await written("--openapi", chat, ...flags);
  editJson(dir, ".mcp-server.api.json", (catalog) => {
    catalog.format = 1;
    catalog.operations = catalog.operations.map(({ effect: _, reason: __, ...rest }) => rest);
  });
  editJson(dir, ".mcp-server.lock", ({ files }) => {
    files[".mcp-server.api.json"] = hashOf(read(dir, ".mcp-server.api.json"));
  });
  const warningsOf = async (...more) => (await grown(dir, "update", ...more)).warnings.join("\n");

  const moved = await warningsOf("--access", "full", "--dry-run");
  assert.match(moved, /^Moved from api_read to api_delete, since .*: auth_revoke\./m);
  assert.match(moved, /^Moved from api_write to api_delete, which does not ask.*: chat_delete\./m);
  assert.match(await warningsOf(), /^No longer served.*--access full: auth_revoke, chat_delete\./m);
  assert.doesNotMatch(read(dir, "catalog/operations.jsonl"), /revoke|chat_delete/);
  assert.doesNotMatch(await warningsOf("--openapi", chat), /Operations|served|Moved/);

  await grown(dir, "update", "--tools", "each", "--access", "full", "--no-confirm");
  assert.ok(readdirSync(path.join(dir, "src/tools")).includes("auth_revoke.ts"));
  assert.ok(
    !readdirSync(path.join(dir, "src")).includes("resources"),
    "only a read has an address",
  );
});

for (const language of ["typescript", "python"]) {
  test(`${language}: each tool of a search runs its own effects, and checks before it asks`, async (t) => {
    const api = await recorderFor(t);
    const { launch } = await generate([
      ...["--openapi", chat, "--language", language, "--base-url", api.url, "--access", "full"],
      ...["--tools", "search", "--effect", "search=read", "--confirm", "api_delete"],
    ]);
    const wire = await connect(t, launch);
    const { tools } = await wire.result("tools/list");
    assert.equal(tools.find(({ name }) => name === "api_delete").annotations.idempotentHint, false);

    const revoke = { name: "auth_revoke", arguments: { id: "1" } };
    assert.equal((await wire.call("api_describe", { name: "auth_revoke" })).tool, "api_delete");
    assert.match(await wire.refusal("api_read", revoke), /deletes data. Run it with api_delete/);
    assert.match(await wire.refusal("api_write", { name: "chat_delete" }), /with api_delete/);

    // This client cannot be asked, so a call that got as far as the question would say that.
    assert.match(await wire.refusal("api_delete", { name: "chat_list" }), /with api_read/);
    assert.match(await wire.refusal("api_delete", { name: "chat_delete" }), /body is required/);
    assert.match(await wire.refusal("api_delete", revoke), /ask/);
    assert.deepEqual(api.requests, []);

    await wire.call("api_read", { name: "search" });
    assert.equal(api.requests[0].method, "POST");
  });
}
