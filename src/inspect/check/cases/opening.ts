import type { Case } from "../case.ts";
import { aString } from "../patterns.ts";
import { sections } from "../sections.ts";
import { initializeParams } from "../session.ts";
import { noReply } from "./messages.ts";
import { implementation } from "./shapes.ts";

export const legacyOpening: Case[] = [
  {
    group: "opening",
    name: "initialize",
    era: "legacy",
    opens: true,
    method: "initialize",
    params: initializeParams,
    expect: [
      {
        level: "must",
        section: sections.initialization,
        reply: {
          result: {
            protocolVersion: /^\d{4}-\d\d-\d\d$/,
            capabilities: {},
            serverInfo: implementation,
          },
        },
        rule: "A server answers initialize with a revision it supports, its capabilities and its name.",
        fix: "Return protocolVersion, capabilities and serverInfo.",
      },
    ],
  },
  {
    group: "opening",
    name: "the initialized notification",
    era: "legacy",
    message: { method: "notifications/initialized" },
    expect: [noReply],
  },
];

export const modernOpening: Case[] = [
  {
    group: "opening",
    name: "an unknown revision",
    era: "modern",
    method: "server/discover",
    params: {
      _meta: {
        "io.modelcontextprotocol/protocolVersion": "2999-01-01",
        "io.modelcontextprotocol/clientCapabilities": {},
      },
    },
    expect: [
      {
        level: "must",
        section: sections.modernNegotiation,
        reply: { error: { code: -32022, data: { supported: [aString], requested: "2999-01-01" } } },
        rule: "A request for an unsupported revision gets -32022, with the supported ones.",
        fix: "Check the protocolVersion in each request's _meta.",
      },
    ],
  },
  {
    group: "opening",
    name: "a request without client capabilities",
    era: "modern",
    method: "server/discover",
    params: { _meta: { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } },
    expect: [
      {
        level: "must",
        section: sections.meta,
        reply: { error: { code: -32602 } },
        rule: "A request that lacks a required _meta field gets -32602.",
        fix: "Require clientCapabilities beside protocolVersion.",
      },
    ],
  },
  {
    group: "opening",
    name: "server/discover",
    era: "modern",
    opens: true,
    method: "server/discover",
    expect: [
      {
        level: "must",
        section: sections.discover,
        reply: { result: { supportedVersions: [aString], capabilities: {} } },
        rule: "A server answers server/discover with its revisions and capabilities.",
        fix: "Return supportedVersions and capabilities.",
      },
    ],
  },
];

/** Needs a connection of its own, since a server is initialized only once. */
export const negotiation: Case = {
  group: "opening",
  name: "initialize with an unknown revision",
  method: "initialize",
  params: { ...initializeParams, protocolVersion: "2999-01-01" },
  expect: [
    {
      level: "must",
      section: sections.legacyNegotiation,
      result: { protocolVersion: /^(?!2999)/ },
      rule: "A server that lacks the requested revision answers with one that it supports.",
      fix: "Echo the client's protocolVersion only if the server knows it.",
    },
  ],
};
