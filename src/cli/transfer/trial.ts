// Tries an update's migration on the project's store, and rolls it back. The new library and
// entities run from a temporary copy, so that the project is not touched before the verdict.
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import fs from "fs-extra";
import type { ProjectChange } from "../../project/change/project-change.ts";
import { envFileVariables } from "../../project/env-file.ts";
import { projectFiles } from "../../project/files.ts";
import { loadLock } from "../../project/load.ts";
import { recordsOf } from "../../sources/index.ts";
import type { Source } from "../../sources/source.ts";
import { typedPath } from "../../system/disk/files.ts";
import { Failure } from "../../system/errors.ts";
import { loadRecordProject } from "./project.ts";
import { StoreProcess } from "./store-process.ts";

/** How the store says that its records do not allow a change, unlike a store out of reach. */
const VERDICT = /^Cannot (change|rename) |that this server did not make/m;

/** The variable that points at the store from any folder, if there is a store. */
function locateStore(
  { project }: ProjectChange,
  { data, settings }: Source,
): Record<string, string> | undefined {
  if (!data) return;
  const places = [process.env, envFileVariables(project.dir), project.launch.env];
  const given = places.map((each) => each[data.variable]).find(Boolean);
  if (settings.store === "postgres") return given ? { [data.variable]: given } : undefined;

  const typed = given ?? settings.data ?? data.defaultPath;
  const file = typed.startsWith("~") ? typedPath(typed) : path.resolve(project.dir, typed);
  return existsSync(file) ? { [data.variable]: file } : undefined;
}

function writeCopy({ project, settings }: ProjectChange, copy: string): void {
  for (const [file, text] of projectFiles({ settings, local: { env: {} } }).files) {
    fs.outputFileSync(path.join(copy, file), text);
  }
  for (const folder of ["node_modules", ".venv"]) {
    const installed = path.join(project.dir, folder);
    if (existsSync(installed)) symlinkSync(installed, path.join(copy, folder), "junction");
  }
}

/** Throws if the server would refuse to start. A store that cannot be reached stops nothing. */
export async function tryMigration(change: ProjectChange): Promise<void> {
  const applied = loadLock(change.project.dir)?.settings;
  const [before, records] = [applied && recordsOf(applied), recordsOf(change.settings)];
  if (isDeepStrictEqual(before?.settings.spec?.entities, records?.settings.spec?.entities)) return;
  const location = records && locateStore(change, records);
  if (!location) return;

  const copy = mkdtempSync(path.join(tmpdir(), "create-mcp-server-"));
  let store: StoreProcess | undefined;
  try {
    writeCopy(change, copy);
    const env = { ...envFileVariables(change.project.dir), ...process.env, ...location };
    store = await StoreProcess.start(loadRecordProject(copy), new AbortController().signal, env);
    await store.ask({ do: "import", destinations: [], isRehearsal: true });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (VERDICT.test(error.message)) {
      throw new Failure(`The server would not start. ${error.message}\nNo file was written.`);
    }
    const [cause] = error.message.replaceAll(copy, change.project.dir).split("\n");
    change.warnings.push(`The new spec could not be tried on the store. ${cause}`);
  } finally {
    await store?.close();
    rmSync(copy, { recursive: true, force: true });
  }
}
