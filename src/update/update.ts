// Decides an update: renders the project again and compares that with the lock and the disk.
import path from "node:path";
import { type Added, planWith } from "../add/added.ts";
import { stillThere } from "../add/custom-folder.ts";
import { plainText, textAt } from "../disk/files.ts";
import { UsageError } from "../errors.ts";
import type { Plan } from "../plan/derive.ts";
import { jsonText, renderProject } from "../project/files.ts";
import { loadAnswers, loadLock } from "../project/load.ts";
import { LOCK_FILE, lockOf } from "../project/lock.ts";
import { type ProjectFlags, resolveAnswers } from "../project/options.ts";
import { projectOf } from "../project/project.ts";
import { LOCAL_FILE, SETTINGS_FILE, type Settings } from "../project/settings.ts";
import { ownCommand } from "../terminal/replay.ts";
import { type Growth, rewrite, rewriteLock } from "./grow.ts";
import { dependenciesDiffer, editedJson } from "./manifest.ts";
import { reconcileMoving } from "./moved-package.ts";
import { NOTHING_RENDERED, reconcile } from "./reconcile.ts";
import { dataWarnings, hostEntryChanged } from "./warnings.ts";

function refuseNewLanguage(dir: string, old: Settings, next: Settings): void {
  if (old.language === next.language) return;
  const source = next.spec ? `--spec ${path.join(dir, SETTINGS_FILE)}` : `--domain ${next.domain}`;
  throw new UsageError(
    `This project is in ${old.language}, and your code cannot follow it to ${next.language}. Create another with --language ${next.language} ${source}.`,
  );
}

function refuseClashes(plan: Plan, added: Added[]): void {
  const clash = added.find(({ kind, name }) => plan[`${kind}s`].some((each) => each.name === name));
  if (!clash) return;
  throw new UsageError(
    `The domain would get a ${clash.kind} named ${clash.name}, and you added one of that name. Rename it in the spec, or delete yours from custom/.`,
  );
}

export async function decideUpdate(
  dir: string,
  flags: ProjectFlags,
  overrides: Partial<Settings> = {},
): Promise<Growth> {
  const read = (file: string): string | undefined => textAt(path.join(dir, file));
  const written = loadAnswers(dir);
  const lock = loadLock(dir);
  const answers = await resolveAnswers(flags, dir, written);
  const settings = Object.assign(answers.settings, overrides);
  const applied = { ...written, settings: lock?.settings ?? written.settings };
  refuseNewLanguage(dir, applied.settings, settings);

  const added = lock ? stillThere(dir, lock) : [];
  const { plan: domainPlan, files } = renderProject(settings, added);
  refuseClashes(domainPlan, added);
  const plan = planWith(settings, added);
  const next = lockOf(files, settings, added);
  const { changes, conflicts, notices } = lock
    ? reconcileMoving(dir, lock, next, files)
    : reconcile(NOTHING_RENDERED, next, files, read);

  // Without undefined values, which JSON does not have.
  const stored = JSON.parse(JSON.stringify(settings));
  const hasLocal = Object.keys(answers.local.env).length > 0;
  changes.push(
    ...rewrite(dir, SETTINGS_FILE, editedJson(plainText(read(SETTINGS_FILE) ?? ""), stored)),
    ...rewrite(dir, LOCAL_FILE, hasLocal ? jsonText(answers.local) : undefined),
    ...rewriteLock(dir, next),
  );

  const project = projectOf(dir, answers);
  const isNewEntry = hostEntryChanged(projectOf(dir, applied), project);
  if (isNewEntry) {
    const renamed = applied.settings.name !== settings.name;
    notices.push(
      `The host entry changes. ${renamed ? `Remove ${applied.settings.name} from` : "Replace it in"} each host that has it; this prints the new one, and \`install\` writes it:\n  ${ownCommand(["config", dir])}`,
    );
  }
  return {
    ...{ project, settings, changes, notices },
    conflicts:
      lock || conflicts.length === 0
        ? conflicts
        : [
            ...conflicts,
            `${LOCK_FILE} is missing, so every difference counts as your edit. Restore it if you can.`,
          ],
    plan,
    warnings: [...plan.warnings, ...dataWarnings(applied, answers)],
    dependenciesChanged: Boolean(lock) && dependenciesDiffer(lock?.manifests, next.manifests),
    hostEntryChanged: isNewEntry,
  };
}
