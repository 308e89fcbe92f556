// `add publish` on a project of 0.1.0. An update would move the whole project to today's layout, so
// this applies only the difference that publishing makes.
import path from "node:path";
import { diffLines } from "diff";
import { rewrite, rewriteLock, rewriteSettings } from "../change/apply.ts";
import { dependenciesDiffer, withDifference } from "../change/manifest.ts";
import type { ProjectChange } from "../change/project-change.ts";
import { reconcile } from "../change/reconcile.ts";
import { hashOf, plainText, textAt } from "../disk/files.ts";
import { projectOf } from "../languages/project.ts";
import { renderProject } from "../project/files.ts";
import { loadAnswers } from "../project/load.ts";
import { lockOf } from "../project/lock.ts";
import type { Lock } from "../project/lock-schema.ts";
import { planWith } from "../project/whole-plan.ts";

/** Files that gain lines at their end, whatever else they hold. */
const APPENDED = ["README.md", ".gitignore"];

function addedLines(before = "", after = ""): string {
  const additions = diffLines(before, after).filter((part) => part.added);
  return additions.map((part) => part.value).join("");
}

export function decidePublishing(dir: string, lock: Lock, owner: string): ProjectChange {
  const read = (file: string): string | undefined => textAt(path.join(dir, file));
  const settings = { ...lock.settings, publish: { owner } };
  const before = renderProject(lock.settings).files;
  const after = renderProject(settings).files;
  const appended = APPENDED.flatMap((file) => {
    const mine = plainText(read(file) ?? "");
    const lines = addedLines(before.get(file), after.get(file)).trim();
    const isFirstTime = !lock.settings.publish;
    before.delete(file);
    after.delete(file);
    return lines && isFirstTime ? rewrite(dir, file, `${mine}\n${lines}\n`) : [];
  });

  const old = lockOf(before, lock.settings, []);
  const rendered = lockOf(after, settings, []);
  const result = reconcile(old, rendered, after, read);
  result.changes.push(...appended);

  const next = structuredClone({ ...lock, settings });
  for (const { file, text, replaces } of result.changes) {
    const wasUntouched = replaces === undefined || replaces === lock.files[file];
    if (typeof text !== "string") continue;
    if (wasUntouched) next.files[file] = hashOf(text);
    if (!(file in rendered.manifests)) continue;
    next.manifests[file] = withDifference(
      lock.manifests[file],
      old.manifests[file],
      rendered.manifests[file],
    );
  }

  const { settings: written, local } = loadAnswers(dir);
  result.changes.push(
    ...rewriteSettings(dir, { ...written, publish: { owner } }),
    ...rewriteLock(dir, next),
  );
  const plan = planWith(settings, lock.added);
  return {
    ...result,
    settings,
    plan,
    warnings: plan.warnings,
    project: projectOf(dir, { settings, local }),
    dependenciesChanged: dependenciesDiffer(old.manifests, rendered.manifests),
    hostEntryChanged: false,
  };
}
