// The part of creating a project or a source that is particular to --from: its reasons, and its first import.
import { languages } from "../../project/languages/index.ts";
import type { ProjectFlags } from "../../settings/flags.ts";
import { flagWords, ownCommand } from "../../settings/replay.ts";
import { sheetFlagsIn } from "../../settings/sheet-flags.ts";
import type { Sources } from "../../sources/index.ts";
import { type Inference, inferSpec } from "../../sources/records/infer/index.ts";
import { labelOf } from "../../sources/records/sheets/files.ts";
import { shown } from "../../sources/records/sheets/mistakes.ts";
import { Cancelled, Failure } from "../../system/errors.ts";
import { importSources, sourceOf } from "../transfer/import.ts";
import { loadRecordProject, requireEntity } from "../transfer/project.ts";

export class Spreadsheets {
  readonly #inference: Inference;
  readonly #dir: string;
  readonly #flags: ProjectFlags;
  readonly canImport: boolean;
  /** Where the rows cannot be imported in this run, one says how to do it later. */
  readonly warnings: string[];

  /** `needs` are the conditions of an import that are not met. */
  constructor(inference: Inference, dir: string, flags: ProjectFlags, needs: string[]) {
    this.#inference = inference;
    this.#dir = dir;
    this.#flags = flags;
    this.canImport = needs.length === 0;
    this.warnings = this.canImport
      ? []
      : [
          `The rows are not imported. Once ${needs.join(" and ")}, run: ${importCommand(dir, flags)}`,
        ];
  }

  /** Each column, with what it became and why. */
  describe(): string {
    const lines = this.#inference.sheets.flatMap(({ part, headerRow, entity, count, columns }) => [
      `${labelOf(part)}: ${count.toLocaleString("en")} rows of ${entity}${headerRow > 1 ? `, below its header in row ${headerRow}` : ""}`,
      ...columns.map(({ heading, field, type, reason }) => {
        const origin = heading === field ? "" : ` (${heading ? shown(heading) : "no heading"})`;
        return `  ${field}${origin}: ${type}. ${reason}.`;
      }),
    ]);
    return lines.join("\n");
  }

  /** What --json gains. A dry run gives the counts that it would import. */
  report(isDryRun: boolean): object {
    const { spec, sheets } = this.#inference;
    const imported = sheets.map(({ part: { file, sheet }, entity, count }) => ({
      file,
      sheet,
      entity,
      count,
    }));
    const columns = sheets.flatMap(({ entity, columns }) =>
      columns.map((column) => ({ entity, ...column })),
    );
    return { spec, columns, imported: isDryRun || this.canImport ? imported : [] };
  }

  async importRows(signal: AbortSignal): Promise<void> {
    const project = loadRecordProject(this.#dir);
    const flags = sheetFlagsIn(this.#flags);
    const sources = this.#inference.sheets.map(({ part, entity, headerRow }) =>
      // Its quotes were looked at when the spec was inferred.
      sourceOf(part, requireEntity(project, entity), { ...flags, headerRow, trustQuotes: true }),
    );
    try {
      await importSources(project, sources, { signal, withProgress: (work) => work(() => {}) });
    } catch (error) {
      const advice = `The project is complete, but has no rows. To import them, run: ${importCommand(this.#dir, this.#flags)}`;
      if (error instanceof Cancelled) throw new Cancelled(`Cancelled. ${advice}`);
      if (error instanceof Failure) error.message += `\n${advice}`;
      throw error;
    }
  }
}

function importCommand(dir: string, flags: ProjectFlags): string {
  return ownCommand([
    "import",
    ...(flags.from ?? []),
    ...flagWords(sheetFlagsIn(flags)),
    "--dir",
    dir,
  ]);
}

export async function spreadsheetsFor(
  dir: string,
  sources: Sources,
  flags: ProjectFlags,
  isInstalled: boolean,
): Promise<Spreadsheets> {
  const [{ settings }] = sources;
  const language = languages[settings.language];
  const secrets = sources.find(({ kind }) => kind.name === "records")?.secrets ?? [];
  const needs = [
    language.missingTool(settings) ? "the project can run" : [],
    language.needsInstall(settings) && !isInstalled ? "its dependencies are installed" : [],
    secrets.filter((name) => !process.env[name]).map((name) => `${name} is set`),
  ].flat();
  return new Spreadsheets(await inferSpec(flags.from ?? [], flags), dir, flags, needs);
}
