// A spec for the rows of spreadsheets, with a reason for each column.
import { type SheetFlags, sheetFlagsIn } from "../../../settings/sheet-flags.ts";
import { checkedSpec } from "../../../settings/spec/read.ts";
import type { EntitySpec, Spec } from "../../../settings/spec/schema.ts";
import { UsageError } from "../../../system/errors.ts";
import { headingOf } from "../sheets/columns.ts";
import { labelOf, openFiles, type Part } from "../sheets/files.ts";
import { Mistakes } from "../sheets/mistakes.ts";
import { type Convention, Unreadable } from "../sheets/unreadable.ts";
import { USUAL_MARKS } from "./absent.ts";
import { type DraftEntity, type DraftField, linkEntities } from "./keys.ts";
import { Names, nameEntity, nameFields } from "./names.ts";
import { readTable, type TableData } from "./table.ts";
import { chooseType } from "./types.ts";

export interface InferredSheet {
  part: Part;
  headerRow: number;
  entity: string;
  count: number;
  columns: { heading: string; field: string; type: string; reason: string }[];
}

export interface Inference {
  spec: Spec;
  sheets: InferredSheet[];
}

/** A column has two readings, and only the person knows which is meant. */
export class Ambiguity extends UsageError {
  readonly convention: Convention | undefined;

  constructor(place: string, { message, settledBy }: Unreadable) {
    super(`${place}: ${message}`);
    this.convention = settledBy;
  }
}

function draftFields(
  entity: string,
  { part, columns }: TableData,
  flags: SheetFlags,
): DraftField[] {
  const names = nameFields(entity, columns);
  return columns.map((column, at) => {
    const typed = chooseType(column, flags, part.grids[0]?.separator);
    if (typed instanceof Unreadable) {
      const heading = headingOf(column.heading, column.number).replace(/\p{Cc}/gu, " ");
      throw new Ambiguity(`${labelOf(part)}, column ${heading}`, typed);
    }
    return { ...typed, name: names[at] ?? "", column };
  });
}

function toSpec({ fields }: DraftEntity): Pick<EntitySpec, "fields" | "absent"> {
  const specs = fields.map(({ name, column, spec }) => {
    const title = headingOf(column.heading, column.number);
    return [name, { ...spec, ...(title !== name && { title }) }];
  });
  const absent = new Set([...USUAL_MARKS, ...fields.flatMap((field) => field.absent ?? [])]);
  return { absent: [...absent], fields: Object.fromEntries(specs) };
}

function describeColumn({
  column,
  name,
  spec,
  reason,
}: DraftField): InferredSheet["columns"][number] {
  return { heading: column.heading, field: name, type: spec.type, reason: `It ${reason}` };
}

async function infer(files: string[], flags: SheetFlags): Promise<Inference> {
  const mistakes = new Mistakes();
  const tables: TableData[] = [];
  for (const part of await openFiles(files, flags))
    tables.push(await readTable(part, flags, mistakes));
  mistakes.refuseIfAny();

  const names = new Names();
  const drafts = tables.map((table) => {
    const [called = ""] = table.part.names;
    const { name, ...naming } = nameEntity(called, names);
    return {
      name,
      called,
      naming,
      table,
      count: table.count,
      fields: draftFields(name, table, flags),
    };
  });
  linkEntities(drafts);

  const [first] = drafts;
  const value = {
    name: first?.naming.plural ?? first?.name,
    description: `Keeps the rows of ${drafts.map(({ called }) => called).join(", ")}`.slice(
      0,
      1000,
    ),
    entities: Object.fromEntries(
      drafts.map((draft) => [draft.name, { ...draft.naming, ...toSpec(draft) }]),
    ),
  };
  return {
    // As a file would have it, without the keys that are undefined.
    spec: checkedSpec({ value: JSON.parse(JSON.stringify(value)), place: () => "--from" }),
    sheets: drafts.map(({ name, fields, table: { part, headerRow, count } }) => ({
      part,
      headerRow,
      entity: name,
      count,
      columns: fields.map(describeColumn),
    })),
  };
}

let last: { key: string; inference: Promise<Inference> } | undefined;

/** A run asks for its spec several times, and the files are read once. */
export function inferSpec(files: string[], flags: SheetFlags): Promise<Inference> {
  const key = JSON.stringify([files, sheetFlagsIn(flags)]);
  if (last?.key !== key) last = { key, inference: infer(files, flags) };
  return last.inference;
}
