// What a search and a description tell a model beyond the operation that it asked for.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { bodyOf, documentFile, documentOf } from "./support/openapi.ts";
import { build, generate } from "./support/project.ts";
import { connect } from "./support/wire.ts";

const text = { type: "string" };
const plant = { $ref: "#/components/schemas/Plant" };
const named = (operationId, more) => ({ operationId, ...more });
const page = bodyOf({ properties: { total: {}, results: { type: "array", items: plant } } });

const document = documentOf(
  {
    "/plants": { get: named("catalogue", { responses: { 200: page } }) },
    "/plants/search": { get: named("lookUp") },
    "/plants/{id}/waterings": { get: named("listWaterings"), post: named("recordWatering") },
    "/sheds/{id}": { get: named("getShed"), delete: named("deleteShed"), put: named("paintShed") },
    "/safe": { get: named("getSafe") },
  },
  { components: { schemas: { Plant: { properties: { bed: { properties: { row: text } } } } } } },
);

const HOOKS = {
  typescript: [
    "src/hooks.ts",
    'export const allow = (item: { name: string }) => !["paint_shed", "get_safe"].includes(item.name);\n',
  ],
  python: [
    "src/server_mcp/hooks.py",
    'def allow(item, caller):\n    return item.name not in ("paint_shed", "get_safe")\n',
  ],
};

for (const [language, [file, source]] of Object.entries(HOOKS)) {
  test(`${language}: a search adds suppliers, and names what access leaves out but not what is denied`, async (t) => {
    const flags = ["--openapi", documentFile(document), "--tools", "search"];
    const project = await generate([...flags, "--language", language]);
    writeFileSync(path.join(project.dir, file), source);
    await build(project);
    const wire = await connect(t, project.launch, { env: { MCP_LOG: "json" } });
    const search = (query) => wire.call("api_search", { query });
    const namesFor = async (query) => (await search(query)).items.map(({ name }) => name);

    assert.deepEqual(await namesFor("waterings"), ["list_waterings", "catalogue"]);
    assert.deepEqual(await namesFor("waterings of Audrey"), [
      "list_waterings",
      "look_up",
      "catalogue",
    ]);

    const { items, note } = await search("delete a shed");
    assert.equal(items[0].name, "get_shed");
    assert.match(note, /leaves out delete_shed \(--access full\)\./);
    assert.equal((await search("list waterings")).note, undefined);
    assert.match(await wire.refusal("api_read", { name: "delete_shed" }), /--access full/);

    for (const query of ["paint a shed", "paint_shed", "get_safe"]) {
      assert.doesNotMatch(JSON.stringify(await search(query)), /paint_shed|get_safe/);
    }
    for (const tool of ["api_describe", "api_read"]) {
      assert.match(await wire.refusal(tool, { name: "get_safe" }), /may not use/);
    }
    await wire.until(() =>
      /"name":"api_read","operation":"get_safe","outcome":"denied"/.test(wire.stderr),
    );

    const { replyFields } = await wire.call("api_describe", { name: "catalogue" });
    assert.deepEqual(replyFields, ["total", "results", "results.bed", "results.bed.row"]);
    assert.equal((await wire.call("api_describe", { name: "get_shed" })).replyFields, undefined);
  });
}
