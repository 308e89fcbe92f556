import type { Case } from "../case.ts";
import { succeeded } from "../evidence.ts";
import { anyOf } from "../patterns.ts";
import { someResources } from "../probes.ts";
import { awaitChangeNotices, listen, rememberResources } from "../scripts/notices.ts";
import { sections } from "../sections.ts";

export const casesBeforeWrites: Case[] = [
  {
    group: "subscriptions",
    name: "resources/subscribe",
    era: "legacy",
    method: "resources/subscribe",
    needs: ["resources.subscribe"],
    each: someResources,
    provenBy: succeeded,
    expect: [
      {
        level: "must",
        section: sections.resourceSubscriptions,
        reply: anyOf({ result: {} }, { error: { code: anyOf(-32602, -32002) } }),
        rule: "A server that declares resources.subscribe accepts subscriptions.",
        fix: "Implement resources/subscribe, or do not declare it.",
      },
    ],
  },
  {
    group: "subscriptions",
    name: "subscriptions/listen",
    era: "modern",
    needs: ["resources.subscribe", "resources.listChanged"],
    script: listen,
    expect: [
      {
        level: "must",
        section: sections.acknowledgment,
        reply: {
          method: "notifications/subscriptions/acknowledged",
          params: { notifications: {} },
        },
        rule: "The first message of a subscription acknowledges it and carries its id.",
        fix: "Send notifications/subscriptions/acknowledged, or declare neither subscribe nor listChanged.",
      },
    ],
  },
  {
    group: "subscriptions",
    name: "resources before the writes",
    withWrites: true,
    stdioOnly: true,
    script: rememberResources,
    expect: [],
  },
];

export const casesAfterWrites: Case[] = [
  {
    group: "subscriptions",
    name: "change notices",
    withWrites: true,
    stdioOnly: true,
    script: awaitChangeNotices,
    expect: [
      {
        level: "should",
        section: sections.resourceSubscriptions,
        rule: "A server that declares subscribe or listChanged reports such changes.",
        fix: "Send the notice after each change, or do not declare it.",
      },
      {
        level: "must",
        section: sections.subscriptionNotices,
        era: "modern",
        reply: { params: { _meta: { "io.modelcontextprotocol/subscriptionId": "listen" } } },
        rule: "A notice carries the id of its subscription.",
        fix: "Put it in the notice's _meta.",
      },
    ],
  },
  {
    group: "subscriptions",
    name: "resources/unsubscribe",
    era: "legacy",
    method: "resources/unsubscribe",
    needs: ["resources.subscribe"],
    each: someResources,
    provenBy: succeeded,
    expect: [
      {
        level: "must",
        section: sections.resourceSubscriptions,
        reply: anyOf({ result: {} }, { error: { code: anyOf(-32602, -32002) } }),
        rule: "A subscription can be ended.",
        fix: "Implement resources/unsubscribe.",
      },
    ],
  },
];
