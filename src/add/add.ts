// Decides an addition. It works from the lock's settings, so that edits to mcp-server.json wait
// for `update`, and it changes no file that is there but the index.
import path from "node:path";
import { type Growth, rewrite, rewriteLock } from "../change/apply.ts";
import {
  describeConflict,
  NOTHING_RENDERED,
  type Reconciled,
  reconcile,
} from "../change/reconcile.ts";
import { hashOf, plainText, savedLike, textAt } from "../disk/files.ts";
import { UsageError } from "../errors.ts";
import { projectOf } from "../languages/project.ts";
import { hintsOf } from "../plan/describe.ts";
import { type Added, namesOf, planWith } from "../project/added.ts";
import { renderProject } from "../project/files.ts";
import { loadLocal, loadLock } from "../project/load.ts";
import { LOCK_FILE, type Lock } from "../project/lock.ts";
import { refuseTakenName, refuseTakenUri } from "./clashes.ts";
import { indexOf, sourceOf, stillThere } from "./custom-folder.ts";
import { withEntry } from "./edited-index.ts";
import { renderAddition } from "./render.ts";
import type { Request } from "./request.ts";

/** The lock, without the additions that the user has since deleted. */
export function currentLock(dir: string): Lock {
  const lock = loadLock(dir);
  if (lock) return { ...lock, added: stillThere(dir, lock) };
  throw new UsageError(
    `${dir} has no ${LOCK_FILE}. Restore it, or run \`create-mcp-server update\` to write a new one.`,
  );
}

function changeIndex(dir: string, lock: Lock, text: string, added: Added, into: Reconciled): void {
  const file = indexOf(lock);
  const mine = textAt(path.join(dir, file));
  if (mine === undefined || hashOf(mine) === lock.files[file]) {
    into.changes.push(...rewrite(dir, file, text));
    return;
  }
  const { identifier } = namesOf(added, lock.settings.language);
  const edited = withEntry(plainText(mine), text, added.kind, identifier);
  if (edited) {
    into.changes.push(...rewrite(dir, file, edited));
  } else {
    into.changes.push({ file, text: savedLike(mine, text) });
    into.conflicts.push(describeConflict(file, `it has no table of ${added.kind}s`, mine, text));
  }
}

export function decideAddition(dir: string, request: Request): Growth {
  const { added } = request;
  const lock = currentLock(dir);
  const { settings } = lock;
  refuseTakenName(dir, lock, added.kind, added.name);
  if (added.kind === "resource") refuseTakenUri(dir, lock, added.uri);

  const all = [...lock.added, added];
  const index = indexOf(lock);
  const indexText = renderProject(settings, all).files.get(index) ?? "";

  const files = renderAddition(request, lock);
  const hashes = Object.fromEntries([...files].map(([file, text]) => [file, hashOf(text)]));
  const result = reconcile(NOTHING_RENDERED, { files: hashes, manifests: {} }, files, (file) =>
    textAt(path.join(dir, file)),
  );
  changeIndex(dir, lock, indexText, added, result);
  result.changes.push(
    ...rewriteLock(dir, {
      ...lock,
      files: { ...lock.files, [index]: hashOf(indexText) },
      added: all,
    }),
  );

  const plan = planWith(settings, all);
  const warnings = [...request.warnings, ...plan.warnings];
  const tool = added.kind === "tool" ? plan.tools.at(-1) : undefined;
  if (tool) result.notices.push(`${tool.name} is ${hintsOf(tool.annotations)}. ${tool.reason}.`);
  if (tool && tool.effect !== "read" && settings.access === "read")
    warnings.push(`This server has only read until now, and ${tool.name} writes.`);
  result.notices.push(`Write what it does in ${sourceOf(added, lock)}.`);
  return {
    ...result,
    ...{ settings, plan, warnings },
    project: projectOf(dir, { settings, local: loadLocal(dir) }),
    dependenciesChanged: false,
    hostEntryChanged: false,
  };
}
