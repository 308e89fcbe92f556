// The part of creating a project that is particular to --from: its reasons, and its first import.
import { languages } from "../../project/languages/index.ts";
import { flagWords, ownCommand } from "../../settings/replay.ts";
import { sheetFlagsIn } from "../../settings/sheet-flags.ts";
import { type Inference, inferSpec } from "../../sources/records/infer/index.ts";
import { labelOf } from "../../sources/records/sheets/files.ts";
import { shown } from "../../sources/records/sheets/mistakes.ts";
import { Cancelled, Failure } from "../../system/errors.ts";
import { importSources, sourceOf } from "../transfer/import.ts";
import { loadRecordProject, requireEntity } from "../transfer/project.ts";
import type { Draft } from "./create.ts";

export class Spreadsheets {
  readonly #inference: Inference;
  readonly canImport: boolean;

  constructor(inference: Inference, canImport: boolean) {
    this.canImport = canImport;
    this.#inference = inference;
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

  async importInto(draft: Draft, signal: AbortSignal): Promise<void> {
    const project = loadRecordProject(draft.project.dir);
    const flags = sheetFlagsIn(draft.flags);
    const sources = this.#inference.sheets.map(({ part, entity, headerRow }) =>
      // Its quotes were looked at when the spec was inferred.
      sourceOf(part, requireEntity(project, entity), { ...flags, headerRow, trustQuotes: true }),
    );
    try {
      await importSources(project, sources, { signal, withProgress: (work) => work(() => {}) });
    } catch (error) {
      const advice = `The project is complete, but has no rows. To import them, run: ${importCommand(draft)}`;
      if (error instanceof Cancelled) throw new Cancelled(`Cancelled. ${advice}`);
      if (error instanceof Failure) error.message += `\n${advice}`;
      throw error;
    }
  }
}

function importCommand({ project, flags }: Draft): string {
  return ownCommand([
    "import",
    ...(flags.from ?? []),
    ...flagWords(sheetFlagsIn(flags)),
    "--dir",
    project.dir,
  ]);
}

/** Where the rows cannot be imported in this run, a warning says how to do it later. */
export async function withSpreadsheets(draft: Draft, files: string[]): Promise<Draft> {
  const { settings } = draft.answers;
  const language = languages[settings.language];
  const needs = [
    language.missingTool(settings) && "the project can run",
    language.needsInstall(settings) && !draft.steps.install && "its dependencies are installed",
    settings.store === "postgres" && !process.env.MCP_DATABASE && "MCP_DATABASE is set",
  ].filter(Boolean);
  const canImport = needs.length === 0;
  const warning = `The rows are not imported. Once ${needs.join(" and ")}, run: ${importCommand(draft)}`;
  return {
    ...draft,
    spreadsheets: new Spreadsheets(await inferSpec(files, draft.flags), canImport),
    warnings: canImport ? draft.warnings : [...draft.warnings, warning],
  };
}
