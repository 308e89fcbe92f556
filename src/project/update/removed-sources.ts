// What follows from deleting a source from mcp-server.json.
import { existsSync } from "node:fs";
import path from "node:path";
import type { Answers } from "../../settings/schema.ts";
import type { Source } from "../../sources/source.ts";
import { Failure } from "../../system/errors.ts";
import type { Lock } from "../lock-schema.ts";
import { ownSourceFiles } from "../own-files.ts";

/** Without their paths on this machine, and without their tools among those that ask first. */
export function withoutTraces({ settings, local }: Answers, removed: Source[]): Answers {
  if (removed.length === 0) return { settings, local };
  const confirm = settings.confirm?.filter(
    (tool) => !removed.some((each) => each.canHaveTool(tool)),
  );
  const env = Object.entries(local.env).filter(
    ([name]) => !removed.some(({ data }) => data?.variable === name),
  );
  return {
    settings: { ...settings, confirm: confirm?.length ? confirm : undefined },
    local: { env: Object.fromEntries(env) },
  };
}

/** A file that imports what is gone would keep the whole server from starting. */
export function refuseStrandedImports(dir: string, lock: Lock, removed: Source[]): void {
  for (const { names, kind } of removed) {
    const folder = kind.name === "records" ? `(${names.prefix}|store)` : names.prefix;
    const imports = new RegExp(`["']\\.\\.?/${folder}/|^\\s*from \\.+${folder}\\b`, "m");
    const stranded = [...ownSourceFiles(dir, lock.files)]
      .filter(([file, text]) => file.startsWith("src/") && imports.test(text))
      .map(([file]) => file);
    if (stranded.length === 0) continue;
    throw new Failure(
      `The source ${names.name} would be removed, and your code imports it: ${stranded.join(", ")}. Change or delete that first, or add --force. Nothing was written.`,
    );
  }
}

export function leftDataWarnings(dir: string, removed: Source[]): string[] {
  return removed
    .filter(({ names }) => existsSync(path.join(dir, names.dataFolder)))
    .map(
      ({ names }) =>
        `${names.dataFolder}/ stays, and Git no longer ignores it. Delete or move it before you commit.`,
    );
}
