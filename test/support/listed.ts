// The tool files of the files and database domains are written apart from their plans.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "./cli.ts";

/** The released schemas, which may only gain optional properties. */
const released = JSON.parse(
  readFileSync(path.join(repository, "test", "fixtures", "listed-schemas.json"), "utf8"),
);

const byName = (rows, pick) => Object.fromEntries(rows.map((row) => [row.name, pick(row)]));

export async function assertWireShowsPlan(wire, plan) {
  const { tools } = await wire.result("tools/list");
  const about = ({ title, description }) => ({ title, description });
  const declared = (tool) => ({ ...about(tool), annotations: tool.annotations });
  assert.deepEqual(byName(tools, declared), byName(plan.tools, declared));
  for (const { name, inputSchema, outputSchema } of tools) {
    assert.deepEqual({ inputSchema, outputSchema }, released[name], name);
  }

  const { prompts } = await wire.result("prompts/list");
  assert.deepEqual(byName(prompts, about), byName(plan.prompts, about));

  const { resourceTemplates } = await wire.result("resources/templates/list");
  const templates = plan.resources.filter(({ uriTemplate }) => uriTemplate);
  const addressed = (template) => ({ ...about(template), uri: template.uriTemplate });
  assert.deepEqual(byName(resourceTemplates, addressed), byName(templates, addressed));
}
