import type { Case } from "../case.ts";
import { succeeded } from "../evidence.ts";
import { absent, anInteger, anyOf, aString } from "../patterns.ts";
import { awaitExit, readExitCode } from "../scripts/exit.ts";
import { sections } from "../sections.ts";
import type { Expectation } from "../types.ts";
import { implementation } from "./shapes.ts";

export const noReply: Expectation = {
  level: "must",
  section: sections.notifications,
  reply: null,
  otherwise: "the notification was answered",
  rule: "A notification gets no response.",
  fix: "Answer only messages that have an id.",
};

const anyReply: Expectation = {
  level: "must",
  section: sections.responses,
  reply: {},
  rule: "Every request gets a response with its own id, a string or an integer.",
  fix: "Read whole lines as UTF-8, and test whether there is an id, not whether it is truthy.",
};

const notARequest: Expectation = {
  level: "habit",
  sdkMayDiffer: true,
  reply: { error: { code: -32600 } },
  rule: "JSON that is not a request gets -32600, and the server goes on.",
  fix: "Check each message's shape before using it.",
};

export const messageCases: Case[] = [
  {
    group: "messages",
    name: "ping",
    method: "ping",
    expect: [
      {
        level: "must",
        section: sections.ping,
        era: "legacy",
        reply: { result: {} },
        rule: "A ping gets an empty result.",
        fix: "Answer ping with {}.",
      },
      {
        level: "habit",
        era: "modern",
        reply: { error: { code: -32601 } },
        rule: "Revision 2026-07-28 has no ping.",
        fix: "Answer it with -32601.",
      },
    ],
  },
  {
    group: "messages",
    name: "an unknown method",
    method: "conformance/unknown",
    expect: [
      {
        level: "must",
        section: sections.responses,
        reply: { error: {} },
        rule: "A request that cannot be served gets an error.",
        fix: "Answer unknown methods with -32601.",
      },
      {
        level: "should",
        section: sections.responses,
        reply: { error: { code: -32601 } },
        rule: "JSON-RPC's code for an unknown method is -32601.",
        fix: "Use that code.",
      },
    ],
  },
  {
    group: "messages",
    name: "an unknown notification",
    message: { method: "notifications/conformance/unknown" },
    expect: [noReply],
  },
  {
    group: "messages",
    name: "cancelling an unknown request",
    message: { method: "notifications/cancelled", params: { requestId: "never-sent" } },
    expect: [noReply],
  },
  { group: "messages", name: "the id 0", method: "ping", id: 0, expect: [anyReply] },
  { group: "messages", name: 'the id ""', method: "ping", id: "", expect: [anyReply] },
  {
    group: "messages",
    name: "a request that arrives in pieces",
    method: "ping",
    id: "Žluť 日本 🙂",
    framing: "split",
    stdioOnly: true,
    expect: [anyReply],
  },
  {
    group: "messages",
    name: "a line that ends in CRLF",
    method: "ping",
    framing: "crlf",
    stdioOnly: true,
    expect: [
      {
        level: "habit",
        reply: {},
        rule: "A line may end in CRLF.",
        fix: "Split on LF, and let the JSON parser skip the CR.",
      },
    ],
  },
  {
    group: "messages",
    name: "a line that is not JSON",
    line: "{not json",
    stdioOnly: true,
    expect: [
      {
        level: "habit",
        sdkMayDiffer: true,
        reply: { error: { code: -32700 } },
        rule: "A line that is not JSON gets -32700, and the server goes on.",
        fix: "Catch the parse error and answer it.",
      },
    ],
  },
  {
    group: "messages",
    name: "JSON that is not a request",
    line: "null",
    stdioOnly: true,
    expect: [notARequest],
  },
  {
    group: "messages",
    name: "a batch",
    line: '[{"jsonrpc":"2.0","id":"batch","method":"ping"}]',
    stdioOnly: true,
    expect: [notARequest],
  },
];

export const responseReviews: Case[] = [
  {
    group: "messages",
    name: "every response",
    review: /./,
    expect: [
      {
        level: "must",
        section: sections.responses,
        reply: anyOf(
          { result: {}, "error?": absent },
          { error: { code: anInteger, message: aString }, "result?": absent },
        ),
        rule: "A response has a result object, or an error with an integer code and a message.",
        fix: "Build all responses in one place.",
      },
      {
        level: "must",
        section: sections.resultType,
        era: "modern",
        result: { resultType: aString },
        rule: "Every result has a resultType.",
        fix: 'Add resultType: "complete".',
      },
      {
        level: "should",
        section: sections.meta,
        era: "modern",
        result: { _meta: { "io.modelcontextprotocol/serverInfo": implementation } },
        rule: "Every result names the server in its _meta.",
        fix: "Add io.modelcontextprotocol/serverInfo.",
      },
    ],
  },
  {
    group: "messages",
    name: "caching hints",
    era: "modern",
    review: /\/(discover|list|read)$/,
    provenBy: succeeded,
    expect: [
      {
        level: "must",
        section: sections.caching,
        result: { ttlMs: anInteger, cacheScope: /^(public|private)$/ },
        rule: "Discovery, lists and resource reads say how they may be cached.",
        fix: "Add ttlMs and cacheScope.",
      },
    ],
  },
];

export const endOfInputCases: Case[] = [
  {
    group: "end of input",
    name: "a last request with no newline",
    method: "ping",
    framing: "last",
    stdioOnly: true,
    expect: [
      {
        level: "habit",
        reply: {},
        rule: "A request that is in flight when input ends is still answered.",
        fix: "Finish the open calls before exiting.",
      },
    ],
  },
  {
    group: "end of input",
    name: "exit",
    stdioOnly: true,
    script: awaitExit,
    expect: [
      {
        level: "should",
        section: sections.shutdown,
        rule: "A server exits promptly when its input ends.",
        fix: "Close timers, watchers and connections at the end of stdin.",
      },
    ],
  },
  {
    group: "end of input",
    name: "exit code",
    stdioOnly: true,
    script: readExitCode,
    expect: [
      { level: "habit", rule: "The end of input is a normal way to stop.", fix: "Exit with 0." },
    ],
  },
];
