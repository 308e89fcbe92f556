// Runs cases over one connection, in one era of the protocol.
import type { Connection } from "../client/connection.ts";
import { HttpConnection } from "../client/http.ts";
import { type Fields, show } from "../client/json.ts";
import { MODERN_REVISION } from "../client/protocol.ts";
import type { Case } from "./case.ts";
import { type Fault, httpFaults, stdioFaults } from "./cases/faults.ts";
import { unverifiedSubjects } from "./evidence.ts";
import { findingOf } from "./finding.ts";
import { applicableRules, judge } from "./judge.ts";
import { Broken, Session } from "./session.ts";
import type { Exchange, Finding, Outcome, RunOptions, Unverified } from "./types.ts";

const MOST_PAGES = 20;

export interface Run {
  outcomes: Outcome[];
  unverified: Unverified[];
  notes: string[];
  /** What ended the conversation early. */
  fault?: Fault;
  session: Session;
}

interface Attempt {
  testCase: Case;
  exchanges: Exchange[];
  findings: Finding[];
  fault?: Fault;
}

export async function runCases(
  cases: Case[],
  connection: Connection,
  options: RunOptions,
): Promise<Run> {
  const session = new Session(connection, options);
  const attempts: Attempt[] = [];
  let isNoiseReported = false;

  for (const testCase of cases) {
    if (!applies(testCase, session)) {
      continue;
    }
    const attempt = await attemptCase(testCase, session);
    attempts.push(attempt);

    if (connection.noise !== undefined && !isNoiseReported) {
      const problem = `the server wrote text that is not a message: ${show(connection.noise, 200)}`;
      attempt.findings.unshift(faultFinding("noise", problem, {}, session));
      isNoiseReported = true;
    }
    if (attempt.fault || (testCase.opens && !session.version)) {
      break;
    }
  }
  return summarize(attempts, session);
}

export function faultFinding(
  fault: Fault,
  problem: string,
  seen: Exchange,
  session: Session,
): Finding {
  const rules = session.connection instanceof HttpConnection ? httpFaults : stdioFaults;
  return findingOf(rules[fault], problem, seen, session.revision);
}

function applies(testCase: Case, session: Session): boolean {
  const { era, needs, lacks, stdioOnly, expect } = testCase;
  return (
    (!era || era === session.options.era) &&
    (!needs || needs.some((name) => session.declares(name))) &&
    (!lacks || !session.declares(lacks)) &&
    !(stdioOnly && session.connection instanceof HttpConnection) &&
    (expect.length === 0 || applicableRules(testCase, session).length > 0)
  );
}

async function attemptCase(testCase: Case, session: Session): Promise<Attempt> {
  const exchanges: Exchange[] = [];
  let broken: Broken | undefined;
  try {
    for await (const seen of perform(testCase, session)) {
      exchanges.push(seen);
    }
  } catch (error) {
    if (!(error instanceof Broken)) {
      throw error;
    }
    broken = error;
  }

  const findings = exchanges.flatMap((seen) => judge(testCase, seen, session) ?? []);
  if (broken) {
    findings.push(faultFinding(broken.fault, broken.message, broken.exchange, session));
  } else if (!findings.some(({ level }) => level === "must")) {
    learn(testCase, exchanges, session);
  }
  return { testCase, exchanges, findings, fault: broken?.fault };
}

async function* perform(testCase: Case, session: Session): AsyncGenerator<Exchange> {
  const { method = "", script, review, each } = testCase;
  const notRequest = testCase.message ?? testCase.line;

  if (script) {
    yield* await script(session);
  } else if (review) {
    yield* session.log.filter(({ sent }) => review.test(sent.method ?? ""));
  } else if (notRequest !== undefined) {
    yield session.tell(notRequest);
  } else if (each) {
    const slowHere = new Set<string>();
    for (const probe of each(session)) {
      const subject = probe.tool?.name ?? probe.about;
      if (slowHere.has(subject)) {
        continue;
      }
      const seen = await session.ask(method, probe.params);
      if (seen.isSlow) {
        slowHere.add(subject);
      }
      yield { ...probe, ...seen };
    }
  } else {
    yield* askForPages(testCase, session);
  }
}

async function* askForPages(testCase: Case, session: Session): AsyncGenerator<Exchange> {
  let { params } = testCase;
  for (let page = 0; page < MOST_PAGES; page++) {
    const seen = await session.ask(testCase.method ?? "", params, testCase);
    yield seen;

    const cursor = seen.reply?.result?.nextCursor;
    if (!testCase.keep || typeof cursor !== "string" || cursor === "") {
      return;
    }
    params = { cursor };
  }
}

function learn({ opens, keep }: Case, exchanges: Exchange[], session: Session): void {
  const results = exchanges.flatMap(({ reply }) => (reply?.result ? [reply.result] : []));
  const [first] = results;
  if (keep) {
    Object.assign(session.lists, { [keep]: results.flatMap((result) => result[keep] ?? []) });
  }
  if (opens && first) {
    const isModern = session.options.era === "modern";
    session.version = isModern ? MODERN_REVISION : String(first.protocolVersion);
    session.capabilities = first.capabilities as Record<string, Fields>;
  }
}

function summarize(attempts: Attempt[], session: Session): Run {
  const outcomes: Outcome[] = [];
  const unverified = unverifiedSubjects(session);

  if (session.startedLate) {
    const seconds = (session.startTime / 1000).toFixed(1);
    const problem = `a slow start: the first reply took ${seconds} s, and --timeout is ${session.options.timeout / 1000} s`;
    const findings = [faultFinding("slowStart", problem, {}, session)];
    outcomes.push({ group: "opening", name: "start", findings });
  }

  for (const { testCase, exchanges, findings } of attempts) {
    const { group, name, provenBy = () => true } = testCase;
    const isProven = exchanges.some((seen) => !seen.wantedInput && provenBy(seen, session));
    if (isProven || findings.length > 0) {
      outcomes.push({ group, name, findings });
    } else if (exchanges.length > 0) {
      unverified.push({ group, name, reason: "Cases with no success to judge by" });
    }
  }

  const notes = attempts
    .flatMap(({ exchanges }) => exchanges)
    .filter(({ about, reply }) => about && !reply)
    .map(({ about, problem }) => `Not judged: ${about}: ${problem}`);
  return { outcomes, unverified, notes, fault: attempts.at(-1)?.fault, session };
}
