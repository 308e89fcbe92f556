import { existsSync } from "node:fs";
import path from "node:path";
import { UsageError } from "../errors.ts";
import { type Added, isIndex, namesOf } from "../project/added.ts";
import { LOCK_FILE, type Lock } from "../project/lock.ts";

export function indexOf({ files }: Pick<Lock, "files">): string {
  const index = Object.keys(files).find(isIndex);
  if (!index) throw new UsageError(`${LOCK_FILE} lists no custom/ folder. Restore it.`);
  return index;
}

export function sourceOf(added: Pick<Added, "kind" | "name">, lock: Lock): string {
  return `${path.posix.dirname(indexOf(lock))}/${namesOf(added, lock.settings.language).file}`;
}

export function testOf(added: Added, { settings: { language } }: Lock): string {
  const { module } = namesOf(added, language);
  return language === "python" ? `tests/test_${module}.py` : `test/custom/${module}.test.ts`;
}

/** Deleting an addition's file is how the user removes it. */
export function stillThere(dir: string, lock: Lock): Added[] {
  return lock.added.filter((each) => existsSync(path.join(dir, sourceOf(each, lock))));
}

export function orphanedTests(dir: string, lock: Lock): string[] {
  const kept = stillThere(dir, lock);
  return lock.added
    .filter((each) => !kept.includes(each))
    .map((each) => testOf(each, lock))
    .filter((file) => existsSync(path.join(dir, file)));
}
