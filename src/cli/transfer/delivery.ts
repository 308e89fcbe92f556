// Hands the records of files to the store, a batch at a time, and collects what is wrong with them.
import type {
  ArrivingRow,
  Outcome,
  Problem,
} from "../../../lib/typescript/store/transfer/messages.ts";
import type { Entity } from "../../settings/spec/domain.ts";
import type { Part } from "../../sources/records/sheets/files.ts";
import { Mistakes } from "../../sources/records/sheets/mistakes.ts";
import type { NewRecord, Records } from "../../sources/records/sheets/records.ts";
import { describeProblem } from "./problems.ts";
import type { ShowProgress } from "./progress.ts";
import type { StoreProcess } from "./store-process.ts";

/** A file, or a sheet of a workbook, on its way into the store. */
export interface Source {
  part: Part;
  entity: Entity;
  records: Records;
  /** The field by which its rows update records. */
  upsert: string | undefined;
  count: number;
  /** How many of its rows met a record that was already there. */
  updated: number;
}

/** A place is the number of a source and of its row, in one. */
const ROWS_IN_A_SOURCE = 2 ** 32;

/** Targets first, so that few refs have to wait for theirs. Files of one entity keep their order. */
function inOrderOfRefs(sources: Source[]): Source[] {
  const visited = new Set<string>();
  function visit(name: string | undefined): Source[] {
    if (name === undefined || visited.has(name)) return [];
    visited.add(name);
    const own = sources.filter(({ entity }) => entity.name === name);
    return [...(own[0]?.entity.fields ?? []).flatMap(({ to }) => visit(to)), ...own];
  }
  return sources.flatMap(({ entity }) => visit(entity.name));
}

export class Delivery {
  readonly mistakes = new Mistakes();
  readonly #store: StoreProcess;
  readonly #sources: Source[];
  readonly #show: ShowProgress;

  constructor(store: StoreProcess, sources: Source[], show: ShowProgress) {
    this.#store = store;
    this.#sources = inOrderOfRefs(sources);
    this.#show = show;
  }

  async deliver(): Promise<void> {
    const unlinked = new Set<Source>();
    for (const source of this.#sources) {
      await this.#send("add", source, this.mistakes, (records, rows, { problems, updated }) => {
        source.count += rows.length;
        source.updated += updated.length;
        this.#reportIncomplete(source, records, updated);
        const mayWait = (problem: Problem): boolean => this.#mayWait(source, problem);
        if (problems.some(mayWait)) unlinked.add(source);
        this.#report(
          source,
          rows,
          problems.filter((problem) => !mayWait(problem)),
        );
      });
    }

    // Reading the file again takes no memory, as keeping its open refs would.
    for (const source of unlinked) {
      await this.#send("link", source, new Mistakes(), (_, rows, { problems }) => {
        const isNew = (problem: Problem) =>
          problem.rule !== "ref" || this.#mayWait(source, problem);
        this.#report(source, rows, problems.filter(isNew));
      });
    }
  }

  /** The next batch is read while the store works on the last. */
  async #send(
    action: "add" | "link",
    source: Source,
    mistakes: Mistakes,
    onReply: (records: NewRecord[], rows: ArrivingRow[], outcome: Outcome) => void,
  ): Promise<void> {
    const { entity } = source;
    const onSurvey = (share: number): void => this.#show("Reading", share);
    let finishLast = async (): Promise<void> => {};
    for await (const { rows: records, share } of source.records.read(mistakes, onSurvey)) {
      const rows = records.map(({ row, record, kept }) => ({
        place: this.#placeOf(source, row),
        record,
        kept,
      }));
      const reply = this.#store.ask({ do: action, entity: entity.name, rows });
      await finishLast();
      finishLast = async () => onReply(records, rows, await reply);
      this.#show(`${action === "add" ? "Storing" : "Linking"} ${entity.nouns}`, share);
    }
    await finishLast();
  }

  #placeOf(source: Source, row: number): number {
    return this.#sources.indexOf(source) * ROWS_IN_A_SOURCE + row;
  }

  #isImported(entityName: string | undefined): boolean {
    return this.#sources.some(({ entity }) => entity.name === entityName);
  }

  /** Whether it is a ref to a row that may yet come. */
  #mayWait({ entity }: Source, problem: Problem): boolean {
    const field =
      problem.rule === "ref" && entity.fields.find(({ name }) => name === problem.field);
    return field ? this.#isImported(field.to) : false;
  }

  /** A row that updates may lack a required column. One that adds may not. */
  #reportIncomplete(source: Source, records: NewRecord[], updated: number[]): void {
    const { file } = source.records.sheet;
    const places = new Set(updated);
    for (const { row, lacking = [] } of records) {
      for (const column of places.has(this.#placeOf(source, row)) ? [] : lacking) {
        const message = `The row is a new ${source.entity.name}, which needs this column. Add it.`;
        this.mistakes.add({ file, row, column, message });
      }
    }
  }

  #report({ entity, records }: Source, rows: ArrivingRow[], problems: Problem[]): void {
    if (problems.length === 0) return;
    const { file } = records.sheet;
    const byPlace = new Map(rows.map(({ place, record }) => [place, record]));
    const describePlace = (place: number): string => {
      const other = this.#sources[Math.floor(place / ROWS_IN_A_SOURCE)]?.records.sheet.file;
      return `Row ${place % ROWS_IN_A_SOURCE}${other === file ? "" : ` of ${other}`}`;
    };

    for (const problem of problems) {
      const described = describeProblem(problem, {
        entity,
        record: byPlace.get(problem.place) ?? {},
        describePlace,
        headingOf: (name) => records.headingOf(name),
        isImported: (name) => this.#isImported(name),
      });
      this.mistakes.add({ file, row: problem.place % ROWS_IN_A_SOURCE, ...described });
    }
  }
}
