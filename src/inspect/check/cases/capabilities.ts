import type { Case } from "../case.ts";
import { sections } from "../sections.ts";

export const capabilityCases: Case[] = [
  {
    group: "capabilities",
    name: "tools that are not declared",
    lacks: "tools",
    method: "tools/list",
    expect: [
      {
        level: "must",
        section: sections.toolCapability,
        result: { "tools?": [] },
        rule: "A server that has tools declares that capability.",
        fix: "Add tools to the capabilities.",
      },
    ],
  },
  {
    group: "capabilities",
    name: "resources that are not declared",
    lacks: "resources",
    method: "resources/list",
    expect: [
      {
        level: "must",
        section: sections.resourceCapability,
        result: { "resources?": [] },
        rule: "A server that has resources declares that capability.",
        fix: "Add resources to the capabilities.",
      },
    ],
  },
  {
    group: "capabilities",
    name: "prompts that are not declared",
    lacks: "prompts",
    method: "prompts/list",
    expect: [
      {
        level: "must",
        section: sections.promptCapability,
        result: { "prompts?": [] },
        rule: "A server that has prompts declares that capability.",
        fix: "Add prompts to the capabilities.",
      },
    ],
  },
  {
    group: "capabilities",
    name: "logging",
    era: "legacy",
    method: "logging/setLevel",
    params: { level: "error" },
    needs: ["logging"],
    expect: [
      {
        level: "must",
        section: sections.logLevel,
        reply: { result: {} },
        rule: "A declared capability is implemented.",
        fix: "Implement logging/setLevel, or do not declare logging.",
      },
    ],
  },
];
