// Holds the conversations that a check consists of, and puts their results together.
import { HttpConnection } from "../client/http.ts";
import { type Era, MODERN_REVISION, serverNameIn, type Tool } from "../client/protocol.ts";
import type { Target } from "../client/target.ts";
import type { Case } from "./case.ts";
import { runHttpCases } from "./cases/http.ts";
import { allCases } from "./cases/index.ts";
import { negotiation } from "./cases/opening.ts";
import { inspectTools } from "./definitions.ts";
import { validatorOf } from "./json-schema.ts";
import { faultFinding, type Run, runCases } from "./run.ts";
import { initializeParams } from "./session.ts";
import type { Finding, Outcome, RunOptions, Unverified } from "./types.ts";

export interface CheckSettings {
  allowWrites: boolean;
  /** Milliseconds to wait for a reply. */
  timeout: number;
  /** Set for a generated project. */
  runtime?: RunOptions["runtime"];
}

export interface EraResult {
  era: Era;
  /** Undefined if the server does not speak this era. */
  version: string | undefined;
  outcomes: Outcome[];
  unverified: Unverified[];
}

export interface CheckResult {
  server: string | undefined;
  tools: number;
  eras: EraResult[];
  notes: string[];
}

/** However slowly a server answers, a connection ends after this many timeouts. */
const TIMEOUTS_PER_CONNECTION = 20;

export async function check(target: Target, settings: CheckSettings): Promise<CheckResult> {
  const runs = await holdConversations(target, settings);
  const opened = runs.filter(({ session }) => session.version);
  const server = opened.map(serverNameOf).find(Boolean);
  // The name that a user would likely register the server under.
  const shortName = server?.split("/").at(-1) ?? "";

  const reported = opened.length > 0 ? runs : runs.slice(0, 1);
  const eras = reported.map((run): EraResult => {
    const { version, revision, options, lists } = run.session;
    const outcomes =
      opened.length > 0 && refusesEra(run)
        ? [missingEra(run)]
        : [...run.outcomes, ...inspectTools(lists.tools, shortName, revision)];
    return { era: options.era, version, outcomes, unverified: version ? run.unverified : [] };
  });

  const tools = opened[0]?.session.lists.tools.length ?? 0;
  return { server, tools, eras, notes: opened.flatMap(({ notes }) => notes) };
}

async function holdConversations(target: Target, settings: CheckSettings): Promise<Run[]> {
  const { timeout, runtime, allowWrites } = settings;
  const cases = allCases.filter(({ withWrites }) => allowWrites || !withWrites);
  const options = { timeout, runtime, mayCall: (tool: Tool) => mayCall(tool, allowWrites) };

  const legacy = await converse(target, cases, {
    ...options,
    era: "legacy",
    startAllowance: timeout,
  });
  // A server that speaks only the modern protocol still answers initialize, with an error.
  if (legacy.session.log.length === 0) {
    await reconsiderUnflushed(target, legacy);
    return [legacy];
  }

  const later = { ...options, startAllowance: Math.min(2 * legacy.session.startTime, 2 * timeout) };
  const modern = await converse(target, cases, { ...later, era: "modern" });
  if (legacy.session.version && legacy.fault !== "cutShort") {
    const { outcomes } = await converse(target, [negotiation], { ...later, era: "legacy" });
    legacy.outcomes.splice(1, 0, ...outcomes.filter(({ name }) => name === negotiation.name));
  }
  return [legacy, modern];
}

function mayCall({ annotations, inputSchema }: Tool, allowWrites: boolean): boolean {
  // No arguments can be derived from a schema that cannot be read.
  if (!annotations || annotations.openWorldHint === true || !validatorOf(inputSchema)) {
    return false;
  }
  const { readOnlyHint, destructiveHint, openWorldHint } = annotations;
  const hasHints = (readOnlyHint ?? destructiveHint ?? openWorldHint) !== undefined;
  return readOnlyHint === true || (allowWrites && hasHints);
}

async function converse(target: Target, cases: Case[], options: RunOptions): Promise<Run> {
  const connection = target.connect(options.era);
  const limit = Math.max(options.timeout * TIMEOUTS_PER_CONNECTION, 60_000);
  const deadline = setTimeout(
    () => connection.abandon(`the check gave up after ${limit / 1000} s`),
    limit,
  );

  try {
    const run = await runCases(cases, connection, options);
    if (connection instanceof HttpConnection) {
      if (run.session.version && !connection.ended) {
        run.outcomes.push(...(await runHttpCases(connection, run.session)));
      }
      if (connection.waited > 0) {
        run.notes.push("The server limited the rate of requests (HTTP 429), so the check waited.");
      }
    }
    return run;
  } finally {
    clearTimeout(deadline);
    await connection.close();
  }
}

/**
 * A first reply that comes just as input ends was held back until then, or the server had only
 * then started. If input ends at once, only a slow starter is still slow.
 */
async function reconsiderUnflushed(
  target: Target,
  { fault, outcomes, session }: Run,
): Promise<void> {
  const opening = outcomes.at(-1);
  if (fault !== "unflushed" || !opening) {
    return;
  }

  const connection = target.connect("legacy");
  connection.send({ id: 1, method: "initialize", params: initializeParams });
  connection.endInput();
  const reply = await connection.take(({ id }) => id === 1, session.options.timeout);
  await connection.close();

  if (!reply) {
    const problem = `a slow start: the first reply took over ${Math.floor(session.startTime / 1000)} s`;
    opening.findings.splice(-1, 1, faultFinding("slowStart", problem, {}, session));
  }
}

/** Whether an opening failed because the server has no such era, rather than through a fault in it. */
function refusesEra({ session, fault }: Run): boolean {
  const result = session.log.at(-1)?.reply.result;
  const claimsEra = Boolean(result?.supportedVersions ?? result?.protocolVersion);
  return !session.version && !claimsEra && fault !== "cutShort";
}

function missingEra({ session, outcomes }: Run): Outcome {
  const last = outcomes.at(-1)?.findings.at(-1);
  const isModern = session.options.era === "modern";
  const name = isModern ? `revision ${MODERN_REVISION}` : "the initialize handshake";
  const how = last?.reply ? "" : ` (${last?.problem})`;
  const finding: Finding = {
    level: "should",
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

function serverNameOf({ session }: Run): string | undefined {
  return serverNameIn(session.log.find(({ reply }) => reply.result?.capabilities)?.reply.result);
}
