// Writes out an entity's records a page at a time, so that memory does not grow with the store.
import { createWriteStream, readdirSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Entity } from "../../settings/spec/domain.ts";
import { columnsOf } from "../../sources/records/sheets/columns.ts";
import type { Format } from "../../sources/records/sheets/write-formats.ts";
import type { ShowProgress } from "./progress.ts";
import { keysOf, type RecordProject } from "./project.ts";
import { StoreProcess } from "./store-process.ts";

export interface Export {
  project: RecordProject;
  entity: Entity;
  format: Format;
  signal: AbortSignal;
  show: ShowProgress;
}

/** Gives the number of records. Nothing is written before the store is open. */
async function writeRecords(request: Export, openOutput: () => Writable): Promise<number> {
  const { project, entity, format, signal, show } = request;
  const columns = columnsOf(entity);
  const valuesOf = (record: Record<string, unknown>): unknown[] =>
    columns.map(({ name }) => (Object.hasOwn(record, name) ? record[name] : undefined));

  const store = await StoreProcess.start(project, signal);
  try {
    const { count } = await store.ask({ do: "export", entity: entity.name, keys: keysOf(entity) });
    async function* texts(): AsyncGenerator<string> {
      yield format.start;
      let written = 0;
      let { records } = await store.ask({ do: "page" });
      while (records.length > 0) {
        const next = store.ask({ do: "page" });
        yield format.page(records.map(valuesOf), written === 0);
        written += records.length;
        show(`Exporting ${entity.nouns}`, written / count);
        ({ records } = await next);
      }
      yield format.end(count);
    }
    await pipeline(texts, openOutput());
    return count;
  } finally {
    await store.close();
  }
}

export async function exportToStdout(request: Export): Promise<void> {
  try {
    await writeRecords(request, () => process.stdout);
  } catch (error) {
    // A reader such as `head` has seen enough.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Removes what earlier runs left beside this file when they were killed. */
function clearPartials(file: string): void {
  const folder = path.dirname(file);
  for (const name of readdirSync(folder)) {
    const [, target, pid] = /^(.+)\.(\d+)\.partial$/s.exec(name) ?? [];
    if (target === path.basename(file) && !isRunning(Number(pid))) {
      rmSync(path.join(folder, name), { force: true });
    }
  }
}

/** A name to write under until the file is whole. Nothing stays there once the process has ended. */
export function partialOf(file: string): string {
  const partial = `${file}.${process.pid}.partial`;
  clearPartials(file);
  process.once("exit", () => rmSync(partial, { force: true }));
  return partial;
}

/** An earlier file of that name is replaced only by a complete export. */
export async function exportToFile(request: Export, file: string): Promise<number> {
  const partial = partialOf(file);
  const count = await writeRecords(request, () => createWriteStream(partial));
  renameSync(partial, file);
  return count;
}
