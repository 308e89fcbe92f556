// The validators of both languages against the JSON Schema Test Suite, through a real server.
// Each schema is a tool's output schema, because results are validated without being tidied.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { findUnsupported } from "../../lib/typescript/mcp/keywords.ts";
import { nodes } from "../support/nodes.ts";
import { writeSource } from "../support/probes.ts";
import { generate } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { connect } from "../support/wire.ts";

/** Groups that are left out, with the keyword in each that would stop a server's start. */
const NEEDS_ANOTHER_KEYWORD = {
  "additionalProperties being false does not allow other properties": "patternProperties",
  "non-ASCII pattern with additionalProperties": "patternProperties",
  "properties, patternProperties, additionalProperties interaction": "patternProperties",
  "additionalProperties does not look in applicators": "allOf",
  "items does not look in applicators, valid case": "allOf",
  "additionalProperties with propertyNames": "propertyNames",
  "dependentSchemas with additionalProperties": "dependentSchemas",
  "items and subitems": "$defs",
  "prefixItems with no additional items allowed": "prefixItems",
  "prefixItems validation adjusts the starting index for items": "prefixItems",
  "items with heterogeneous array": "prefixItems",
  "uniqueItems with an array of items": "prefixItems",
  "uniqueItems with an array of items and additionalItems=false": "prefixItems",
  "uniqueItems=false with an array of items": "prefixItems",
  "uniqueItems=false with an array of items and additionalItems=false": "prefixItems",
};

const folder = path.join(provided("SHARED_DATA"), "json-schema-suite");
const groups = readdirSync(folder, { recursive: true })
  .filter((file) => file.endsWith(".json"))
  .flatMap((file) => JSON.parse(readFileSync(path.join(folder, file), "utf8")));
const supported = groups.filter(({ description }) => !NEEDS_ANOTHER_KEYWORD[description]);

const languages = {
  typescript: {
    extension: "ts",
    source: (schemaText) => `import { object, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Case",
  description: "Returns its JSON.",
  annotations: readOnly,
  inputSchema: object({ text: { type: "string" } }, ["text"]),
  outputSchema: JSON.parse(${schemaText}),
  run: ({ text }) => ({ value: JSON.parse(text) }),
});
`,
  },
  python: {
    extension: "py",
    source: (schemaText, name) => `import json
from typing import Any

from ..mcp import READ_ONLY, tool


@tool(title="Case", annotations=READ_ONLY, output_schema=json.loads(${schemaText}))
def ${name}(text: str) -> dict[str, Any]:
    """Returns its JSON."""
    return {"value": json.loads(text)}
`,
  },
};

test("each group that is left out uses a keyword that is not enforced", () => {
  for (const [description, keyword] of Object.entries(NEEDS_ANOTHER_KEYWORD)) {
    const { schema } = groups.find((group) => group.description === description);
    assert.equal(findUnsupported(schema, "it"), `the keyword "${keyword}" in it`);
  }
});

for (const [language, { extension, source }] of Object.entries(languages)) {
  test(`${language}: every other case gets the suite's verdict`, async (t) => {
    const isTypeScript = language === "typescript";
    const flags = isTypeScript ? ["--node", "22"] : ["--language", "python"];
    const project = await generate(["--domain", "blank", ...flags]);
    for (const [index, { schema }] of supported.entries()) {
      const output = { type: "object", properties: { value: schema } };
      const text = source(JSON.stringify(JSON.stringify(output)), `group_${index}`);
      writeSource(project, `tools/group_${index}.${extension}`, text);
    }

    const command = isTypeScript ? nodes[24] : provided("OLD_PYTHON");
    const wire = await connect(t, { ...project.launch, command });
    const wrong = [];
    for (const [index, group] of supported.entries()) {
      for (const { description, data, valid } of group.tests) {
        const params = { name: `group_${index}`, arguments: { text: JSON.stringify(data) } };
        const { isError = false } = await wire.result("tools/call", params);
        if (isError === valid) wrong.push(`${group.description}: ${description}`);
      }
    }
    assert.deepEqual(wrong, []);
    assert.equal(supported.flatMap((group) => group.tests).length, 621);

    // A validator that threw would look like one that found a problem.
    await wire.end();
    const invalid = supported.flatMap((group) => group.tests).filter(({ valid }) => !valid);
    assert.equal(wire.stderr.match(/group_\d+ (breaks|broke) its output/g).length, invalid.length);
  });
}
