// Rules, what is seen on the wire, and what a run reports.
import type { Fields } from "../client/json.ts";
import type { Era, Message, Tool } from "../client/protocol.ts";
import type { Pattern } from "./patterns.ts";
import type { Sourced } from "./sections.ts";

export interface Rule extends Sourced {
  /**
   * must: a MUST of the specification, its schema or JSON-RPC.
   * should: a SHOULD, behaviour that is described without a keyword, or what hosts need.
   * habit: a stricter rule that generated projects keep.
   */
  level: "must" | "should" | "habit";
  rule: string;
  fix: string;
}

export interface Expectation extends Rule {
  era?: Era;
  projectOnly?: boolean;
  /** About an error's wording or code, or a line that no host sends, which a project on an SDK leaves to the SDK. */
  sdkMayDiffer?: boolean;
  /** For the whole message. Null means that there is none. */
  reply?: Pattern;
  /** For the result, if there is one. */
  result?: Pattern;
  /** For what a pattern cannot say. */
  problemIn?(seen: Exchange): string | undefined;
  /** What to report, in place of where the reply differs. */
  otherwise?: string;
}

/**
 * crlf: the line ends so. split: it is written in two pieces, cut inside a character.
 * last: it has no newline, and then the input ends.
 */
export type Framing = "crlf" | "split" | "last";

export interface RunOptions {
  era: Era;
  /** Milliseconds to wait for a reply. */
  timeout: number;
  /** How much longer to wait for the first, while the server may still be starting. */
  startAllowance: number;
  /** Set for a generated project, which is held to our own habits too. */
  runtime?: "stdlib" | "sdk";
  mayCall(tool: Tool): boolean;
}

/** A request that was derived from what the server lists. */
export interface Probe {
  params: Fields;
  about: string;
  tool?: Tool;
  /** The argument that was made invalid. */
  field?: string;
}

export interface Exchange extends Partial<Probe> {
  sent?: Message | string;
  reply?: Message | undefined;
  isSlow?: boolean;
  /** The server wanted something of the person or the client, and did not get it. */
  wantedInput?: boolean;
  /** What the server wrote to stderr meanwhile, if it crashed. */
  log?: string;
  /** What went wrong, where that is plain before any expectation is tried. */
  problem?: string | undefined;
}

export interface Finding {
  level: Rule["level"];
  problem: string;
  sent?: unknown;
  reply?: unknown;
  rule: string;
  fix: string;
  /** The revision that the rule began in, and its section, if the rule is the specification's. */
  since?: string;
  link?: string;
}

export interface Outcome {
  group: string;
  name: string;
  findings: Finding[];
}

/** A tool, resource, prompt or case that neither failed nor was seen to work. */
export interface Unverified {
  group: string;
  name: string;
  reason: string;
}
