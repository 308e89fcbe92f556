// The rules for records that hold whichever database keeps them.
import type { Entity, FieldsOf, RecordOf } from "./entity.ts";
import { type Page, Refusal, type Stop } from "./mcp/types.ts";

export type Fields = Record<string, unknown>;
export type Stored = Fields & { id: number; created_at: string; updated_at: string };
export type Paging = { limit: number; cursor?: string };
/** A field called `constructor` is left untyped, or no object without one would pass. */
export type Changes<E extends Entity> = Omit<FieldsOf<E>, "constructor"> & {
  clear?: (keyof E["fields"])[];
};

/** One entity's records. Each method is one transaction, and refuses an id that is not there. */
export interface Table<E extends Entity = Entity> {
  readonly entity: E;
  get(id: number): Promise<RecordOf<E>>;
  /** Newest first, as is `search`. */
  list(filters: Fields, paging: Paging): Promise<Page<RecordOf<E>>>;
  search(query: string, paging: Paging): Promise<Page<RecordOf<E>>>;
  idsStartingWith(digits: string, limit: number): Promise<number[]>;
  create(fields: FieldsOf<E>): Promise<RecordOf<E>>;
  /** Nobody else can write the record between `change` seeing it and its result being stored. */
  update(id: number, change: (record: RecordOf<E>) => Changes<E>): Promise<RecordOf<E>>;
  /** Refuses while other records refer to this one. */
  delete(id: number): Promise<void>;
  /** Both report what any process changes. */
  watch(id: number, changed: () => void): Stop;
  watchList(changed: () => void): Stop;
}

/** Hosts cut results that are longer than about 40,000 characters. */
const MAX_RESULT_LENGTH = 39_000;
const CUT_END = " for the whole]";

const lengthOf = (value: unknown): number => JSON.stringify(value).length;

export function notFound(name: string, id: unknown): Refusal {
  return new Refusal(`There is no ${name} with id ${id}. List them to find the right id.`);
}

export function wouldOrphan(name: string, id: number, dependants: string): Refusal {
  const fix = "Delete those first, or point them elsewhere.";
  return new Refusal(`Deleting ${name} ${id} would orphan ${dependants}. ${fix}`);
}

/** Search compares text in this form. Upper case comes last, as it has no final sigma. */
export function fold(text: string): string {
  return text.toLowerCase().toUpperCase().normalize("NFC");
}

/** Only ids below this one are on the page. */
export function idBefore({ cursor }: Paging): number {
  if (cursor === undefined) return Number.MAX_SAFE_INTEGER;
  if (/^[1-9]\d{0,14}$/.test(cursor)) return Number(cursor);
  throw new Refusal("Unknown cursor. Pass the nextCursor of the previous page, or none.");
}

/** Makes a page of at most `limit` records, ending it early if it grows too long. */
export function toPage(entity: Entity, records: Stored[], limit: number): Page<Stored> {
  const items: Stored[] = [];
  let length = 0;
  for (const record of records) {
    const item = abridge(entity, record);
    length += lengthOf(item);
    const last = items.at(-1);
    if (last && (items.length === limit || length > MAX_RESULT_LENGTH)) {
      return { items, nextCursor: String(last.id) };
    }
    items.push(item);
  }
  return { items };
}

/** Cuts the longest texts and lists of a record that is too long for a result, and says so in each. */
export function abridge<R extends { id: number }>(entity: Entity, record: R): R {
  let shown: Fields = record;
  for (let keep = 32_768; lengthOf(shown) > MAX_RESULT_LENGTH && keep >= 64; keep /= 2) {
    const notice = `[cut: read ${entity.scheme}://${record.id}${CUT_END}`;
    const cut = (value: unknown): unknown => {
      if (lengthOf(value) <= keep) return value;
      if (Array.isArray(value))
        return [...value.slice(0, (value.length * keep) / lengthOf(value)), notice];
      const characters = [...String(value)];
      return characters.length > keep ? `${characters.slice(0, keep).join("")} ${notice}` : value;
    };
    shown = Object.fromEntries(Object.entries(record).map(([name, value]) => [name, cut(value)]));
  }
  return shown as R;
}

/** The fields whose values differ after `changes`; a cleared one is null. */
export function differences(record: Stored, changes: Fields): Fields {
  const { clear = [], ...values } = changes as Fields & { clear?: string[] };
  const both = clear.find((name) => Object.hasOwn(values, name));
  if (both) throw new Refusal(`${both} is both given and named in clear. Choose one.`);
  const wanted = [...Object.entries(values), ...clear.map((name) => [name, null] as const)];
  const isNew = ([name, value]: readonly [string, unknown]): boolean =>
    value !== undefined && JSON.stringify(value) !== JSON.stringify(own(record, name) ?? null);
  const changed = wanted.filter(isNew);
  // A model that edits what `abridge` showed it would otherwise store the stump.
  const [cut] =
    changed.find(([, value]) => String(value).includes(`://${record.id}${CUT_END}`)) ?? [];
  if (cut) throw new Refusal(`${cut} was cut when you read it. Start from the whole resource.`);
  return Object.fromEntries(changed);
}

/** A field may be called `constructor`, which every object inherits. */
export function own<Value>(values: Record<string, Value>, name: string): Value | undefined {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}
