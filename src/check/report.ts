import { styleText } from "node:util";
import type { CheckResult } from "./check.ts";
import { type Era, explain, type Finding, isObject } from "./driver.ts";

type Status = "pass" | "warn" | "fail";

export interface CaseReport {
  era: Era;
  group: string;
  name: string;
  status: Status;
  findings: Finding[];
}

export interface Report {
  ok: boolean;
  target: string;
  server: string | null;
  tools: number;
  /** The revision spoken in each era. */
  eras: Record<Era, string | null>;
  passed: number;
  warnings: number;
  failures: number;
  cases: CaseReport[];
  notes: string[];
}

const OTHERS_SHOWN = 5;
const LONGEST_STRING = 300;
const LONGEST_ARRAY = 20;

export function buildReport(
  result: CheckResult,
  { target, strict, secrets }: { target: string; strict: boolean; secrets: string[] },
): Report {
  const hide = (text: string) => redact(text, secrets);
  const cases = result.eras.flatMap(({ era, outcomes }) =>
    outcomes.map(({ group, name, findings }): CaseReport => {
      const failed = findings.some(({ level }) => level === "must");
      const status = failed ? "fail" : findings.length > 0 ? "warn" : "pass";
      const safe = findings.map((finding) => ({
        ...finding,
        problem: hide(finding.problem),
        sent: abridge(finding.sent, hide),
        reply: abridge(finding.reply, hide),
      }));
      return { era, group, name, status, findings: safe };
    }),
  );
  const count = (status: Status) => cases.filter((each) => each.status === status).length;
  const version = (era: Era) => result.eras.find((each) => each.era === era)?.version ?? null;
  return {
    ok: count("fail") === 0 && !(strict && count("warn") > 0),
    target: hide(target),
    server: result.server === undefined ? null : hide(result.server),
    tools: result.tools,
    eras: { legacy: version("legacy"), modern: version("modern") },
    passed: count("pass"),
    warnings: count("warn"),
    failures: count("fail"),
    cases,
    notes: result.notes.map(hide),
  };
}

/** A server may quote a credential back, and a quotation may have been cut in the middle of it. */
function redact(text: string, secrets: string[]): string {
  let safe = text;
  for (const secret of secrets) {
    safe = safe.replaceAll(secret, "[hidden]");
    for (let length = secret.length - 1; length >= 4 && safe.includes("…"); length--) {
      safe = safe.replaceAll(`${secret.slice(0, length)}…`, "[hidden]…");
    }
  }
  return safe;
}

function abridge(value: unknown, hide: (text: string) => string): unknown {
  if (typeof value === "string") {
    const text = hide(value);
    return text.length > LONGEST_STRING ? `${text.slice(0, LONGEST_STRING)}…` : text;
  }
  if (Array.isArray(value)) return value.slice(0, LONGEST_ARRAY).map((each) => abridge(each, hide));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [hide(key), abridge(inner, hide)]),
  );
}

const colours = { pass: "green", warn: "yellow", fail: "red" } as const;

export function formatReport(report: Report, colour: boolean): string {
  const mark = (status: Status) =>
    colour ? styleText(colours[status], status.toUpperCase()) : status.toUpperCase();
  const lines = [report.target];
  if (report.server) lines.push(`${printable(report.server)}, ${counted(report.tools, "tool")}`);
  const shown = new Set<string>();

  for (const era of new Set(report.cases.map((each) => each.era))) {
    lines.push("", `${era} protocol${report.eras[era] ? ` (${report.eras[era]})` : ""}`);
    const ofEra = report.cases.filter((each) => each.era === era);
    for (const group of new Set(ofEra.map((each) => each.group))) {
      const cases = ofEra.filter((each) => each.group === group);
      const faulty = cases.filter(({ status }) => status !== "pass");
      const worst = faulty.find(({ status }) => status === "fail") ?? faulty[0];
      const tally = `${cases.length - faulty.length} of ${cases.length}`;
      lines.push(`  ${mark(worst?.status ?? "pass")}  ${group.padEnd(14)} ${tally}`);
      const findings = faulty.flatMap((each) => each.findings);
      for (const rule of new Set(findings.map((finding) => finding.rule))) {
        const [first, ...others] = findings.filter((finding) => finding.rule === rule);
        if (!first) continue;
        const text = shown.has(first.problem)
          ? `${first.problem.split("\n")[0]} (as above)`
          : describe(first, others);
        shown.add(first.problem);
        const indented = printable(text).replaceAll("\n", `\n${" ".repeat(13)}`);
        lines.push(`        ${mark(first.level === "must" ? "fail" : "warn")} ${indented}`);
      }
    }
  }

  if (report.notes.length > 0) lines.push("", ...report.notes.map(printable));
  const totals = [counted(report.warnings, "warning"), counted(report.failures, "failure")];
  const because = !report.ok && report.failures === 0 ? " With --strict, a warning fails." : "";
  lines.push("", `${report.passed} passed, ${totals.join(", ")}.${because}`);
  return lines.join("\n");
}

/** One finding in full, and a line for each of the first few others that break the same rule. */
function describe(first: Finding, others: Finding[]): string {
  const label = { must: "MUST: ", should: "", habit: "This project's own rule: " }[first.level];
  const problems = new Set(others.map(({ problem }) => problem));
  problems.delete(first.problem);
  const also = [...problems].slice(0, OTHERS_SHOWN);
  if (problems.size > also.length) also.push(`${problems.size - also.length} more; see --json`);
  const full = explain({ ...first, rule: label + first.rule });
  return [full, ...also.map((problem) => `also:  ${problem}`)].join("\n");
}

/** A server's text must not steer the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
