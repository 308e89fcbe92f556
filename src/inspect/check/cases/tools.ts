import type { Case } from "../case.ts";
import { refusedByAWorkingTool, succeeded } from "../evidence.ts";
import { aBoolean, anyOf, aString } from "../patterns.ts";
import {
  callsThatAdd,
  callsThatRead,
  callsThatWrite,
  callsWithAnUnknownField,
  invalidCalls,
} from "../probes.ts";
import { watchReadOnlyTools } from "../scripts/read-only.ts";
import { sections } from "../sections.ts";
import {
  breaksOutputSchema,
  lacksTextCopy,
  omitsFieldName,
  readsAsUnmarkedError,
} from "../tool-results.ts";
import type { Expectation } from "../types.ts";
import { noCrash } from "./faults.ts";
import { contentBlock, objectSchema } from "./shapes.ts";

const refusal: Expectation = {
  level: "must",
  section: sections.toolSecurity,
  reply: anyOf({ result: { isError: true } }, { error: {} }),
  otherwise: "the call was accepted",
  rule: "A server validates all tool inputs.",
  fix: "Check the tool's name, and its arguments against inputSchema, before it runs.",
};

const refusalIsMarked: Expectation = {
  level: "should",
  section: sections.toolErrors,
  problemIn: readsAsUnmarkedError,
  rule: "A tool reports its errors with isError.",
  fix: "Set isError, or hosts show the failure as a success.",
};

const validCallRules: Expectation[] = [
  ...noCrash,
  {
    level: "habit",
    reply: { result: {} },
    rule: "A valid call gets a result, with isError if the tool refuses.",
    fix: "Turn the tool's failures into results.",
  },
  {
    level: "must",
    section: sections.toolResults,
    result: { content: [contentBlock], "isError?": aBoolean },
    rule: "A tool's result holds an array of content blocks.",
    fix: 'Return content, such as [{"type": "text", "text": "…"}].',
  },
  {
    level: "must",
    section: sections.outputSchema,
    problemIn: breaksOutputSchema,
    rule: "A tool with an outputSchema returns structuredContent that conforms to it.",
    fix: "Correct the result or the outputSchema.",
  },
  {
    level: "should",
    section: sections.structuredContent,
    problemIn: lacksTextCopy,
    rule: "Structured content is also returned as JSON in a text block.",
    fix: "Add a text block with the same JSON: some hosts read nothing else.",
  },
];

export const toolList: Case = {
  group: "tools",
  name: "tools/list",
  method: "tools/list",
  keep: "tools",
  needs: ["tools"],
  expect: [
    {
      level: "must",
      section: sections.toolList,
      reply: {
        result: {
          tools: [
            {
              name: aString,
              "description?": aString,
              inputSchema: objectSchema,
              "outputSchema?": {},
              "annotations?": {},
            },
          ],
          "nextCursor?": aString,
        },
      },
      rule: "A server that declares the tools capability answers tools/list with its tools.",
      fix: "Implement tools/list in that shape, or do not declare the capability.",
    },
  ],
};

export const toolNameCases: Case[] = [
  {
    group: "tools",
    name: "tool names",
    review: /^tools\/list$/,
    provenBy: succeeded,
    expect: [
      {
        level: "should",
        section: sections.toolNames,
        result: { "tools?": [{ name: /^[A-Za-z0-9_.-]{1,128}$/ }] },
        rule: "A tool's name is 1 to 128 ASCII letters, digits, _, - or dots.",
        fix: "Rename the tool.",
      },
    ],
  },
  {
    group: "tools",
    name: "an unknown tool",
    method: "tools/call",
    params: { name: "conformance_unknown_tool", arguments: {} },
    needs: ["tools"],
    expect: [
      {
        level: "should",
        section: sections.toolErrors,
        reply: anyOf({ result: { isError: true } }, { error: {} }),
        otherwise: "the call was accepted",
        rule: "An unknown tool gets an error.",
        fix: "Check the tool's name before it runs.",
      },
      {
        level: "should",
        section: sections.toolErrors,
        sdkMayDiffer: true,
        reply: { error: { code: -32602 } },
        otherwise: "it did not get -32602",
        rule: "An unknown tool is a protocol error, -32602.",
        fix: "Return a JSON-RPC error rather than a result.",
      },
    ],
  },
];

export const toolsThatAdd: Case = {
  group: "tools",
  name: "tools that add",
  method: "tools/call",
  each: callsThatAdd,
  provenBy: succeeded,
  expect: validCallRules,
};

export const readOnlyToolCases: Case[] = [
  {
    group: "tools",
    name: "read-only tools change nothing",
    script: watchReadOnlyTools,
    provenBy: succeeded,
    expect: [
      {
        level: "should",
        section: sections.toolAnnotations,
        rule: "A tool with readOnlyHint does not modify its environment. Hosts run it without asking.",
        fix: "Remove the write, or set readOnlyHint to false.",
      },
    ],
  },
  {
    group: "tools",
    name: "tools that read",
    method: "tools/call",
    each: callsThatRead,
    provenBy: succeeded,
    expect: validCallRules,
  },
];

export const argumentCases: Case[] = [
  {
    group: "tools",
    name: "invalid arguments",
    method: "tools/call",
    each: invalidCalls,
    provenBy: refusedByAWorkingTool,
    expect: [
      ...noCrash,
      refusalIsMarked,
      refusal,
      {
        level: "should",
        section: sections.toolErrors,
        since: "2025-11-25",
        sdkMayDiffer: true,
        reply: anyOf({ result: {} }, { error: { code: -32020 } }),
        rule: "Invalid arguments get a result with isError, which the model can read and correct.",
        fix: "Return isError rather than a JSON-RPC error.",
      },
      {
        level: "habit",
        sdkMayDiffer: true,
        problemIn: omitsFieldName,
        rule: "A refusal names the argument that was wrong.",
        fix: "Validate before the tool runs, and name each bad field.",
      },
    ],
  },
  {
    group: "tools",
    name: "an unknown argument",
    method: "tools/call",
    each: callsWithAnUnknownField,
    provenBy: refusedByAWorkingTool,
    expect: [
      {
        level: "habit",
        reply: { result: { isError: true } },
        otherwise: "an unknown argument was not refused",
        rule: "Where additionalProperties is false, an unknown argument is refused.",
        fix: "Refuse it, so that a misspelt field is not lost in silence.",
      },
    ],
  },
];

export const toolsThatWrite: Case = {
  group: "tools",
  name: "tools that write",
  method: "tools/call",
  each: callsThatWrite,
  provenBy: succeeded,
  expect: validCallRules,
};
