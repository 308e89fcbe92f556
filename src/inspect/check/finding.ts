import { show } from "../client/json.ts";
import { firstRevisionOf, linkTo } from "./sections.ts";
import type { Exchange, Finding, Rule } from "./types.ts";

/** `revision` is the one that the server speaks. */
export function findingOf(
  broken: Rule,
  problem: string,
  seen: Exchange,
  revision: string,
): Finding {
  return {
    level: broken.level,
    problem,
    sent: seen.sent,
    reply: seen.reply,
    rule: broken.rule,
    fix: broken.fix,
    since: firstRevisionOf(broken),
    link: linkTo(broken, revision),
  };
}

export function explain({ problem, sent, reply, rule, fix, since, link }: Finding): string {
  const lines = [problem];
  if (sent !== undefined) {
    lines.push(`sent:  ${show(sent, 300)}`);
  }
  if (reply !== undefined) {
    lines.push(`reply: ${show(reply, 300)}`);
  }
  lines.push(`rule:  ${rule}`, `fix:   ${fix}`);
  if (link) {
    lines.push(`see:   ${link} (since ${since})`);
  }
  return lines.join("\n");
}
