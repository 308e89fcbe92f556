// Runs cases.json over one connection, in one era of the protocol.

import type { Connection } from "../client/connection.ts";
import { type Fields, isObject, show } from "../client/json.ts";
import { StdioConnection } from "../client/stdio.ts";
import { checks, scripts } from "./checks.ts";
import { callableTools, probes } from "./probes.ts";
import { hasType } from "./schema.ts";
import { Broken, Session } from "./session.ts";
import type { Case, Exchange, Finding, Options, Outcome, Rule, Suite } from "./types.ts";

const MOST_PAGES = 20;

export interface Run {
  outcomes: Outcome[];
  /** What could not be checked. */
  notes: string[];
  session: Session;
}

export async function runCases(
  suite: Suite,
  connection: Connection,
  options: Options,
): Promise<Run> {
  const session = new Session(connection, options, suite.meta);
  const outcomes: Outcome[] = [];
  let noiseReported = false;
  let goOn = true;
  for (const each of suite.cases) {
    if (!goOn || !applies(each, session)) continue;
    const findings: Finding[] = [];
    let exchanges: Exchange[] = [];
    try {
      exchanges = await perform(each, session);
      findings.push(...exchanges.flatMap((seen) => judge(each, seen, session, suite) ?? []));
      if (!findings.some(({ level }) => level === "must")) learn(each, exchanges, session);
      if (each.opens && !session.version) goOn = false;
    } catch (error) {
      if (!(error instanceof Broken)) throw error;
      findings.push(finding(suite.faults[error.fault], error.message, error.exchange));
      goOn = false;
    }
    if (connection.noise !== undefined && !noiseReported) {
      const problem = `the server wrote text that is not a message: ${show(connection.noise, 200)}`;
      findings.unshift(finding(suite.faults.noise, problem, {}));
      noiseReported = true;
    }
    if (exchanges.length + findings.length === 0) continue;
    outcomes.push({ group: each.group, name: each.name, findings });
  }
  return { outcomes, notes: uncheckedTools(session), session };
}

export function explain({ problem, sent, reply, rule, fix }: Finding): string {
  const lines = [problem];
  if (sent !== undefined) lines.push(`sent:  ${show(sent, 300)}`);
  if (reply !== undefined) lines.push(`reply: ${show(reply, 300)}`);
  return [...lines, `rule:  ${rule}`, `fix:   ${fix}`].join("\n");
}

function applies({ era, needs, lacks, stdio }: Case, session: Session): boolean {
  return (
    (!era || era === session.options.era) &&
    (!needs || needs.split(" ").some((name) => session.declares(name))) &&
    (!lacks || !session.declares(lacks)) &&
    (!stdio || session.connection instanceof StdioConnection)
  );
}

async function perform(each: Case, session: Session): Promise<Exchange[]> {
  const { method = "", review } = each;
  if (each.script) return named(scripts, each.script)(session);
  if (review) return session.log.filter(({ sent }) => Object(sent).method.match(review));
  const told = each.message ?? each.line;
  if (told !== undefined) return [await session.tell(told)];

  const exchanges: Exchange[] = [];
  if (each.each) {
    for (const probe of named(probes, each.each)(session)) {
      if (exchanges.some(({ tool, slow }) => slow && tool && tool === probe.tool)) continue;
      exchanges.push({ ...probe, ...(await session.ask(method, probe.params)) });
    }
    return exchanges;
  }
  let params = each.params;
  do {
    exchanges.push(await session.ask(method, params, each));
    params = { cursor: exchanges.at(-1)?.reply?.result?.nextCursor };
  } while (each.keep && typeof params.cursor === "string" && exchanges.length < MOST_PAGES);
  return exchanges;
}

/** The first expectation that an exchange does not meet. */
function judge(each: Case, seen: Exchange, session: Session, suite: Suite): Finding | undefined {
  const result = seen.reply?.result;
  if (result?.resultType === "input_required") return undefined;
  for (const entry of each.expect) {
    const expected = typeof entry === "string" ? named(suite.rules, entry) : entry;
    if (expected.era && expected.era !== session.options.era) continue;
    if (expected.since && expected.since > (session.version ?? "")) continue;
    const unmet =
      mismatch(expected.reply, seen.reply ?? null, "reply", suite.shapes) ??
      (result && mismatch(expected.result, result, "result", suite.shapes)) ??
      (expected.check && named(checks, expected.check)(seen, session));
    const problem = seen.problem ?? (unmet && (expected.otherwise ?? unmet));
    if (problem) return finding(expected, `${seen.about ?? each.name}: ${problem}`, seen);
  }
  return undefined;
}

function learn({ opens, keep }: Case, exchanges: Exchange[], session: Session): void {
  const results = exchanges.flatMap(({ reply }) => (reply?.result ? [reply.result] : []));
  if (keep) Object.assign(session.lists, { [keep]: results.flatMap((each) => each[keep]) });
  if (opens && results[0]) {
    session.version = String(results[0].protocolVersion ?? "2026-07-28");
    session.capabilities = results[0].capabilities as Record<string, Fields>;
  }
}

/** How a value differs from a pattern of cases.json, if it does. */
function mismatch(
  pattern: unknown,
  value: unknown,
  at: string,
  shapes: Fields,
): string | undefined {
  const unless = (fits: boolean, wanted = show(pattern)) =>
    fits ? undefined : `${at} is ${show(value)}, not ${wanted}`;
  if (pattern === undefined) return undefined;
  if (typeof pattern === "string" && /^<.+>$/.test(pattern)) {
    const name = pattern.slice(1, -1);
    if (name in shapes) return mismatch(shapes[name], value, at, shapes);
    return unless(hasType(value, name), `of type ${name}`);
  }
  if (typeof pattern === "string" && /^\/.+\/$/.test(pattern)) {
    return unless(typeof value === "string" && new RegExp(pattern.slice(1, -1)).test(value));
  }
  if (Array.isArray(pattern)) {
    if (!Array.isArray(value)) return unless(false, "an array");
    if (pattern.length === 0) return unless(value.length === 0);
    return value.map((item, i) => mismatch(pattern[0], item, `${at}[${i}]`, shapes)).find(Boolean);
  }
  if (!isObject(pattern)) return unless(value === pattern);
  if (Array.isArray(pattern.anyOf)) {
    const problems = pattern.anyOf.map((each) => mismatch(each, value, at, shapes));
    return problems.every(Boolean) ? problems[0] : undefined;
  }
  if (!isObject(value)) return unless(false, "an object");
  return Object.entries(pattern)
    .map(([key, inner]) => {
      const name = key.replace(/\?$/, "");
      if (value[name] !== undefined) return mismatch(inner, value[name], `${at}.${name}`, shapes);
      return name === key ? `${at}.${name} is missing` : undefined;
    })
    .find(Boolean);
}

function uncheckedTools(session: Session): string[] {
  const { lists, log } = session;
  const answered = log.flatMap(({ sent, reply }) =>
    reply?.result && !reply.result.isError ? Object(sent).params?.name : [],
  );
  const callable = callableTools(session);
  const uncalled = lists.tools.filter((tool) => !callable.includes(tool));
  const refused = callable.filter(({ name }) => !answered.includes(name));
  return Object.entries({ "Not called": uncalled, "No made-up call succeeded": refused })
    .filter(([, tools]) => tools.length > 0)
    .map(([why, tools]) => `${why}: ${tools.map(({ name }) => name).join(", ")}`);
}

function finding({ level, rule, fix }: Rule, problem: string, { sent, reply }: Exchange): Finding {
  return { level, problem, sent, reply, rule, fix };
}

function named<T>(table: Record<string, T>, name: string): T {
  const found = table[name];
  if (!found) throw new Error(`cases.json names "${name}", which this driver does not have.`);
  return found;
}
