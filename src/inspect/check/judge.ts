import type { Case } from "./case.ts";
import { findingOf } from "./finding.ts";
import { mismatch } from "./patterns.ts";
import { holdsIn } from "./sections.ts";
import type { Session } from "./session.ts";
import { isCrash } from "./tool-results.ts";
import type { Exchange, Expectation, Finding } from "./types.ts";

/** Those of a case's rules that this server can be held to. */
export function applicableRules({ expect }: Case, session: Session): Expectation[] {
  const { era, runtime } = session.options;
  return expect.filter((rule) => {
    const isOurOwn = rule.level === "habit" || rule.projectOnly;
    return (
      (!rule.era || rule.era === era) &&
      holdsIn(rule, session.revision) &&
      !(isOurOwn && runtime === undefined) &&
      !(rule.sdkMayDiffer && runtime === "sdk")
    );
  });
}

/** The first rule that an exchange breaks. */
export function judge(testCase: Case, seen: Exchange, session: Session): Finding | undefined {
  if (seen.wantedInput && !isCrash(seen.reply)) {
    return undefined;
  }

  // The work that a probe sets off may fairly take longer than we wait.
  const isUnansweredProbe = seen.about !== undefined && !seen.reply;
  for (const rule of applicableRules(testCase, session)) {
    if (isUnansweredProbe && rule.level !== "habit") {
      continue;
    }
    const problem = seen.problem ?? whyUnmet(rule, seen);
    if (problem) {
      return findingOf(rule, `${seen.about ?? testCase.name}: ${problem}`, seen, session.revision);
    }
  }
  return undefined;
}

function whyUnmet(rule: Expectation, seen: Exchange): string | undefined {
  const result = seen.reply?.result;
  let problem: string | undefined;
  if (rule.reply !== undefined) {
    problem = mismatch(rule.reply, seen.reply ?? null, "reply");
  }
  if (rule.result !== undefined && result) {
    problem ??= mismatch(rule.result, result, "result");
  }
  problem ??= rule.problemIn?.(seen);
  return problem && (rule.otherwise ?? problem);
}
