// The project whose records are imported or exported.
import path from "node:path";
import { loadApplied, loadLock } from "../../project/load.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Entity } from "../../settings/spec/domain.ts";
import { wireName } from "../../settings/spec/names.ts";
import { domainOf, kindOf } from "../../sources/index.ts";
import { UsageError } from "../../system/errors.ts";

export interface RecordProject {
  dir: string;
  settings: Settings;
  entities: Entity[];
}

export function loadRecordProject(given: string): RecordProject {
  const dir = path.resolve(given);
  const { settings } = loadApplied(dir);
  const kind = kindOf(settings);
  if (kind.name !== "records") {
    throw new UsageError(
      `${dir} keeps no records. Import and export are for notes, tickets and the entities of a spec.`,
    );
  }
  const lock = loadLock(dir);
  if (!lock || lock.format === 1) {
    const state = lock ? "has the layout of 0.1.0" : "has lost its lock file";
    throw new UsageError(`This project ${state}. Run \`create-mcp-server update\` first.`);
  }
  return { dir, settings, entities: domainOf(settings).entities };
}

/** By its singular or its plural, in any case. */
export function entityNamed({ entities }: RecordProject, given: string): Entity | undefined {
  const wanted = wireName(given);
  return (
    entities.find(({ name }) => name === wanted) ?? entities.find(({ plural }) => plural === wanted)
  );
}

export function listEntities({ entities }: RecordProject): string {
  return entities.map(({ name }) => name).join(", ");
}

export function requireEntity(project: RecordProject, given: string | undefined): Entity {
  const entity = given === undefined ? undefined : entityNamed(project, given);
  if (entity) return entity;
  const problem =
    given === undefined ? "Add --entity" : `There is no entity ${given}. Use --entity`;
  throw new UsageError(`${problem} with one of: ${listEntities(project)}.`);
}

export function countOf(count: number, { noun, nouns }: Entity): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;
}
