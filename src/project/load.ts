import { existsSync } from "node:fs";
import path from "node:path";
import { UsageError } from "../errors.ts";
import { parseJson } from "../spec/json.ts";
import { type Document, part, shaped } from "../spec/problems.ts";
import { checkedSpec } from "../spec/read.ts";
import { limits } from "../spec/schema.ts";
import { readTextFile } from "../spec/text-file.ts";
import type { Answers } from "./options.ts";
import { projectOf } from "./project.ts";
import {
  contradictionIn,
  LOCAL_FILE,
  localSchema,
  SETTINGS_FILE,
  SETTINGS_FORMAT,
  settingsSchema,
} from "./settings.ts";
import type { Project } from "./types.ts";

/** Indentation makes the stored spec larger than the one that it came from. */
const MAX_BYTES = 16 * limits.bytes;

export function readJsonDocument(file: string): Document {
  return parseJson(file, readTextFile(file, MAX_BYTES));
}

export function loadAnswers(dir: string): Answers {
  const file = path.resolve(dir, SETTINGS_FILE);
  if (!existsSync(file)) {
    throw new UsageError(
      `${path.dirname(file)} has no ${SETTINGS_FILE}. Name the folder of a generated project.`,
    );
  }
  const document = readJsonDocument(file);
  if (Number((document.value as { format?: unknown } | null)?.format) > SETTINGS_FORMAT) {
    throw new UsageError(
      `${file} was written by a newer create-mcp-server. Use that version or a later one.`,
    );
  }
  const settings = shaped(settingsSchema, document);
  if (settings.spec) checkedSpec(part(document, "spec"));
  const contradiction = contradictionIn(settings);
  if (contradiction) throw new UsageError(`${file}: ${contradiction}`);
  const localFile = path.resolve(dir, LOCAL_FILE);
  const local = existsSync(localFile)
    ? shaped(localSchema, readJsonDocument(localFile))
    : { env: {} };
  return { settings, local };
}

export function loadProject(dir: string): Project {
  return projectOf(path.resolve(dir), loadAnswers(dir));
}
