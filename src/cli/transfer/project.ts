// The project whose records are imported or exported.
import { existsSync } from "node:fs";
import path from "node:path";
import type { Keys } from "../../../lib/typescript/store/transfer/messages.ts";
import { languages } from "../../project/languages/index.ts";
import { loadApplied, loadLock } from "../../project/load.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Entity } from "../../settings/spec/domain.ts";
import { wireName } from "../../settings/spec/names.ts";
import { recordsOf } from "../../sources/index.ts";
import type { Data } from "../../sources/kind.ts";
import { Failure, UsageError } from "../../system/errors.ts";

export interface RecordProject {
  dir: string;
  /** With the keys of the source that has the records. */
  settings: Settings;
  data: Data;
  entities: Entity[];
}

export function loadRecordProject(given: string): RecordProject {
  const dir = path.resolve(given);
  const source = recordsOf(loadApplied(dir).settings);
  if (!source?.data) {
    throw new UsageError(
      `${dir} keeps no records. This command is for notes, tickets and the entities of a spec.`,
    );
  }
  const { settings, data, domain } = source;
  if (!loadLock(dir)) throw needsUpdate("has lost its lock file");
  if (!existsSync(path.join(dir, programOf(settings)))) throw needsUpdate();
  return { dir, settings, data, entities: domain.entities };
}

export function needsUpdate(state = "has the library of another version"): UsageError {
  return new UsageError(`This project ${state}. Run \`create-mcp-server update\` first.`);
}

/** The part of the project's library that imports and exports. */
function programOf(settings: Settings): string {
  const { libraryFolder, extension } = languages[settings.language];
  return `${libraryFolder(settings)}/store/${settings.store}/transfer.${extension}`;
}

/** Runs a module of the package in src/, whose own first lines may print. */
const RUN_MODULE = `import runpy, sys
sys.stdout = sys.stderr
sys.path.insert(0, "src")
try:
    runpy.run_module(sys.argv[1], run_name="__main__")
except ModuleNotFoundError as error:
    sys.exit(f"{error}. Install the dependencies as README.md says.")`;

/** What the project's interpreter takes, in the project's folder, to start that program. */
export function transferArguments({ dir, settings, data }: RecordProject): string[] {
  const program = programOf(settings);
  if (settings.language === "python") {
    return ["-P", "-c", RUN_MODULE, program.replace(/^src\/|\.py$/g, "").replaceAll("/", ".")];
  }

  const file = settings.node === "20" ? `dist/${program.replace(/ts$/, "js")}` : program;
  if (!existsSync(path.join(dir, file))) {
    throw new Failure(`The project is not built yet. Run \`npm install\` in ${dir}.`);
  }
  const { variable, defaultPath } = data;
  const location = {
    variable,
    defaultPath: settings.data ?? defaultPath,
    serverName: settings.name,
  };
  return ["--no-warnings", file, JSON.stringify(location)];
}

export function keysOf({ fields }: Entity): Keys {
  return Object.fromEntries(fields.flatMap(({ name, by }) => (by ? [[name, by.name]] : [])));
}

/** By its singular, its plural or its title, in any case. */
export function entityNamed({ entities }: RecordProject, given: string): Entity | undefined {
  const wanted = wireName(given);
  return (
    entities.find(({ name }) => name === wanted) ??
    entities.find(({ plural }) => plural === wanted) ??
    entities.find(({ noun }) => wireName(noun) === wanted)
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
