// The store's types. `Table` is what a tool works with.
import type { Infer, Page, Schema, Stop } from "../mcp/index.ts";
import type { Grouping, Query, QueryResult, RecordQuery } from "./query/schemas.ts";

/** One kind of record, as `entities.ts` describes it. */
export interface Entity {
  /** Names its table. */
  name: string;
  /** Its records are the resources `<scheme>://<id>`. */
  scheme: string;
  fields: Record<string, Schema>;
  required: readonly string[];
  search: readonly string[];
  filters: readonly string[];
  /** The field that names a record in a list of resources. */
  label?: string;
  /** For each field that holds an id, the name of the entity that it points to. */
  references?: Record<string, string>;
  /** For a field that holds a state, the states that may follow each one. */
  transitions?: Record<string, Record<string, readonly string[]>>;
}

/** One entity's records. Each method does all or nothing, and refuses an id that is not there. */
export interface Table<E extends Entity = Entity> {
  readonly entity: E;
  get(id: number): Promise<RecordOf<E>>;
  /** The records that match every filter exactly, newest first. Long ones are shortened. */
  list(filters: Fields, paging: Paging): Promise<Page<RecordOf<E>>>;
  /** The records that hold every word of the query, in pages like those of `list`. */
  search(query: string, paging: Paging): Promise<Page<RecordOf<E>>>;
  /** Filters and sorts by any field. It takes what the query tool takes. */
  query(
    query: RecordQuery & { [Name in Grouping]?: never },
  ): Promise<QueryResult<Partial<RecordOf<E>> & { id: number }>>;
  /** With `group_by` or an aggregate, the items are groups. */
  query(query: Query): Promise<QueryResult<Fields>>;
  idsStartingWith(digits: string, limit: number): Promise<number[]>;
  create(fields: FieldsOf<E>, options?: WriteOptions): Promise<RecordOf<E>>;
  /** Given a function, nobody else can write the record until its result is stored. */
  update(
    id: number,
    changes: Changes<E> | ((current: RecordOf<E>) => Changes<E>),
    options?: WriteOptions,
  ): Promise<RecordOf<E>>;
  /** Refuses while other records refer to this one. */
  delete(id: number, options?: WriteOptions): Promise<Deletion>;
  /** Reports when any process changes or deletes the record. */
  watch(id: number, changed: () => void): Stop;
  /** Reports when any process adds, deletes or renames a record. */
  watchList(changed: () => void): Stop;
}

export interface Paging {
  limit: number;
  /** The `nextCursor` of the previous page. */
  cursor?: string;
}

/** A tool's context will do. */
export interface WriteOptions {
  /** If this is aborted while the write waits for its turn, nothing is written. */
  signal?: AbortSignal;
}

export type Deletion = { id: number; deleted: true };

/** The values of an entity's fields. Any may be absent, as a record may be older than a field. */
export type FieldsOf<E extends Entity> = {
  -readonly [Name in keyof E["fields"]]?: Infer<E["fields"][Name]>;
};

export type RecordOf<E extends Entity> = FieldsOf<E> & AutomaticFields;

/** A field called `constructor` is left untyped, or no object without one would pass. */
export type Changes<E extends Entity> = Omit<FieldsOf<E>, "constructor"> & {
  /** The fields to empty. */
  clear?: (keyof E["fields"])[];
};

export type AutomaticFields = { id: number; created_at: string; updated_at: string };

// The library itself handles every entity alike.

export type Fields = Record<string, unknown>;
export type StoredRecord = Fields & AutomaticFields;
export type Row = Record<string, unknown>;

/** Runs one statement, on its own or as part of the transaction that supplied this function. */
export type Sql = (text: string, ...values: unknown[]) => Promise<Row[]>;

/** Part of a WHERE clause, with a `?` for each of its values. */
export interface Condition {
  text: string;
  values: unknown[];
}

/** Which records a page is taken from. The entity's table is called `record`. */
export interface Selection {
  from: string;
  conditions: Condition[];
  /** The id column of whichever index should drive the query. */
  idColumn: string;
}
