// Rules that hold throughout a conversation.
import { sections } from "../sections.ts";
import { reportsCrash } from "../tool-results.ts";
import type { Expectation, Rule } from "../types.ts";

const unanswered = {
  level: "must",
  section: sections.responses,
  rule: "Every request gets a response.",
} as const;

/** All but noise and a slow start end the conversation. */
export const stdioFaults = {
  noise: {
    level: "must",
    section: sections.stdio,
    rule: "A server writes nothing to stdout that is not a protocol message.",
    fix: "Write logs and banners to stderr.",
  },
  exit: { ...unanswered, fix: "Run the same command by hand, and correct what it reports." },
  silence: {
    ...unanswered,
    fix: "Read stdin a line at a time, and write each reply to stdout as one line, flushed at once.",
  },
  unflushed: {
    ...unanswered,
    fix: "Handle each line as it arrives, and flush stdout after every message.",
  },
  wrongId: {
    level: "must",
    section: sections.responses,
    rule: "A response has the same id as its request, and nothing else gets one.",
    fix: "Copy the request's id as it is, type included, and answer each request once.",
  },
  slowStart: {
    level: "should",
    rule: "A host gives up on a server that is slow to start.",
    fix: "Put off slow work until it is needed. If this much is expected, give a longer --timeout.",
  },
  cutShort: {
    level: "should",
    rule: "The check was cut short, so the cases after this one did not run.",
    fix: "Give a longer --timeout, or lift the limit for the check.",
  },
} satisfies Record<string, Rule>;

export type Fault = keyof typeof stdioFaults;

export const httpFaults: Record<Fault, Rule> = {
  ...stdioFaults,
  noise: {
    level: "must",
    section: sections.httpMessages,
    rule: "A response is a JSON-RPC message, or an event stream of them.",
    fix: "Check that the URL is the MCP endpoint, which usually ends in /mcp.",
  },
  exit: { ...unanswered, fix: "Check the URL, and that the server is running." },
  silence: { ...unanswered, fix: "Check that no proxy buffers the event stream." },
};

const crash = {
  problemIn: reportsCrash,
  rule: "A tool, resource or prompt works or refuses. It does not crash.",
  fix: "Correct the fault in the server's log. To turn a request down, throw a Refusal.",
};

/** A crash fails a project. Behind a command or a URL the same words are only a sign of one. */
export const noCrash: Expectation[] = [
  { ...crash, level: "must", projectOnly: true },
  { ...crash, level: "should" },
];
