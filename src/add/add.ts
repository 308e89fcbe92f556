// Decides an addition. It works from the lock's settings, so that edits to mcp-server.json wait
// for `update`.
import path from "node:path";
import { rewriteLock } from "../change/apply.ts";
import type { ProjectChange } from "../change/project-change.ts";
import { NOTHING_RENDERED, reconcile } from "../change/reconcile.ts";
import { type FileSet, hashOf, textAt } from "../disk/files.ts";
import { UsageError } from "../errors.ts";
import { domainOf } from "../kinds/index.ts";
import { projectOf } from "../languages/project.ts";
import { hintsOf } from "../plan/describe.ts";
import { questionModulesFor } from "../project/files.ts";
import { remainingAdditions, withoutDeleted } from "../project/layout.ts";
import { loadLocal, loadLock } from "../project/load.ts";
import { hasCustomLayout, LOCK_FILE } from "../project/lock.ts";
import type { Lock } from "../project/lock-schema.ts";
import { planWith } from "../project/whole-plan.ts";
import { refuseTakenName, refuseTakenUri } from "./clashes.ts";
import { listInCustomIndex } from "./custom-index.ts";
import { renderAddition } from "./render.ts";
import type { Request } from "./request.ts";

/** The lock, without the additions that the owner has since deleted. */
export function currentLock(dir: string): Lock {
  const lock = loadLock(dir);
  if (lock) return { ...lock, added: remainingAdditions(dir, lock) };
  throw new UsageError(
    `${dir} has no ${LOCK_FILE}. Restore it, or run \`create-mcp-server update\` to write a new one.`,
  );
}

/** The modules for questions that the files import, and the project does not hold yet. */
function missingModules(importers: FileSet, { settings, files }: Lock): [string, string][] {
  const modules = questionModulesFor(
    importers,
    settings,
    domainOf(settings),
    planWith(settings, []),
  );
  return [...modules].filter(([file]) => !(file in files));
}

export function decideAddition(dir: string, request: Request): ProjectChange {
  const { added } = request;
  const lock = currentLock(dir);
  const { settings } = lock;
  refuseTakenName(dir, lock, added);
  if (added.kind === "resource") refuseTakenUri(dir, lock, added.uri);
  if (request.external && added.kind !== "tool" && hasCustomLayout(lock)) {
    throw new UsageError(
      `This project's tests would still run an --external ${added.kind}. Run \`create-mcp-server update\` first.`,
    );
  }
  // The validator of version 0.1.0 knows neither patterns nor these formats.
  const newer = request.args.find(({ type }) => ["decimal", "email", "url"].includes(type));
  if (newer && added.kind === "tool" && hasCustomLayout(lock)) {
    throw new UsageError(
      `This project cannot check an --arg of type ${newer.type}. Run \`create-mcp-server update\` first.`,
    );
  }

  if (request.confirms && hasCustomLayout(lock)) {
    throw new UsageError(
      "This project has the layout of 0.1.0, whose tools cannot ask. Run `create-mcp-server update` first.",
    );
  }

  const ownFiles = renderAddition(request, lock);
  const modules = request.confirms ? missingModules(ownFiles, lock) : [];
  const files = new Map([...ownFiles, ...modules]);
  const hashes = Object.fromEntries([...files].map(([file, text]) => [file, hashOf(text)]));
  const result = reconcile(NOTHING_RENDERED, { files: hashes, manifests: {} }, files, (file) =>
    textAt(path.join(dir, file)),
  );
  const next = { ...lock, files: { ...lock.files }, added: [...lock.added, added] };
  for (const [file, text] of modules) next.files[file] = hashOf(text);
  if (hasCustomLayout(lock)) next.files = listInCustomIndex(dir, lock, added, result);
  result.changes.push(...rewriteLock(dir, next));

  const plan = withoutDeleted(planWith(settings, next.added), dir, lock);
  const warnings = [...request.warnings, ...plan.warnings];
  const tool = added.kind === "tool" ? plan.tools.at(-1) : undefined;
  if (tool) result.notices.push(`${tool.name} is ${hintsOf(tool.annotations)}. ${tool.reason}.`);
  if (tool && tool.effect !== "read" && settings.access === "read") {
    warnings.push(`This server has only read until now, and ${tool.name} writes.`);
  }
  const [source] = files.keys();
  result.notices.push(`Write what it does in ${source}.`);

  return {
    ...result,
    settings,
    plan,
    warnings,
    project: projectOf(dir, { settings, local: loadLocal(dir) }),
    dependenciesChanged: false,
    hostEntryChanged: false,
  };
}
