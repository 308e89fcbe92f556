// Decides an addition. It works from the lock's settings, so that edits to mcp-server.json wait
// for `update`.
import path from "node:path";
import { settingsOfSources } from "../../settings/sources.ts";
import { hintsOf } from "../../sources/plan/describe.ts";
import { hashOf, textAt } from "../../system/disk/files.ts";
import { UsageError } from "../../system/errors.ts";
import { rewriteLock } from "../change/apply.ts";
import type { ProjectChange } from "../change/project-change.ts";
import { NOTHING_RENDERED, reconcile } from "../change/reconcile.ts";
import { projectOf } from "../languages/project.ts";
import { remainingAdditions, withoutDeleted } from "../layout.ts";
import { loadLocal, loadLock } from "../load.ts";
import { holdsLibrary, LOCK_FILE } from "../lock.ts";
import type { Lock } from "../lock-schema.ts";
import { planWith } from "../whole-plan.ts";
import { refuseTakenName, refuseTakenUri } from "./clashes.ts";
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

export function decideAddition(dir: string, request: Request): ProjectChange {
  const { added } = request;
  const lock = currentLock(dir);
  const { settings } = lock;
  refuseTakenName(dir, lock, added);
  if (added.kind === "resource") refuseTakenUri(dir, lock, added.uri);
  if (lock.format === 1 || ((request.confirms || request.files) && !holdsLibrary(lock))) {
    throw new UsageError(
      `This project was made by version ${lock.generator}. Run \`create-mcp-server update\` first.`,
    );
  }

  const files = request.files ?? renderAddition(request, lock);
  const hashes = Object.fromEntries([...files].map(([file, text]) => [file, hashOf(text)]));
  const result = reconcile(NOTHING_RENDERED, { files: hashes, manifests: {} }, files, (file) =>
    textAt(path.join(dir, file)),
  );
  const next = { ...lock, added: [...lock.added, added] };
  result.changes.push(...rewriteLock(dir, next));

  const plan = withoutDeleted(planWith(settings, next.added), dir, lock);
  const warnings = [...request.warnings, ...plan.warnings];
  const tool = added.kind === "tool" ? plan.tools.at(-1) : undefined;
  if (tool) result.notices.push(`${tool.name} is ${hintsOf(tool.annotations)}. ${tool.reason}.`);
  const onlyReads = settingsOfSources(settings).every(({ access }) => access === "read");
  if (tool && tool.effect !== "read" && onlyReads) {
    warnings.push(`This server has only read until now, and ${tool.name} writes.`);
  }
  const [source] = files.keys();
  result.notices.push(
    request.files ? `${source} is yours to edit.` : `Write what it does in ${source}.`,
  );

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
