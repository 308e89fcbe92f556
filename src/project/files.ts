import { derivePlan, type Plan } from "../plan/derive.ts";
import { type FileSet, render } from "../render/render.ts";
import { LOCK_FILE, lockText } from "./lock.ts";
import type { Answers } from "./options.ts";
import { domainOf, LOCAL_FILE, SETTINGS_FILE } from "./settings.ts";

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Everything that a new project holds. */
export function projectFiles({ settings, local }: Answers): { plan: Plan; files: FileSet } {
  const domain = domainOf(settings);
  const plan = derivePlan(domain, settings.access, settings.name);
  const rendered = render(settings, domain, plan);
  const files = new Map(rendered)
    .set(SETTINGS_FILE, jsonText(settings))
    .set(LOCK_FILE, lockText(rendered));
  if (Object.keys(local.env).length > 0) files.set(LOCAL_FILE, jsonText(local));
  return { plan, files };
}
