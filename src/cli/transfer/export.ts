// Writes out an entity's records a page at a time, so that memory does not grow with the store.
import { createWriteStream, renameSync, rmSync } from "node:fs";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Entity } from "../../settings/spec/domain.ts";
import { catchInterruption } from "../../system/terminal/interruption.ts";
import { columnsOf } from "./columns.ts";
import type { ProgressBar } from "./progress.ts";
import type { RecordProject } from "./project.ts";
import { withStore } from "./store.ts";
import { fromStored } from "./stored-values.ts";
import type { Format } from "./write-formats.ts";

export interface Export {
  project: RecordProject;
  entity: Entity;
  format: Format;
  progress: ProgressBar;
}

const PAGE_SIZE = 1000;

/** Gives the number of records. Nothing is written before the store is open. */
function writeRecords(
  { project, entity, format, progress }: Export,
  openOutput: () => Writable,
): Promise<number> {
  const columns = columnsOf(entity);
  const { signal } = catchInterruption();

  return withStore(project, signal, async (engine) => {
    const total = await engine.count(entity);
    let count = 0;
    async function* texts(): AsyncGenerator<string> {
      yield format.start;
      let rows = await engine.rowsAfter(entity, 0, PAGE_SIZE);
      while (rows.length > 0) {
        const records = rows.map((row) => columns.map((field, at) => fromStored(field, row[at])));
        yield format.page(records, count === 0);
        count += rows.length;
        progress.show(`Exporting ${entity.nouns}`, count / total);
        rows = await engine.rowsAfter(entity, Number(rows.at(-1)?.[0]), PAGE_SIZE);
      }
      yield format.end(count);
    }
    await pipeline(texts, openOutput());
    return count;
  });
}

export async function exportToStdout(request: Export): Promise<void> {
  try {
    await writeRecords(request, () => process.stdout);
  } catch (error) {
    // A reader such as `head` has seen enough.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
}

/** An earlier file of that name is replaced only by a complete export. */
export async function exportToFile(request: Export, file: string): Promise<number> {
  const partial = `${file}.${process.pid}.partial`;
  try {
    const count = await writeRecords(request, () => createWriteStream(partial));
    renameSync(partial, file);
    return count;
  } finally {
    rmSync(partial, { force: true });
  }
}
