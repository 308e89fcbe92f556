import type { Project } from "../../settings/project.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Plan } from "../../sources/plan/derive.ts";
import type { Reconciled } from "./reconcile.ts";

export interface ChangeFlags {
  install?: boolean;
  check?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
  force?: boolean;
}

/** A change to a project that is decided in full and not yet written. */
export interface ProjectChange extends Reconciled {
  project: Project;
  settings: Settings;
  plan: Plan;
  warnings: string[];
  dependenciesChanged: boolean;
  hostEntryChanged: boolean;
}
