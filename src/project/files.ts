import editorSchema from "../../schema/mcp-server.schema.json";
import { domainOf } from "../kinds/index.ts";
import { derivePlan, type Plan } from "../plan/derive.ts";
import { type FileSet, render } from "../render/render.ts";
import type { Answers } from "../settings/schema.ts";
import { LOCAL_FILE, SCHEMA_FILE, SETTINGS_FILE, type Settings } from "../settings/schema.ts";
import type { Added } from "./added.ts";
import { LOCK_FILE, lockOf, lockText } from "./lock.ts";

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** The files that the lock keeps track of. The plan is the domain's, without what was added. */
export function renderProject(settings: Settings, _added: Added[]): { plan: Plan; files: FileSet } {
  const domain = domainOf(settings);
  const plan = derivePlan(domain, settings.access, settings.name);
  const files = render(settings, domain, plan, { custom: false, sdkTools: false });
  return { plan, files: files.set(SCHEMA_FILE, `${JSON.stringify(editorSchema)}\n`) };
}

/** Everything that a new project holds. */
export function projectFiles({ settings, local }: Answers): { plan: Plan; files: FileSet } {
  const { plan, files } = renderProject(settings, []);
  const lock = lockOf(files, settings, []);
  files.set(SETTINGS_FILE, jsonText(settings)).set(LOCK_FILE, lockText(lock));
  if (Object.keys(local.env).length > 0) files.set(LOCAL_FILE, jsonText(local));
  return { plan, files };
}
