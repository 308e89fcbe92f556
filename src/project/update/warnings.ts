// What a change of settings means for the user's data and hosts.
import { isDeepStrictEqual } from "node:util";
import type { Project } from "../../settings/project.ts";
import { ownCommand } from "../../settings/replay.ts";
import type { Answers, Local, Settings } from "../../settings/schema.ts";
import { sourcesOf } from "../../sources/index.ts";
import type { Plan } from "../../sources/plan/derive.ts";
import type { Source } from "../../sources/source.ts";

/** Whether the server makes its data itself, and does not open what the user brought. */
const keepsOwnData = ({ data }: Source): boolean => data !== undefined && !data.question;

function dataPathOf({ data, settings }: Source, local: Local): string | undefined {
  return data && (local.env[data.variable] ?? settings.data);
}

function dataMove(old: Source, next: Source, hasMoved: boolean): string[] {
  const from = old.settings.store;
  const to = next.settings.store;
  if (from && to && from !== to) {
    const canCopy = to === "postgres" && keepsOwnData(next);
    const advice = canCopy ? " The project's README has the command that does." : "";
    return [
      `The store changes from ${from} to ${to}. The data stays in the old one; this command copies none of it.${advice}`,
    ];
  }
  if (!keepsOwnData(old) || !hasMoved) return [];
  return [
    "The store's path changes. The records stay in the old file; move it there to keep using them.",
  ];
}

export function dataWarnings(old: Answers, next: Answers): string[] {
  const sources = sourcesOf(next.settings);
  return sourcesOf(old.settings).flatMap((before) => {
    const { name } = before.names;
    const after = sources.find(({ names }) => names.name === name);
    if (!after) return [];
    const hasMoved = dataPathOf(before, old.local) !== dataPathOf(after, next.local);
    const ofKind = before.kind.updateWarnings?.(before.settings, after.settings) ?? [];
    const warnings = [...ofKind, ...dataMove(before, after, hasMoved)];
    return warnings.map((warning) => (name ? `${name}: ${warning}` : warning));
  });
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
