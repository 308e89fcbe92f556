// Decides an update: renders the project again and compares that with the lock and the disk.
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { LOCAL_FILE, SETTINGS_FILE } from "../../settings/files.ts";
import type { ProjectFlags } from "../../settings/flags.ts";
import type { Settings } from "../../settings/schema.ts";
import { mapSources, settingsOfSources } from "../../settings/sources.ts";
import { builtInSpec, isBuiltInSpec } from "../../settings/spec/built-in.ts";
import { asSource, kindOf, sourceNamed, sourcesOf } from "../../sources/index.ts";
import type { Source } from "../../sources/source.ts";
import { Failure, UsageError } from "../../system/errors.ts";
import { refuseClashes } from "../add/clashes.ts";
import { ownToolNames } from "../add/tool-names.ts";
import { resolveAnswers, resolveSource } from "../answers.ts";
import { rewrite, rewriteLock, rewriteSettings } from "../change/apply.ts";
import { dependenciesDiffer } from "../change/manifest.ts";
import type { ProjectChange } from "../change/project-change.ts";
import { checkConfirming } from "../confirming.ts";
import { jsonText, renderProject } from "../files.ts";
import { projectOf } from "../languages/project.ts";
import { featureTypeOf, orphanedTests, remainingAdditions, withoutDeleted } from "../layout.ts";
import { loadAnswers, loadLock } from "../load.ts";
import { holdsLibrary, LOCK_FILE, lockOf } from "../lock.ts";
import { refuseOwnersFiles } from "../source-clashes.ts";
import { toolsWithViews } from "../views.ts";
import { planOf } from "../whole-plan.ts";
import { reconcileMoving } from "./moved-package.ts";
import { carryOwnCode } from "./old-code.ts";
import { judgeDispute } from "./ownership.ts";
import { leftDataWarnings, refuseStrandedImports, withoutTraces } from "./removed-sources.ts";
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
    `This would replace ${before.noun} by ${after.noun}, and remove ${before.lossOnLeaving}. Nothing was written. If you mean that, add --force. To serve both, use \`add source NAME\`.`,
  );
}

/** An edit of mcp-server.json takes along what was derived from the old value, as a flag would. */
function withConsequences(edited: Settings, applied: Settings | undefined): Settings {
  if (!applied) return edited;
  const { domain, spec } = edited;
  const settings = { ...edited };
  const isOtherBuiltIn = domain !== applied.domain && isBuiltInSpec(domain);
  if (isOtherBuiltIn && isDeepStrictEqual(spec, applied.spec)) settings.spec = builtInSpec(domain);
  const derived = asSource(applied).domain.description;
  if (edited.description === derived && applied.description === derived)
    settings.description = asSource(settings).domain.description;
  return settings;
}

/** The same source in other settings of the project, if they have it. */
const counterpartIn = (project: Settings, { sourceName }: Settings): Settings | undefined =>
  settingsOfSources(project).find((each) => each.sourceName === sourceName);

/** With a source named, --confirm replaces only that source's part of the list. */
function confirmList(given: string[] | false, old: string[] = [], source: Source) {
  const list = [...old.filter((tool) => !source.canHaveTool(tool)), ...(given || [])];
  return list.length > 0 ? [...new Set(list)] : undefined;
}

/** `adjust` gives the settings that no flag of `update` sets. */
export async function decideUpdate(
  dir: string,
  flags: ProjectFlags & { force?: boolean },
  adjust: (settings: Settings) => Partial<Settings> = () => ({}),
  { addsView = false, addsSource = false } = {},
): Promise<ProjectChange> {
  const written = loadAnswers(dir);
  const found = loadLock(dir);
  const lock = found ?? lockOf(new Map(), written.settings, []);
  const applied = { ...written, settings: lock.settings };
  const edited = mapSources(written.settings, (source) =>
    withConsequences(source, counterpartIn(lock.settings, source)),
  );
  const removed = sourcesOf(lock.settings).filter((each) => !counterpartIn(edited, each.settings));
  const wanted = withoutTraces({ ...written, settings: edited }, removed);
  const answers = addsSource
    ? await resolveAnswers({}, dir, await resolveSource(flags, dir, wanted))
    : await resolveAnswers(flags, dir, wanted);
  const settings = Object.assign(answers.settings, adjust(answers.settings));
  const target = sourceNamed(settings, flags.source);
  if (flags.source !== undefined && flags.confirm !== undefined) {
    settings.confirm = confirmList(flags.confirm, wanted.settings.confirm, target);
  }

  refuseNewLanguage(dir, lock.settings, settings);
  if (!flags.force) {
    refuseSilentLoss(counterpartIn(edited, target.settings) ?? target.settings, target.settings);
    refuseStrandedImports(dir, lock, removed);
  }

  const added = remainingAdditions(dir, lock);
  refuseClashes(settings, added);
  if (settings.confirm) {
    checkConfirming(settings, flags, found && ownToolNames(dir, { ...found, added }));
  }
  const hasViews = addsView || toolsWithViews(dir, lock.settings).length > 0;
  const { files, sources } = renderProject(settings, hasViews);
  for (const source of sources) {
    if (!counterpartIn(lock.settings, source.settings)) refuseOwnersFiles(dir, lock, source);
  }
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

  const plan = withoutDeleted(planOf(sources, added), dir, lock);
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
      ...leftDataWarnings(dir, removed),
      ...confirmWarnings(lock.settings, settings, plan),
      ...orphans,
    ],
    dependenciesChanged: found !== undefined && dependenciesDiffer(lock.manifests, next.manifests),
    hostEntryChanged: entryNotice !== undefined,
  };
}
