// Decides an update: renders the project again and compares that with the lock and the disk.
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { refuseClashes } from "../add/clashes.ts";
import { ownToolNames } from "../add/tool-names.ts";
import { rewrite, rewriteLock, rewriteSettings } from "../change/apply.ts";
import { dependenciesDiffer } from "../change/manifest.ts";
import type { ProjectChange } from "../change/project-change.ts";
import { UsageError } from "../errors.ts";
import { domainOf } from "../kinds/index.ts";
import { projectOf } from "../languages/project.ts";
import { resolveAnswers } from "../project/answers.ts";
import { checkConfirming } from "../project/confirming.ts";
import { jsonText } from "../project/files.ts";
import {
  featureTypeOf,
  orphanedTests,
  remainingAdditions,
  withoutDeleted,
} from "../project/layout.ts";
import { loadAnswers, loadLock } from "../project/load.ts";
import { LOCK_FILE, lockOf } from "../project/lock.ts";
import type { Lock } from "../project/lock-schema.ts";
import { toolsWithViews } from "../project/views.ts";
import { planWith } from "../project/whole-plan.ts";
import { LOCAL_FILE, SETTINGS_FILE } from "../settings/files.ts";
import type { ProjectFlags } from "../settings/flags.ts";
import type { Settings } from "../settings/schema.ts";
import { builtInSpec, isBuiltInSpec } from "../spec/built-in.ts";
import { renderCarrying } from "./compat.ts";
import { reconcileMoving } from "./moved-package.ts";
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

/** Stands in for a lock that is lost: nothing is known to be rendered, and any old code may be there. */
function emptyLock(settings: Settings): Lock {
  return { ...lockOf(new Map(), settings, []), forwarders: [] };
}

/** `adjust` gives the settings that no flag of `update` sets. */
export async function decideUpdate(
  dir: string,
  flags: ProjectFlags,
  adjust: (settings: Settings) => Partial<Settings> = () => ({}),
  { addsView = false } = {},
): Promise<ProjectChange> {
  const written = loadAnswers(dir);
  const found = loadLock(dir);
  const lock = found ?? emptyLock(written.settings);
  const applied = { ...written, settings: lock.settings };
  const wanted = { ...written, settings: withConsequences(written.settings, lock.settings) };
  const answers = await resolveAnswers(flags, dir, wanted);
  const settings = Object.assign(answers.settings, adjust(answers.settings));
  refuseNewLanguage(dir, lock.settings, settings);

  const added = remainingAdditions(dir, lock);
  refuseClashes(settings, added);
  if (settings.confirm) {
    checkConfirming(settings, flags, found && ownToolNames(dir, { ...found, added }));
  }
  const hasViews = addsView || toolsWithViews(dir, lock.settings).length > 0;
  const { old, next, files } = renderCarrying(dir, lock, settings, added, hasViews);
  const ownFeatures: string[] = [];
  const { changes, conflicts, notices } = reconcileMoving(dir, old, next, files, (dispute) => {
    const isOwn = found && !dispute.wasRendered && featureTypeOf(dispute.file, settings);
    if (isOwn) ownFeatures.push(dispute.file);
    return judgeDispute(dispute, found, settings);
  });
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
      ...dataWarnings(applied, answers),
      ...confirmWarnings(lock.settings, settings, plan),
      ...orphans,
    ],
    dependenciesChanged: found !== undefined && dependenciesDiffer(lock.manifests, next.manifests),
    hostEntryChanged: entryNotice !== undefined,
  };
}
