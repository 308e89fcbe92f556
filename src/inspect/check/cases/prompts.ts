import type { Case } from "../case.ts";
import { succeeded } from "../evidence.ts";
import { anyOf, aString } from "../patterns.ts";
import { completionRequests, promptRequests, promptsWithoutArguments } from "../probes.ts";
import { sections } from "../sections.ts";
import type { Expectation } from "../types.ts";
import { noCrash } from "./faults.ts";
import { contentBlock } from "./shapes.ts";

const badPromptRequest: Expectation = {
  level: "should",
  section: sections.promptErrors,
  sdkMayDiffer: true,
  reply: { error: { code: -32602 } },
  rule: "An unknown prompt, or a missing required argument, gets -32602.",
  fix: "Check the name and the arguments first.",
};

const promptIsRefused: Expectation = {
  level: "should",
  section: sections.promptErrors,
  reply: { error: {} },
  rule: "An unknown prompt, or a missing required argument, gets an error.",
  fix: "Check the name and the arguments first.",
};

/** Completion comes before prompts/get, which then has real values for its arguments. */
export const promptCases: Case[] = [
  {
    group: "prompts",
    name: "prompts/list",
    method: "prompts/list",
    keep: "prompts",
    needs: ["prompts"],
    expect: [
      {
        level: "must",
        section: sections.promptList,
        reply: {
          result: {
            prompts: [{ name: aString, "arguments?": [{ name: aString }] }],
            "nextCursor?": aString,
          },
        },
        rule: "A server that declares the prompts capability answers prompts/list with its prompts.",
        fix: "Implement prompts/list in that shape, or do not declare the capability.",
      },
    ],
  },
  {
    group: "completion",
    name: "completion/complete",
    method: "completion/complete",
    needs: ["completions"],
    each: completionRequests,
    provenBy: succeeded,
    expect: [
      {
        level: "must",
        section: sections.completions,
        reply: anyOf(
          { result: { completion: { values: [aString] } } },
          { error: { code: anyOf(-32602, -32603) } },
        ),
        rule: "A server that declares the completions capability answers completion/complete.",
        fix: "Implement it, or do not declare the capability.",
      },
    ],
  },
  {
    group: "prompts",
    name: "prompts/get",
    method: "prompts/get",
    each: promptRequests,
    provenBy: succeeded,
    expect: [
      ...noCrash,
      {
        level: "habit",
        sdkMayDiffer: true,
        reply: anyOf({ result: {} }, { error: { code: -32602 } }),
        rule: "A prompt gives its messages, or -32602 for an argument that it cannot use.",
        fix: "Check the arguments before using them.",
      },
      {
        level: "must",
        section: sections.promptMessages,
        result: { messages: [{ role: /^(user|assistant)$/, content: contentBlock }] },
        rule: "A prompt's messages each have a role and one content block.",
        fix: "Return messages in that shape.",
      },
    ],
  },
  {
    group: "prompts",
    name: "a missing prompt argument",
    method: "prompts/get",
    each: promptsWithoutArguments,
    expect: [badPromptRequest, promptIsRefused],
  },
  {
    group: "prompts",
    name: "an unknown prompt",
    method: "prompts/get",
    params: { name: "conformance_unknown_prompt" },
    needs: ["prompts"],
    expect: [badPromptRequest, promptIsRefused],
  },
];
