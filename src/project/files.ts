import { LOCAL_FILE, SCHEMA_FILE, SETTINGS_FILE } from "../settings/files.ts";
import type { Answers, Settings } from "../settings/schema.ts";
import { type Sources, sourcesOf } from "../sources/index.ts";
import type { Plan } from "../sources/plan/derive.ts";
import type { FileSet } from "../system/disk/files.ts";
import { editorSchema } from "../system/templates.ts";
import { LOCK_FILE, lockOf, lockText } from "./lock.ts";
import { libraryOf } from "./render/library.ts";
import { render } from "./render/render.ts";
import { refuseClashingSources } from "./source-clashes.ts";
import { planOf } from "./whole-plan.ts";

export interface Rendering {
  sources: Sources;
  /** The sources', without what the owner added. */
  plan: Plan;
  files: FileSet;
}

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** The files that the lock keeps track of. */
export function renderProject(settings: Settings, hasViews = false): Rendering {
  refuseClashingSources(settings);
  const sources = sourcesOf(settings);
  const plan = planOf(sources);
  const files = new Map([...render(sources, plan, hasViews), ...libraryOf(sources)]);
  files.set(SCHEMA_FILE, `${JSON.stringify(editorSchema())}\n`);
  return { sources, plan, files };
}

/** Everything that a new project holds. */
export function projectFiles({ settings, local }: Answers): Rendering {
  const rendering = renderProject(settings);
  const { files } = rendering;
  const lock = lockOf(files, settings, []);
  files.set(SETTINGS_FILE, jsonText(settings));
  files.set(LOCK_FILE, lockText(lock));
  if (Object.keys(local.env).length > 0) files.set(LOCAL_FILE, jsonText(local));
  return rendering;
}
