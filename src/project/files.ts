import editorSchema from "../../schema/mcp-server.schema.json";
import type { FileSet } from "../disk/files.ts";
import { domainOf } from "../kinds/index.ts";
import { derivePlan, type Plan } from "../plan/derive.ts";
import { render, renderOptional } from "../render/render.ts";
import type { Compat } from "../render/view.ts";
import { LOCAL_FILE, SCHEMA_FILE, SETTINGS_FILE } from "../settings/files.ts";
import type { Answers, Settings } from "../settings/schema.ts";
import type { Domain } from "../spec/domain.ts";
import { importedBy } from "./imports.ts";
import { LOCK_FILE, lockOf, lockText } from "./lock.ts";

export interface Rendering {
  domain: Domain;
  /** The domain's, without what the owner added. */
  plan: Plan;
  files: FileSet;
}

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

const NO_COMPAT: Compat = { custom: false, sdkTools: false };

/** The modules that word questions, as far as these files import them. */
export function questionModulesFor(
  importers: FileSet,
  settings: Settings,
  domain: Domain,
  plan: Plan,
): FileSet {
  if (importers.size === 0) return new Map();
  return importedBy(importers, renderOptional("confirm", settings, domain, plan, NO_COMPAT));
}

/** The files that the lock keeps track of. `ownFiles` are those that the owner wrote or edited. */
export function renderProject(
  settings: Settings,
  compat = NO_COMPAT,
  hasViews = false,
  ownFiles: FileSet = new Map(),
): Rendering {
  const domain = domainOf(settings);
  const plan = derivePlan(domain, settings.access, settings.name);
  const files = render(settings, domain, plan, compat, hasViews);
  for (const importers of settings.confirm ? [files, ownFiles] : [ownFiles]) {
    const modules = questionModulesFor(importers, settings, domain, plan);
    for (const [file, text] of modules) files.set(file, text);
  }
  files.set(SCHEMA_FILE, `${JSON.stringify(editorSchema)}\n`);
  return { domain, plan, files };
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
