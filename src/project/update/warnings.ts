// What a change of settings means for the user's data and hosts.
import { isDeepStrictEqual } from "node:util";
import type { Project } from "../../settings/project.ts";
import { ownCommand } from "../../settings/replay.ts";
import type { Answers, Settings } from "../../settings/schema.ts";
import { kindOf } from "../../sources/index.ts";
import type { Kind } from "../../sources/kind.ts";
import type { Plan } from "../../sources/plan/derive.ts";

/** Whether the server makes its data itself, and does not open what the user brought. */
const keepsOwnData = ({ data }: Kind): boolean => data !== undefined && !data.question;

function dataPathOf({ settings, local }: Answers): string | undefined {
  const { data } = kindOf(settings);
  return data && (local.env[data.variable] ?? settings.data);
}

function dataMove(old: Answers, next: Answers): string[] {
  const from = old.settings.store;
  const to = next.settings.store;
  if (from && to && from !== to) {
    const canCopy = to === "postgres" && keepsOwnData(kindOf(next.settings));
    const advice = canCopy ? " The project's README has the command that does." : "";
    return [
      `The store changes from ${from} to ${to}. The data stays in the old one; this command copies none of it.${advice}`,
    ];
  }
  if (!keepsOwnData(kindOf(old.settings)) || dataPathOf(old) === dataPathOf(next)) return [];
  return [
    "The store's path changes. The records stay in the old file; move it there to keep using them.",
  ];
}

export function dataWarnings(old: Answers, next: Answers): string[] {
  const ofKind = kindOf(old.settings).updateWarnings?.(old.settings, next.settings) ?? [];
  return [...ofKind, ...dataMove(old, next)];
}

export function confirmWarnings(old: Settings, next: Settings, plan: Plan): string[] {
  const dropped = plan.tools
    .map(({ name }) => name)
    .filter((name) => old.confirm?.includes(name) && !next.confirm?.includes(name));
  if (dropped.length === 0) return [];
  const advice = next.confirm ? " The new list replaces the old one, so name all that should." : "";
  return [`${dropped.join(", ")} will no longer ask first.${advice}`];
}

/** What to do about the hosts that have the old entry, if it changes. */
export function hostEntryNotice(old: Project, next: Project): string | undefined {
  const entryOf = ({ name, launch, secrets }: Project): object => ({ name, launch, secrets });
  if (isDeepStrictEqual(entryOf(old), entryOf(next))) return;
  // `install` cannot tell a variable that an earlier run wrote from one that the user added.
  const stale = [
    ...Object.keys(old.launch.env).filter((name) => !(name in next.launch.env)),
    ...old.secrets.filter((name) => !next.secrets.includes(name) && !(name in next.launch.env)),
  ];
  const step =
    old.name !== next.name
      ? `Remove ${old.name} from each host that has it`
      : stale.length > 0
        ? `Run \`uninstall\` for each host that has it, or it keeps the old ${stale.join(" and ")}`
        : "Replace it in each host that has it";
  return `The host entry changes. ${step}; this prints the new one, and \`install\` writes it:\n  ${ownCommand(["config", next.dir])}`;
}
