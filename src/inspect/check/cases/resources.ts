import type { Case } from "../case.ts";
import { succeeded } from "../evidence.ts";
import { anyOf, aString } from "../patterns.ts";
import { someResources } from "../probes.ts";
import { sections } from "../sections.ts";
import { noCrash } from "./faults.ts";
import { resourceContents, uri } from "./shapes.ts";

export const resourceCases: Case[] = [
  {
    group: "resources",
    name: "resources/list",
    method: "resources/list",
    keep: "resources",
    needs: ["resources"],
    expect: [
      {
        level: "must",
        section: sections.resourceList,
        reply: { result: { resources: [{ uri, name: aString }], "nextCursor?": aString } },
        rule: "A server that declares the resources capability answers resources/list with its resources.",
        fix: "Implement resources/list in that shape, or do not declare the capability.",
      },
    ],
  },
  {
    group: "resources",
    name: "resources/templates/list",
    method: "resources/templates/list",
    keep: "resourceTemplates",
    needs: ["resources"],
    provenBy: succeeded,
    expect: [
      {
        level: "must",
        section: sections.resourceTemplates,
        result: { resourceTemplates: [{ uriTemplate: aString, name: aString }] },
        rule: "Each resource template has a uriTemplate and a name.",
        fix: "Return them in resourceTemplates.",
      },
    ],
  },
  {
    group: "resources",
    name: "a cursor that was never issued",
    method: "resources/list",
    params: { cursor: "never issued!" },
    needs: ["resources"],
    expect: [
      {
        level: "should",
        section: sections.paginationErrors,
        sdkMayDiffer: true,
        reply: { error: { code: -32602 } },
        otherwise: "it did not get -32602",
        rule: "An invalid cursor gets -32602.",
        fix: "Refuse cursors that this server did not give out.",
      },
    ],
  },
  {
    group: "resources",
    name: "resources/read",
    method: "resources/read",
    each: someResources,
    provenBy: succeeded,
    expect: [
      ...noCrash,
      {
        level: "habit",
        reply: { result: {} },
        rule: "A listed resource can be read.",
        fix: "List only what resources/read serves.",
      },
      {
        level: "must",
        section: sections.resourceContents,
        result: { contents: [resourceContents] },
        rule: "A resource's contents each have a uri, and text or a base64 blob.",
        fix: "Return contents in that shape.",
      },
    ],
  },
  {
    group: "resources",
    name: "a resource that does not exist",
    method: "resources/read",
    params: { uri: "conformance://no-such-resource" },
    needs: ["resources"],
    expect: [
      {
        level: "must",
        section: sections.resourceErrors,
        era: "modern",
        reply: { error: { code: -32602 } },
        rule: "A resource that does not exist gets -32602.",
        fix: "Return that error, never empty contents.",
      },
      {
        level: "should",
        section: sections.resourceErrors,
        era: "legacy",
        sdkMayDiffer: true,
        reply: { error: { code: anyOf(-32602, -32002) } },
        rule: "A resource that does not exist gets -32002, or -32602 as in later revisions.",
        fix: "Return -32602.",
      },
    ],
  },
];
