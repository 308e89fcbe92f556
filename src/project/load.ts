import { existsSync } from "node:fs";
import path from "node:path";
import { version } from "../../package.json";
import { LOCAL_FILE, SETTINGS_FILE, SETTINGS_FORMAT } from "../settings/files.ts";
import type { Project } from "../settings/project.ts";
import type { Answers } from "../settings/schema.ts";
import { type Local, localSchema, type Settings, settingsSchema } from "../settings/schema.ts";
import { mapSources, sourceNameProblem } from "../settings/sources.ts";
import { parseJson } from "../settings/spec/json.ts";
import { type Document, part, shaped } from "../settings/spec/problems.ts";
import { checkedSpec } from "../settings/spec/read.ts";
import { readTextFile } from "../settings/spec/text-file.ts";
import { limits } from "../settings/spec/vocabulary.ts";
import { kindOf } from "../sources/index.ts";
import { isHalfChanged } from "../system/disk/changes.ts";
import { Failure, UsageError } from "../system/errors.ts";
import { contradictionIn, crowdingIn } from "./contradictions.ts";
import { projectOf } from "./languages/project.ts";
import { LOCK_FILE, LOCK_FORMAT } from "./lock.ts";
import { type Lock, lockSchema } from "./lock-schema.ts";

/** Indentation makes the stored spec larger than the one that it came from. */
const MAX_BYTES = 16 * limits.bytes;

function readJsonDocument(file: string): Document {
  return parseJson(file, readTextFile(file, MAX_BYTES));
}

export function requireProject(dir: string, alternative = ""): void {
  if (existsSync(path.resolve(dir, SETTINGS_FILE)) || isHalfChanged(dir)) return;
  throw new UsageError(
    `${path.resolve(dir)} has no ${SETTINGS_FILE}. Name the folder of a generated project. ${alternative}`.trim(),
  );
}

/** Looks before the shape is checked, since a newer file may have another. */
function readVersioned(file: string, knownFormat: number): Document {
  const document = readJsonDocument(file);
  const { format, generator = version } = Object(document.value);
  const release = (text: unknown): string => String(text).replace(/[-+].*/, "");
  const isNewer = release(generator).localeCompare(release(version), "en", { numeric: true }) > 0;
  if (!isNewer && !(Number(format) > knownFormat)) return document;
  throw new UsageError(
    `${file} was written by a newer create-mcp-server${isNewer ? ` (${generator})` : ""} than this one (${version}). Use that version or a later one.`,
  );
}

export function loadLock(dir: string): Lock | undefined {
  const file = path.resolve(dir, LOCK_FILE);
  if (!existsSync(file)) return;
  const document = readVersioned(file, LOCK_FORMAT);
  const lock = shaped(lockSchema, document);
  return { ...lock, settings: checkSettings(file, part(document, "settings")) };
}

function checkSettings(file: string, document: Document): Settings {
  const stored = shaped(settingsSchema, document);
  const refuse = (problem: string | undefined, name?: string): void => {
    if (problem) throw new UsageError(`${file}: ${name ? `sources.${name}: ` : ""}${problem}`);
  };
  for (const name of Object.keys(stored.sources ?? {})) refuse(sourceNameProblem(name));
  refuse(crowdingIn(stored));

  return mapSources(stored, (source) => {
    const { sourceName } = source;
    const settings = kindOf(source).load?.(source, path.dirname(file)) ?? source;
    const own = sourceName ? part(part(document, "sources"), sourceName) : document;
    if (settings.spec) checkedSpec(part(own, "spec"));
    refuse(contradictionIn(settings, "file"), sourceName);
    return settings;
  });
}

export function loadAnswers(dir: string): Answers {
  if (isHalfChanged(dir)) {
    throw new Failure(
      `A change to ${path.resolve(dir)} was interrupted. Run \`create-mcp-server update\` there to complete it.`,
    );
  }
  requireProject(dir);
  const file = path.resolve(dir, SETTINGS_FILE);
  const settings = checkSettings(file, readVersioned(file, SETTINGS_FORMAT));
  return { settings, local: loadLocal(dir) };
}

export function loadLocal(dir: string): Local {
  const file = path.resolve(dir, LOCAL_FILE);
  return existsSync(file) ? shaped(localSchema, readJsonDocument(file)) : { env: {} };
}

/** What the project's files were rendered from. Edits wait for `update`, but for the list of hosts. */
export function loadApplied(dir: string): Answers {
  const { settings, local } = loadAnswers(dir);
  return { settings: { ...(loadLock(dir)?.settings ?? settings), hosts: settings.hosts }, local };
}

export function loadProject(dir: string): Project {
  return projectOf(path.resolve(dir), loadApplied(dir));
}
