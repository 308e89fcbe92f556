// A Node 20 project runs from dist/, so its source must be compiled before a change takes effect.
import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import fs from "fs-extra";
import { nodePath } from "./languages/node-path.ts";
import { loadApplied } from "./load.ts";
import { runQuietly } from "./steps.ts";

const COMPILER = path.join("node_modules", "typescript", "bin", "tsc");
const COMPILED_FOLDERS = ["src", "vendor"];
const TEST_LIBRARY = path.join("vendor", "testing");

export function hasCompiler(dir: string): boolean {
  return existsSync(path.join(dir, COMPILER));
}

function entriesUnder(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
}

/** The compiler leaves the output of a deleted file, which would still be served as a tool. */
function leftovers(dir: string): string[] {
  return entriesUnder(path.join(dir, "dist", "src"))
    .filter((file) => file.endsWith(".js"))
    .filter((file) => !existsSync(path.join(dir, "src", file.replace(/\.js$/, ".ts"))))
    .filter((file) => !existsSync(path.join(dir, "src", file)))
    .map((file) => path.join(dir, "dist", "src", file));
}

/**
 * Rejects with the compiler's messages. It writes its output in spite of type errors.
 * dist/ is never emptied, since a running server may still load from it.
 */
export async function buildProject(dir: string, signal?: AbortSignal): Promise<void> {
  for (const file of leftovers(dir)) fs.removeSync(file);
  await runQuietly({ command: nodePath(), args: [COMPILER] }, dir, signal);
}

function isStale(dir: string): boolean {
  const changedAt = (...parts: string[]): number =>
    statSync(path.join(dir, ...parts), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isUnbuilt = (file: string): boolean =>
    changedAt(file) > changedAt("dist", file.replace(/\.ts$/, ".js"));
  const sources = COMPILED_FOLDERS.flatMap((folder) =>
    entriesUnder(path.join(dir, folder)).map((file) => path.join(folder, file)),
  ).filter((file) => /(?<!\.d)\.ts$/.test(file) && !file.startsWith(TEST_LIBRARY));
  return sources.some(isUnbuilt) || leftovers(dir).length > 0;
}

/** Builds a Node 20 project whose source has changed. Any other project needs no build. */
export async function buildIfStale(dir: string, signal?: AbortSignal): Promise<void> {
  const needsBuild = loadApplied(dir).settings.node === "20" && hasCompiler(dir);
  if (needsBuild && isStale(dir)) await buildProject(dir, signal);
}
