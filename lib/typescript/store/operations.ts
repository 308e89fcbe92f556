// What the methods of a table do, and how several of them come to share one transaction.
import { AsyncLocalStorage } from "node:async_hooks";
import { checkMayWrite, currentCall, type Page, withoutQuestions } from "../mcp/index.ts";
import type { Database, Db, Dialect, Sql } from "./engine.ts";
import type { Layouts } from "./layout.ts";
import type { Query, QueryResult } from "./query/schemas.ts";
import { idsStartingWith, listRecords, readRecord } from "./reads.ts";
import { checkAgainstSpec } from "./records.ts";
import type {
  ChangesFor,
  Deletion,
  DeletionPreview,
  Entity,
  Fields,
  Found,
  Paging,
  StoredRecord,
  WriteOptions,
} from "./types.ts";

interface Shared {
  db: Db;
  caller: WriteOptions["caller"];
  /** The writes run one after another. Once one has failed, so do the rest. */
  lastWrite: Promise<unknown>;
  isOpen: boolean;
}

/** Node takes longer to find a module that it has loaded than SQLite takes for a statement. */
function once<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loading: Promise<Module> | undefined;
  return () => (loading ??= load());
}

const loadWrites = once(() => import("./writes.ts"));
const loadDeletes = once(() => import("./deletes.ts"));
const loadSearch = once(() => import("./search.ts"));
const loadQuery = once(() => import("./query/run.ts"));

export class Operations {
  readonly #database: Database;
  readonly #reader: Db;
  readonly #transactions = new AsyncLocalStorage<Shared>();

  constructor(database: Database, dialect: Dialect, entities: Entity[], layoutsAtStart: Layouts) {
    this.#database = database;
    this.#reader = { sql: database.read, dialect, entities, layoutsAtStart };
  }

  async get(entity: Entity, id: number): Promise<StoredRecord> {
    return checkAgainstSpec(entity, await readRecord(this.#forRead(), entity, id));
  }

  list(entity: Entity, filters: Fields, paging: Paging): Promise<Page<StoredRecord>> {
    const isIndexed = Object.keys(filters).every((name) => entity.filters.includes(name));
    const db = isIndexed ? this.#forRead() : this.#forScan(entity);
    return listRecords(db, entity, filters, paging);
  }

  async search(
    entity: Entity,
    query: string,
    paging: Paging,
    isForModel: boolean,
  ): Promise<Found<StoredRecord>> {
    const { searchRecords } = await loadSearch();
    return searchRecords(this.#forScan(entity), entity, query, paging, isForModel);
  }

  idsStartingWith(entity: Entity, digits: string, limit: number): Promise<number[]> {
    return idsStartingWith(this.#forScan(entity), entity, digits, limit);
  }

  async query(entity: Entity, query: Query): Promise<QueryResult<Fields>> {
    const { runQuery } = await loadQuery();
    return runQuery(this.#forScan(entity), entity, query);
  }

  create(entity: Entity, fields: Fields, options?: WriteOptions): Promise<StoredRecord> {
    const caller = this.#callerOf(entity, options);
    return this.write(async (db) => {
      const { createRecord } = await loadWrites();
      return createRecord(db, entity, fields, caller);
    }, options);
  }

  createMany(entity: Entity, items: Fields[], options?: WriteOptions): Promise<number[]> {
    const caller = this.#callerOf(entity, options);
    return this.write(async (db) => {
      const { createRecords } = await loadWrites();
      return createRecords(db, entity, items, caller);
    }, options);
  }

  update(
    entity: Entity,
    id: number,
    changes: Fields | ChangesFor,
    options?: WriteOptions,
  ): Promise<StoredRecord> {
    return this.write(async (db) => {
      const { updateRecord } = await loadWrites();
      return updateRecord(db, entity, id, typeof changes === "function" ? changes : () => changes);
    }, options);
  }

  delete(entity: Entity, id: number, options?: WriteOptions): Promise<Deletion> {
    return this.write(async (db) => {
      const { deleteRecord } = await loadDeletes();
      return deleteRecord(db, entity, id);
    }, options);
  }

  async previewDelete(entity: Entity, id: number): Promise<DeletionPreview> {
    const { previewDeletion } = await loadDeletes();
    return previewDeletion(this.#forRead(), entity, id);
  }

  transaction<Result>(work: () => Promise<Result>, options: WriteOptions = {}): Promise<Result> {
    if (this.#shared()) {
      return work();
    }
    return this.#database.transaction(async (sql) => {
      const db = this.#using(sql);
      const shared = { db, caller: options.caller, lastWrite: Promise.resolve(), isOpen: true };
      try {
        const result = await this.#transactions.run(shared, () => withoutQuestions(work));
        await shared.lastWrite;
        return result;
      } finally {
        await Promise.allSettled([shared.lastWrite]);
        shared.isOpen = false;
      }
    }, options);
  }

  /** Runs a write as part of the transaction that is under way, or else in one of its own. */
  write<Result>(work: (db: Db) => Promise<Result>, options?: WriteOptions): Promise<Result> {
    checkMayWrite();
    const shared = this.#shared();
    if (!shared) {
      return this.#database.transaction((sql) => work(this.#using(sql)), options);
    }
    const result = shared.lastWrite.then(() => work(shared.db));
    shared.lastWrite = result;
    return result;
  }

  read<Result>(work: (db: Db) => Promise<Result>): Promise<Result> {
    return work(this.#forRead());
  }

  snapshot<Result>(work: (db: Db) => Promise<Result>): Promise<Result> {
    return this.#database.transaction((sql) => work(this.#using(sql)), { isSnapshot: true });
  }

  #shared(): Shared | undefined {
    const shared = this.#transactions.getStore();
    return shared?.isOpen ? shared : undefined;
  }

  #using(sql: Sql): Db {
    return { ...this.#reader, sql };
  }

  /** Inside a transaction, a read sees its writes. */
  #forRead(): Db {
    return this.#shared()?.db ?? this.#reader;
  }

  #forScan(entity: Entity): Db {
    return this.#shared()?.db ?? this.#using(this.#database.scanner(entity));
  }

  /** The id for an entity's `fill: caller` fields. In a script, nobody is calling. */
  #callerOf(entity: Entity, options?: WriteOptions): string | undefined {
    if (!entity.filledWithCaller) {
      return undefined;
    }
    return (options?.caller ?? this.#shared()?.caller ?? currentCall()?.caller)?.id;
  }
}
