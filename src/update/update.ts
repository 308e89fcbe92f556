// Decides an update: renders the project again and compares that with the lock and the disk.
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { refuseClashes } from "../add/clashes.ts";
import { orphanedTests, stillThere } from "../add/custom-folder.ts";
import { type Growth, rewrite, rewriteLock } from "../change/apply.ts";
import { dependenciesDiffer, editedJson } from "../change/manifest.ts";
import { NOTHING_RENDERED, reconcile } from "../change/reconcile.ts";
import { plainText, textAt } from "../disk/files.ts";
import { UsageError } from "../errors.ts";
import { domainOf } from "../kinds/index.ts";
import { projectOf } from "../languages/project.ts";
import { planWith } from "../project/added.ts";
import { resolveAnswers } from "../project/answers.ts";
import { jsonText, renderProject } from "../project/files.ts";
import { loadAnswers, loadLock } from "../project/load.ts";
import { LOCK_FILE, lockOf } from "../project/lock.ts";
import type { ProjectFlags } from "../settings/flags.ts";
import { LOCAL_FILE, SETTINGS_FILE, type Settings } from "../settings/schema.ts";
import { builtInSpec, isBuiltInSpec } from "../spec/built-in.ts";
import { reconcileMoving } from "./moved-package.ts";
import { dataWarnings, hostEntryNotice } from "./warnings.ts";

function refuseNewLanguage(dir: string, old: Settings, next: Settings): void {
  if (old.language === next.language) return;
  const source = next.spec ? `--spec ${path.join(dir, SETTINGS_FILE)}` : `--domain ${next.domain}`;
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

export async function decideUpdate(
  dir: string,
  flags: ProjectFlags,
  overrides: Partial<Settings> = {},
): Promise<Growth> {
  const read = (file: string): string | undefined => textAt(path.join(dir, file));
  const written = loadAnswers(dir);
  const lock = loadLock(dir);
  const applied = { ...written, settings: lock?.settings ?? written.settings };
  const wanted = { ...written, settings: withConsequences(written.settings, applied.settings) };
  const answers = await resolveAnswers(flags, dir, wanted);
  const settings = Object.assign(answers.settings, overrides);
  refuseNewLanguage(dir, applied.settings, settings);

  const added = lock ? stillThere(dir, lock) : [];
  refuseClashes(settings, added);
  const { files } = renderProject(settings, added);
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

  const orphans = (lock ? orphanedTests(dir, lock) : []).map(
    (file) => `${file} tests what you deleted, so it will fail. Delete it too.`,
  );
  const project = projectOf(dir, answers);
  const entryNotice = hostEntryNotice(projectOf(dir, applied), project);
  if (entryNotice) notices.push(entryNotice);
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
    warnings: [...plan.warnings, ...dataWarnings(applied, answers), ...orphans],
    dependenciesChanged: Boolean(lock) && dependenciesDiffer(lock?.manifests, next.manifests),
    hostEntryChanged: entryNotice !== undefined,
  };
}
