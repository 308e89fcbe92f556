// Decides an update: renders the project again and compares that with the lock and the disk.
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { LOCAL_FILE, SETTINGS_FILE } from "../../settings/files.ts";
import type { ProjectFlags } from "../../settings/flags.ts";
import type { Settings } from "../../settings/schema.ts";
import { builtInSpec, isBuiltInSpec } from "../../settings/spec/built-in.ts";
import { domainOf, kindOf } from "../../sources/index.ts";
import { Failure, UsageError } from "../../system/errors.ts";
import { refuseClashes } from "../add/clashes.ts";
import { ownToolNames } from "../add/tool-names.ts";
import { resolveAnswers } from "../answers.ts";
import { rewrite, rewriteLock, rewriteSettings } from "../change/apply.ts";
import { dependenciesDiffer } from "../change/manifest.ts";
import type { ProjectChange } from "../change/project-change.ts";
import { checkConfirming } from "../confirming.ts";
import { jsonText, renderProject } from "../files.ts";
import { projectOf } from "../languages/project.ts";
import { featureTypeOf, orphanedTests, remainingAdditions, withoutDeleted } from "../layout.ts";
import { loadAnswers, loadLock } from "../load.ts";
import { holdsLibrary, LOCK_FILE, lockOf } from "../lock.ts";
import { toolsWithViews } from "../views.ts";
import { planWith } from "../whole-plan.ts";
import { reconcileMoving } from "./moved-package.ts";
import { carryOwnCode } from "./old-code.ts";
import { judgeDispute } from "./ownership.ts";
import { confirmWarnings, dataWarnings, hostEntryNotice } from "./warnings.ts";

function refuseNewLanguage(dir: string, old: Settings, next: Settings): void {
  if (old.language === next.language) return;
  const named = next.domain ? `--domain ${next.domain}` : "--openapi DOCUMENT";
  const source = next.spec ? `--spec ${path.join(dir, SETTINGS_FILE)}` : named;
  throw new UsageError(
    `This project is in ${old.language}, and your code cannot follow it to ${next.language}. Create another with --language ${next.language} ${source}.`,
  );
}

/** A flag such as `--entity` may be meant to add to a project, and would replace what it serves. */
function refuseSilentLoss(old: Settings, next: Settings): void {
  const [before, after] = [kindOf(old), kindOf(next)];
  if (before === after || !before.lossOnLeaving) return;
  throw new Failure(
    `This would replace ${before.noun} by ${after.noun}, and remove ${before.lossOnLeaving}. Nothing was written. If you mean that, add --force.`,
  );
}

/** An edit of mcp-server.json takes along what was derived from the old value, as a flag would. */
function withConsequences(edited: Settings, applied: Settings): Settings {
  const { domain, spec } = edited;
  const settings = { ...edited };
  const isOtherBuiltIn = domain !== applied.domain && isBuiltInSpec(domain);
  if (isOtherBuiltIn && isDeepStrictEqual(spec, applied.spec)) settings.spec = builtInSpec(domain);
  const derived = domainOf(applied).description;
  if (edited.description === derived && applied.description === derived)
    settings.description = domainOf(settings).description;
  return settings;
}

/** `adjust` gives the settings that no flag of `update` sets. */
export async function decideUpdate(
  dir: string,
  flags: ProjectFlags & { force?: boolean },
  adjust: (settings: Settings) => Partial<Settings> = () => ({}),
  { addsView = false } = {},
): Promise<ProjectChange> {
  const written = loadAnswers(dir);
  const found = loadLock(dir);
  const lock = found ?? lockOf(new Map(), written.settings, []);
  const applied = { ...written, settings: lock.settings };
  const wanted = { ...written, settings: withConsequences(written.settings, lock.settings) };
  const answers = await resolveAnswers(flags, dir, wanted);
  const settings = Object.assign(answers.settings, adjust(answers.settings));
  refuseNewLanguage(dir, lock.settings, settings);
  if (!flags.force) refuseSilentLoss(written.settings, settings);

  const added = remainingAdditions(dir, lock);
  refuseClashes(settings, added);
  if (settings.confirm) {
    checkConfirming(settings, flags, found && ownToolNames(dir, { ...found, added }));
  }
  const hasViews = addsView || toolsWithViews(dir, lock.settings).length > 0;
  const { files } = renderProject(settings, hasViews);
  const next = lockOf(files, settings, added);
  const ownFeatures: string[] = [];
  const reconciled = reconcileMoving(dir, lock, next, files, (dispute) => {
    const isOwn = found && !dispute.wasRendered && featureTypeOf(dispute.file, settings);
    if (isOwn) ownFeatures.push(dispute.file);
    return judgeDispute(dispute, found, settings);
  });
  if (found && !holdsLibrary(found)) carryOwnCode(dir, found, next, reconciled);
  const { changes, conflicts, notices } = reconciled;
  // A file that the owner wrote under a built-in name stays theirs.
  for (const file of ownFeatures) delete next.files[file];
  if (!found && conflicts.length > 0) {
    conflicts.push(
      `${LOCK_FILE} is missing, so every difference counts as your edit. Restore it if you can.`,
    );
  }

  const hasLocal = Object.keys(answers.local.env).length > 0;
  changes.push(
    ...rewriteSettings(dir, settings),
    ...rewrite(dir, LOCAL_FILE, hasLocal ? jsonText(answers.local) : undefined),
    ...rewriteLock(dir, next),
  );

  const plan = withoutDeleted(planWith(settings, added), dir, lock);
  const orphans = orphanedTests(dir, lock).map(
    (file) => `${file} tests what you deleted, so it will fail. Delete it too.`,
  );
  const project = projectOf(dir, answers);
  const entryNotice = hostEntryNotice(projectOf(dir, applied), project);
  if (entryNotice) notices.push(entryNotice);
  return {
    project,
    settings,
    changes,
    conflicts,
    notices,
    plan,
    warnings: [
      ...plan.warnings,
      ...(found && !holdsLibrary(found)
        ? (kindOf(settings).stricterDefaults?.(settings) ?? [])
        : []),
      ...dataWarnings(applied, answers),
      ...confirmWarnings(lock.settings, settings, plan),
      ...orphans,
    ],
    dependenciesChanged: found !== undefined && dependenciesDiffer(lock.manifests, next.manifests),
    hostEntryChanged: entryNotice !== undefined,
  };
}
