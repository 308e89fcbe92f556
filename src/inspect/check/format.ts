// The report, as a person reads it.
import { styleText } from "node:util";
import { printable } from "../client/json.ts";
import type { Era } from "../client/protocol.ts";
import { explain } from "./finding.ts";
import { linesByReason, type Report, type Status, statusOf } from "./report.ts";
import type { Finding } from "./types.ts";

const OTHERS_SHOWN = 5;
const MARGIN = " ".repeat(8);

const marks = {
  pass: { text: "PASS", colour: "green" },
  warn: { text: "WARN", colour: "yellow" },
  fail: { text: "FAIL", colour: "red" },
  unverified: { text: "????", colour: "cyan" },
} as const;

interface Page {
  mark(status: Status | "unverified"): string;
  /** Problems and notes that have been printed, and need not be again. */
  shown: Set<string>;
}

export function formatReport(report: Report, hasColour: boolean): string {
  const page: Page = {
    mark: (status) => {
      const { text, colour } = marks[status];
      return hasColour ? styleText(colour, text) : text;
    },
    shown: new Set(),
  };

  const lines = [report.target];
  if (report.server) {
    lines.push(`${printable(report.server)}, ${counted(report.tools, "tool")}`);
  }
  const entries = [...report.cases, ...report.unverified];
  for (const era of new Set(entries.map((each) => each.era))) {
    const revision = report.eras[era];
    lines.push("", revision ? `${era} protocol (${printable(revision)})` : `${era} protocol`);
    const groups = entries.filter((each) => each.era === era).map(({ group }) => group);
    for (const group of new Set(groups)) {
      lines.push(...groupLines(report, era, group, page));
    }
  }

  const notes = report.notes.filter((note) => !page.shown.has(note));
  if (notes.length > 0) {
    lines.push("", ...notes.map(printable));
  }
  return [...lines, "", summaryOf(report)].join("\n");
}

function groupLines(report: Report, era: Era, group: string, page: Page): string[] {
  const isHere = (each: { era: Era; group: string }): boolean =>
    each.era === era && each.group === group;
  const cases = report.cases.filter(isHere);
  const unverified = report.unverified.filter(isHere);
  const findings = cases.flatMap((each) => each.findings);

  const passed = cases.filter(({ status }) => status === "pass").length;
  const isPartlySeen = findings.length === 0 && unverified.length > 0;
  const mark = page.mark(isPartlySeen ? "unverified" : statusOf(findings));
  const rest = unverified.length > 0 ? `, and ${unverified.length} unverified` : "";
  const lines = [`  ${mark}  ${group.padEnd(14)} ${passed} of ${cases.length}${rest}`];

  for (const rule of new Set(findings.map((finding) => finding.rule))) {
    const [first, ...others] = findings.filter((finding) => finding.rule === rule);
    if (first) {
      const text = page.shown.has(first.problem)
        ? `${headline(first)} (as above)`
        : describe(first, others);
      page.shown.add(first.problem);
      const indented = printable(text).replaceAll("\n", `\n${MARGIN}     `);
      lines.push(`${MARGIN}${page.mark(statusOf([first]))} ${indented}`);
    }
  }

  for (const line of linesByReason(unverified)) {
    const text = page.shown.has(line) ? `${line.split(":")[0]}: as above` : line;
    page.shown.add(line);
    lines.push(MARGIN + printable(text));
  }
  return lines;
}

function headline({ problem }: Finding): string {
  return problem.replace(/(\. (Its|The server's) stderr:)?\n.*/s, "");
}

/** One finding in full, and a line for each of the first few others that break the same rule. */
function describe(first: Finding, others: Finding[]): string {
  const problems = new Set(others.map(headline));
  problems.delete(headline(first));
  const also = [...problems].slice(0, OTHERS_SHOWN);
  if (problems.size > also.length) {
    also.push(`${problems.size - also.length} more; see --json`);
  }
  const full = explain({ ...first, rule: labelOf(first) + first.rule });
  return [full, ...also.map((problem) => `also:  ${problem}`)].join("\n");
}

function labelOf({ level, since }: Finding): string {
  if (level === "should") {
    return "";
  }
  return since ? "MUST: " : "This project's own rule: ";
}

function summaryOf(report: Report): string {
  const totals = [
    `${report.passed} passed`,
    counted(report.warnings, "warning"),
    counted(report.failures, "failure"),
  ];
  if (report.unverified.length > 0) {
    totals.push(`${report.unverified.length} unverified`);
  }

  const summary = `${totals.join(", ")}.`;
  if (report.ok || report.failures > 0) {
    return summary;
  }
  const hasOpened = report.eras.legacy ?? report.eras.modern;
  return `${summary} ${hasOpened ? "With --strict, a warning fails." : "Nothing could be checked."}`;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
