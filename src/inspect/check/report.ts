// The report, which --json prints as it is.
import { isObject } from "../../system/json.ts";
import type { Era } from "../client/protocol.ts";
import { hideSecrets, hideSecretsIn } from "../client/secrets.ts";
import type { CheckResult } from "./check.ts";
import type { Finding, Unverified } from "./types.ts";

export type Status = "pass" | "warn" | "fail";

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
  unverified: (Unverified & { era: Era })[];
  notes: string[];
}

const LONGEST_STRING = 300;
const LONGEST_ARRAY = 20;

export function buildReport(
  result: CheckResult,
  { target, strict, secrets }: { target: string; strict: boolean; secrets: string[] },
): Report {
  const hide = (text: string): string => hideSecrets(text, secrets);
  const makeSafe = (finding: Finding): Finding => ({
    ...finding,
    problem: hide(finding.problem),
    sent: shorten(hideSecretsIn(finding.sent, secrets)),
    reply: shorten(hideSecretsIn(finding.reply, secrets)),
  });

  const cases = result.eras.flatMap(({ era, outcomes }) =>
    outcomes.map(({ group, name, findings }) => ({
      era,
      group,
      name,
      status: statusOf(findings),
      findings: findings.map(makeSafe),
    })),
  );
  const unverified = result.eras.flatMap(({ era, unverified: items }) =>
    items.map(({ group, name, reason }) => ({ era, group, name: hide(name), reason })),
  );
  const notes = [
    ...result.eras.flatMap(({ era }) =>
      linesByReason(unverified.filter((each) => each.era === era && each.group === "tools")),
    ),
    ...result.notes.map(hide),
  ];

  const count = (status: Status): number => cases.filter((each) => each.status === status).length;
  const versionIn = (era: Era): string | null =>
    result.eras.find((each) => each.era === era)?.version ?? null;
  const hasOpened = result.eras.some(({ version }) => version);
  return {
    ok: hasOpened && count("fail") === 0 && !(strict && count("warn") > 0),
    target: hide(target),
    server: result.server === undefined ? null : hide(result.server),
    tools: result.tools,
    eras: { legacy: versionIn("legacy"), modern: versionIn("modern") },
    passed: count("pass"),
    warnings: count("warn"),
    failures: count("fail"),
    cases,
    unverified,
    notes: [...new Set(notes)],
  };
}

export function statusOf(findings: Finding[]): Status {
  if (findings.some(({ level }) => level === "must")) {
    return "fail";
  }
  return findings.length > 0 ? "warn" : "pass";
}

/** Such as "Not called: notes_create, notes_update". */
export function linesByReason(unverified: Unverified[]): string[] {
  const reasons = new Set(unverified.map(({ reason }) => reason));
  return [...reasons].map((reason) => {
    const names = unverified.filter((each) => each.reason === reason).map(({ name }) => name);
    return `${reason}: ${names.join(", ")}`;
  });
}

function shorten(value: unknown): unknown {
  if (typeof value === "string") {
    return value.length > LONGEST_STRING ? `${value.slice(0, LONGEST_STRING)}…` : value;
  }
  if (Array.isArray(value)) {
    return value.slice(0, LONGEST_ARRAY).map(shorten);
  }
  if (!isObject(value)) {
    return value;
  }
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shorten(inner)]));
}
