// What can be told from the tools' definitions alone, and what real hosts make of them.
import { isObject } from "../../system/json.ts";
import type { Fields } from "../client/json.ts";
import type { Schema, Tool } from "../client/protocol.ts";
import { findingOf } from "./finding.ts";
import { validatorOf, whySchemaIsInvalid } from "./json-schema.ts";
import { holdsIn, sections } from "./sections.ts";
import type { Outcome, Rule } from "./types.ts";

interface Inspection extends Rule {
  group: string;
  name: string;
  /** True, or a detail, if the tool has the problem. */
  has(tool: Tool, tools: Tool[], server: string): unknown;
}

/** A host quirk breaks no rule of the specification, and is reported as a SHOULD is. */
const quirk = { group: "hosts", level: "should" } as const;

const inspections: Inspection[] = [
  {
    group: "tools",
    level: "must",
    name: "invalid schema",
    section: sections.schemaDialect,
    has: (tool) => schemasOf(tool).map(whySchemaIsInvalid).find(Boolean),
    rule: "A schema is valid in its declared dialect, or else in JSON Schema 2020-12.",
    fix: "Correct the keyword that is named.",
  },
  {
    group: "tools",
    level: "should",
    // Revision 2025-11-25 first says so, but no client could ever call both.
    name: "duplicate name",
    has: (tool, tools) => tools.find(({ name }) => name === tool.name) !== tool,
    rule: "Tool names are unique within a server.",
    fix: "Rename one of them.",
  },
  {
    ...quirk,
    name: "schema that does not compile",
    has: (tool) => !schemasOf(tool).every(validatorOf),
    rule: "A client need only know JSON Schema 2020-12, and does not fetch a $ref.",
    fix: "Use that dialect, with references that resolve and patterns that JavaScript accepts.",
  },
  {
    ...quirk,
    name: "long name",
    has: ({ name }, _, server) => `mcp__${server}__${name}`.length > 64,
    rule: "Hosts send mcp__SERVER__TOOL to model APIs that accept 64 characters.",
    fix: "Shorten the tool's name, or register the server under a shorter one.",
  },
  {
    ...quirk,
    name: "dot in the name",
    has: ({ name }) => name.includes("."),
    rule: "The Claude API refuses a dot in a tool's name, and Cline renames the tool.",
    fix: "Use underscores.",
  },
  {
    ...quirk,
    name: "union at the root of inputSchema",
    has: ({ inputSchema }) => ["oneOf", "anyOf", "allOf"].find((key) => key in inputSchema),
    rule: "The Claude and OpenAI APIs refuse oneOf, anyOf and allOf at the root.",
    fix: "Use one object with optional properties, or split the tool.",
  },
  {
    ...quirk,
    name: "inputSchema without properties",
    has: ({ inputSchema }) => !inputSchema.properties,
    rule: "The OpenAI API refuses an object schema that has no properties key.",
    fix: 'Add "properties": {}.',
  },
  {
    ...quirk,
    name: "array without items",
    has: ({ inputSchema }) =>
      subschemas(inputSchema).some((each) => [each.type].flat().includes("array") && !each.items),
    rule: "VS Code fails the whole request if an array in an inputSchema has no items.",
    fix: "Give each array an items schema.",
  },
  {
    ...quirk,
    name: "list of types in items",
    has: ({ inputSchema }) =>
      subschemas(inputSchema).some(
        ({ items }) =>
          isObject(items) && Array.isArray(items.type) && items.type.includes("object"),
      ),
    rule: 'Copilot CLI with a Gemini model fails every request if items has a type such as ["object", "null"].',
    fix: 'Give items the one type "object".',
  },
  {
    ...quirk,
    name: "enum on an array",
    has: ({ inputSchema }) =>
      subschemas(inputSchema).some((each) => [each.type].flat().includes("array") && each.enum),
    rule: "Copilot CLI with a Gemini model has failed every request for an enum on an array itself.",
    fix: "Move the enum into items.",
  },
  {
    ...quirk,
    name: "draft-07 outputSchema",
    has: ({ outputSchema }) => String(outputSchema?.$schema).includes("draft-07"),
    rule: "Claude Code and Claude Desktop have refused to call a tool whose outputSchema is draft-07.",
    fix: "Leave $schema out, or use 2020-12 as version 2 of the TypeScript SDK does.",
  },
  {
    ...quirk,
    name: "missing annotations",
    has: ({ annotations }) =>
      (annotations?.readOnlyHint ?? annotations?.destructiveHint) === undefined,
    rule: "Hosts take a tool without annotations for destructive and open-world.",
    fix: "Set readOnlyHint, destructiveHint, idempotentHint and openWorldHint.",
  },
];

/** A schema and those inside it. Values such as `default` and `const` are data, not schemas. */
function subschemas(schema: unknown): Fields[] {
  if (!isObject(schema)) {
    return [];
  }
  const inner = [
    ...["properties", "$defs", "definitions"].flatMap((key) => Object.values(schema[key] ?? {})),
    ...["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"].flatMap(
      (key) => schema[key],
    ),
  ];
  return [schema, ...inner.flatMap(subschemas)];
}

function schemasOf({ inputSchema, outputSchema }: Tool): Schema[] {
  return outputSchema ? [inputSchema, outputSchema] : [inputSchema];
}

export function inspectTools(tools: Tool[], serverName: string, revision: string): Outcome[] {
  const applicable = inspections.filter((each) => tools.length > 0 && holdsIn(each, revision));
  return applicable.map((inspection) => {
    const { group, name } = inspection;
    const culprits = tools.flatMap((tool) => {
      const found = inspection.has(tool, tools, serverName);
      const detail = typeof found === "string" ? ` (${found})` : "";
      return found ? [tool.name + detail] : [];
    });
    const finding = findingOf(inspection, `${name}: ${culprits.join(", ")}`, {}, revision);
    return { group, name, findings: culprits.length > 0 ? [finding] : [] };
  });
}
