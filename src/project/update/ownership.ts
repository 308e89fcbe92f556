// Who has the last word on a file that both the owner and the generator want to change.
import path from "node:path";
import { type Choice, choices } from "../../settings/choices.ts";
import type { Settings } from "../../settings/schema.ts";
import { sourcesOf } from "../../sources/index.ts";
import {
  asConflict,
  type Dispute,
  describeConflict,
  diffOf,
  type Verdict,
} from "../change/reconcile.ts";
import { featureTypeOf } from "../layout.ts";
import type { Lock } from "../lock-schema.ts";
import { asksFirst } from "../render/confirmation.ts";
import { adviceOnMove } from "./old-code.ts";

/** Why keeping an edited tool would allow more than the new settings do, if it would. */
function excessOf(dispute: Dispute, old: Settings, settings: Settings): string | undefined {
  const { file, mine, next } = dispute;
  if (next === undefined) return "the server no longer has this tool";
  const tool = path.parse(file).name;
  const accessIn = (project: Settings): Choice<"access"> =>
    sourcesOf(project).find((source) => source.canHaveTool(tool))?.settings.access ??
    project.access;
  const access = accessIn(settings);
  if (choices.access.indexOf(access) < choices.access.indexOf(accessIn(old))) {
    return `the lower access, ${access}, changes it`;
  }

  const confirms = ({ confirm = [] }: Settings): boolean => confirm.includes(tool);
  if (confirms(settings) && !confirms(old) && !asksFirst(mine)) {
    return "it must now ask first. To keep your edits, add the lines that ask and run this again";
  }
}

function judgeFeature(dispute: Dispute, old: Settings, settings: Settings): Verdict {
  const { file, mine, next, wasRendered } = dispute;
  if (!wasRendered) {
    return { notice: `${file} is yours, so the built-in one of that name was not written.` };
  }
  const excess = featureTypeOf(file, settings) === "tool" && excessOf(dispute, old, settings);
  if (excess)
    return { conflict: describeConflict(file, `you edited it, and ${excess}`, mine, next) };
  if (next === undefined) {
    return {
      notice: `${file} has your edits, so it stays, although the domain no longer has it. Delete it if it uses what is gone, or the server will not start.`,
    };
  }
  const diff = diffOf(file, mine, next).trimEnd();
  return { notice: `${file} has your edits, so it stays. The update would have made it:\n${diff}` };
}

export function judgeDispute(
  dispute: Dispute,
  lock: Lock | undefined,
  settings: Settings,
): Verdict {
  const { file, next, wasRendered } = dispute;
  if (featureTypeOf(file, settings)) {
    return judgeFeature(dispute, lock?.settings ?? settings, settings);
  }

  const neverBlocks = ["README.md", "AGENTS.md", ".env.example"];
  if (neverBlocks.includes(file)) {
    const outcome = next === undefined ? "removed" : "brought up to date";
    return { notice: `${file} has your edits, so it was not ${outcome}.` };
  }

  if (next === undefined && /\/files\/names\.\w+$/.test(file)) {
    const reason =
      "you edited it, and its list is now a setting. Give each name that you added as --hide NAME, along with --force";
    return { conflict: `${file}: ${reason}.\n` };
  }

  const advice = lock?.format === 1 && wasRendered && adviceOnMove(file, settings);
  return advice ? { conflict: advice } : asConflict(dispute);
}
