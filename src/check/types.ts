// The shape of cases.json, whose "about" explains each key, and of what a run reports.
import type { Fields } from "../client/json.ts";
import type { Message } from "../client/protocol.ts";
import type { Schema } from "./schema.ts";

export type Era = "legacy" | "modern";

export interface Suite {
  meta: Fields;
  shapes: Fields;
  faults: Record<"noise" | "exit" | "silence" | "unflushed" | "wrong id", Rule>;
  rules: Record<string, Expectation>;
  cases: Case[];
}

export interface Rule {
  level: "must" | "should" | "habit";
  rule: string;
  fix: string;
}

export interface Expectation extends Rule {
  era?: Era;
  since?: string;
  reply?: unknown;
  result?: unknown;
  check?: string;
  otherwise?: string;
}

export interface Case {
  group: string;
  name: string;
  era?: Era;
  needs?: string;
  lacks?: string;
  stdio?: boolean;
  method?: string;
  params?: Fields;
  id?: string | number;
  framing?: "crlf" | "split" | "last";
  opens?: boolean;
  keep?: keyof Lists;
  each?: string;
  message?: Message;
  line?: string;
  review?: string;
  script?: string;
  expect: (Expectation | string)[];
}

export interface Tool {
  name: string;
  inputSchema: Schema;
  outputSchema?: Schema;
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean; openWorldHint?: boolean };
}

export interface Lists {
  tools: Tool[];
  resources: { uri: string }[];
  resourceTemplates: { uriTemplate: string }[];
  prompts: { name: string; arguments?: { name: string; required?: boolean }[] }[];
}

export interface Options {
  era: Era;
  /** Milliseconds to wait for a reply. */
  timeout: number;
  mayCall(tool: Tool): boolean;
  /** Replaces the small validator of schema.ts. */
  validate?(schema: Schema, value: unknown): string | undefined;
}

/** A request that the driver derived from what the server lists. */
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
  slow?: boolean;
  /** What went wrong, where that is plain before any expectation is tried. */
  problem?: string | undefined;
}

export interface Finding extends Rule {
  problem: string;
  sent?: unknown;
  reply?: unknown;
}

export interface Outcome {
  group: string;
  name: string;
  findings: Finding[];
}
