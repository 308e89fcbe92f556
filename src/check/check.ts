import { HttpConnection } from "../client/http.ts";
import type { Target } from "../client/target.ts";
import { inspectTools } from "./definitions.ts";
import {
  type Case,
  type Era,
  type Fields,
  type Message,
  type Outcome,
  type Run,
  runCases,
  type Suite,
  suite,
  type Tool,
} from "./driver.ts";
import { runHttpCases } from "./http-cases.ts";
import { schemaError, validate } from "./json-schema.ts";

export interface Settings {
  allowWrites: boolean;
  /** Milliseconds to wait for a reply. */
  timeout: number;
}

export interface EraResult {
  era: Era;
  /** Undefined if the server does not speak this era. */
  version: string | undefined;
  outcomes: Outcome[];
}

export interface CheckResult {
  server: string | undefined;
  tools: number;
  eras: EraResult[];
  notes: string[];
}

/** However slowly a server answers, a connection ends after this many timeouts. */
const TIMEOUTS_PER_CONNECTION = 20;

const negotiation: Case = {
  group: "opening",
  name: "initialize with an unknown revision",
  method: "initialize",
  params: {
    ...suite.cases.find(({ method }) => method === "initialize")?.params,
    protocolVersion: "2999-01-01",
  },
  expect: [
    {
      level: "must",
      result: { protocolVersion: "/^(?!2999)/" },
      rule: "A server that lacks the requested revision answers with one that it supports.",
      fix: "Echo the client's protocolVersion only if the server knows it.",
    },
  ],
};

const httpFaults: Partial<Suite["faults"]> = {
  noise: {
    level: "must",
    rule: "A response is a JSON-RPC message, or an event stream of them.",
    fix: "Check that the URL is the MCP endpoint, which usually ends in /mcp.",
  },
  exit: { ...suite.faults.exit, fix: "Check the URL, and that the server is running." },
  silence: { ...suite.faults.silence, fix: "Check that no proxy buffers the event stream." },
};

export async function check(target: Target, settings: Settings): Promise<CheckResult> {
  const cases = suite.cases.filter((each) => isWanted(each, target, settings));
  const legacy = await converse(target, settings, "legacy", cases);
  // A server that speaks only the modern protocol still answers initialize, with an error.
  const runs = [legacy];
  if (legacy.session.version || legacy.session.log.length > 0) {
    runs.push(await converse(target, settings, "modern", cases));
  }
  if (legacy.session.version) {
    const { outcomes } = await converse(target, settings, "legacy", [negotiation]);
    legacy.outcomes.splice(1, 0, ...outcomes);
  }

  const opened = runs.filter(({ session }) => session.version);
  const server = opened.map(serverName).find(Boolean);
  const eras = (opened.length > 0 ? runs : [legacy]).map((run): EraResult => {
    const { version, options, lists } = run.session;
    const outcomes =
      opened.length > 0 && !version && !claimsEra(run)
        ? [missingEra(run)]
        : [...run.outcomes, ...inspectTools(lists.tools, shortName(server))];
    return { era: options.era, version, outcomes };
  });
  const notes = opened.flatMap((run) => [...run.notes, ...unanswered(run)]);
  if (!target.project) {
    for (const outcome of eras.flatMap(({ outcomes }) => outcomes)) {
      outcome.findings = outcome.findings.filter(({ level }) => level !== "habit");
    }
  }
  const tools = opened[0]?.session.lists.tools.length ?? 0;
  return { server, tools, eras, notes: [...new Set(notes)] };
}

function isWanted({ expect, script }: Case, target: Target, { allowWrites }: Settings): boolean {
  // With no write of ours to report, a change would be somebody else's.
  if (script === "remember resources" || script === "await change notices") return allowWrites;
  const rules = expect.map((each) => (typeof each === "string" ? suite.rules[each] : each));
  return Boolean(target.project) || rules.some((rule) => rule?.level !== "habit");
}

function mayCall({ annotations }: Tool, allowWrites: boolean): boolean {
  if (!annotations || annotations.openWorldHint === true) return false;
  const { readOnlyHint, destructiveHint, openWorldHint } = annotations;
  const annotated = (readOnlyHint ?? destructiveHint ?? openWorldHint) !== undefined;
  return readOnlyHint === true || (allowWrites && annotated);
}

async function converse(target: Target, settings: Settings, era: Era, cases: Case[]): Promise<Run> {
  const { timeout, allowWrites } = settings;
  const connection = target.connect(era);
  const limit = timeout * TIMEOUTS_PER_CONNECTION;
  const deadline = setTimeout(
    () => {
      connection.ended ??= `the check gave up after ${limit / 1000} s; --timeout gives it longer`;
    },
    Math.max(limit, 60_000),
  );
  try {
    const faults = { ...suite.faults, ...(target.isHttp && httpFaults) };
    const run = await runCases({ ...suite, faults, cases }, connection, {
      era,
      timeout,
      validate,
      // No arguments can be derived from a schema that is itself invalid.
      mayCall: (tool) => mayCall(tool, allowWrites) && !schemaError(tool.inputSchema),
    });
    if (connection instanceof HttpConnection && run.session.version && !connection.ended) {
      run.outcomes.push(...(await runHttpCases(connection, run)));
    }
    return run;
  } finally {
    clearTimeout(deadline);
    await connection.close();
  }
}

/** Whether a failed opening was a faulty attempt at its era, rather than a refusal of it. */
function claimsEra({ session }: Run): boolean {
  const result = session.log.at(-1)?.reply?.result;
  return Boolean(result?.supportedVersions ?? result?.protocolVersion);
}

function missingEra({ session, outcomes }: Run): Outcome {
  const last = outcomes.at(-1)?.findings.at(-1);
  const isModern = session.options.era === "modern";
  const name = isModern ? "revision 2026-07-28" : "the initialize handshake";
  const how = last?.reply ? "" : ` (${last?.problem})`;
  const finding = {
    level: "should" as const,
    problem: `the server does not speak ${name}${how}`,
    sent: last?.sent,
    reply: last?.reply,
    rule: "A client that speaks only this era cannot use the server.",
    fix: isModern
      ? "Implement server/discover, or move to an SDK that does."
      : "Answer initialize too: most hosts still open with it.",
  };
  return { group: "opening", name: "era", findings: [finding] };
}

/** A valid call may fairly take longer than we wait. */
function unanswered({ outcomes }: Run): string[] {
  return outcomes
    .flatMap(({ findings }) => findings)
    .filter(({ level, sent, reply }) => level === "habit" && (sent as Message)?.id && !reply)
    .map(({ problem }) => `Not judged: ${problem}`);
}

function serverName({ session }: Run): string | undefined {
  const result = session.log.find(({ reply }) => reply?.result?.capabilities)?.reply?.result;
  const info =
    result?.serverInfo ?? (result?._meta as Fields)?.["io.modelcontextprotocol/serverInfo"];
  const name = (info as Fields | undefined)?.name;
  return typeof name === "string" ? name : undefined;
}

/** The name that a user would likely register the server under. */
function shortName(server = ""): string {
  return server.split("/").at(-1) ?? "";
}
