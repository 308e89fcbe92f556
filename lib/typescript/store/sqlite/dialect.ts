// The SQL of reads and writes on SQLite. A transaction holds the only lock, so it takes no others.
import type { Dialect, Fragment, Selection } from "../engine.ts";
import type { Entity, Fields } from "../types.ts";
import { quote } from "./file.ts";
import { queryDialect } from "./query.ts";

/** The search index holds runs of this many characters. */
const TRIGRAM_LENGTH = 3;

export const searchTable = (table: string): string => quote(`${table}:search`);

const isAmong = (column: string): string => `${column} IN (SELECT value FROM json_each(?))`;

function selectByFilters(entity: Entity, filters: Fields): Selection {
  const itemTables: string[] = [];
  const conditions: Fragment[] = [];
  for (const [name, value] of Object.entries(filters)) {
    if (entity.fields[name]?.type !== "array") {
      conditions.push({ text: `record.${quote(name)} = ?`, values: [value] });
    } else if (!entity.filters.includes(name)) {
      conditions.push({ text: queryDialect.listHas(`record.${quote(name)}`), values: [value] });
    } else {
      const item = `item${itemTables.length}`;
      itemTables.push(`_list_items ${item}`);
      conditions.push({
        text: `(${item}.entity, ${item}.field, ${item}.value, ${item}.id) = (?, ?, ?, record.id)`,
        values: [entity.name, name, value],
      });
    }
  }

  const from = [...itemTables, `${quote(entity.name)} record`].join(", ");
  return { from, conditions, idColumn: itemTables.length > 0 ? "item0.id" : "record.id" };
}

/** What a search table called `found` must hold. */
function wordConditions(words: string[]): Fragment[] {
  const conditions: Fragment[] = [];
  const indexedWords: string[] = [];
  for (const word of words) {
    if ([...word].length >= TRIGRAM_LENGTH) {
      indexedWords.push(quote(word));
    } else {
      conditions.push({ text: "instr(found.text, ?)", values: [word] });
    }
  }
  if (indexedWords.length > 0) {
    conditions.push({ text: "found.text MATCH ?", values: [indexedWords.join(" ")] });
  }
  return conditions;
}

export const dialect: Dialect = {
  ...queryDialect,
  quote,
  layoutsTable: "_entities",
  listItemsTable: "_list_items",
  isAmong,
  readList: (selected) => JSON.parse(String(selected)),

  now(after) {
    const time = Math.max(Date.now(), Date.parse(after ?? "") + 1 || 0);
    return { text: "?", values: [new Date(time).toISOString()] };
  },

  rowLocks: { update: "", delete: "", refer: "" },
  async holdLayout() {},
  async lockUniqueValues() {},

  // The watchers of a record need no word: they look at the row itself.
  async announce(sql, entity, _ids, isListChanged) {
    if (isListChanged) {
      await sql("UPDATE _entities SET list_version = list_version + 1 WHERE name = ?", entity.name);
    }
  },

  selectByFilters,

  selectByWords(entity, words) {
    const from = `${searchTable(entity.name)} found
      CROSS JOIN ${quote(entity.name)} record ON record.id = found.rowid`;
    return { from, conditions: wordConditions(words), idColumn: "found.rowid" };
  },

  holdsWords(entity, words) {
    const conditions = wordConditions(words);
    if (conditions.length === 0) {
      return [];
    }
    const matches = `SELECT found.rowid FROM ${searchTable(entity.name)} found
      WHERE ${conditions.map(({ text }) => text).join(" AND ")}`;
    const values = conditions.flatMap((condition) => condition.values);
    return [{ text: `record.id IN (${matches})`, values }];
  },

  async saveSearchTexts(sql, entity, texts) {
    const insert = `INSERT INTO ${searchTable(entity.name)} (rowid, text) VALUES (?, ?)`;
    for (const { id, text } of texts.filter((each) => each.text)) {
      await sql(insert, BigInt(id), text);
    }
  },

  async forgetSearchTexts(sql, entity, ids) {
    await sql(`DELETE FROM ${searchTable(entity.name)} WHERE ${isAmong("rowid")}`, ids);
  },

  async indexItems(sql, entity, name, ids) {
    const insert = `INSERT OR IGNORE INTO _list_items SELECT ?, ?, item.value, record.id
      FROM ${quote(entity.name)} record, json_each(record.${quote(name)}) item`;
    if (ids) {
      await sql(`${insert} WHERE ${isAmong("record.id")}`, entity.name, name, ids);
    } else {
      await sql(insert, entity.name, name);
    }
  },

  async forgetItems(sql, entity, ids, name) {
    // Left to itself, SQLite would read the items of every record.
    const forget = `DELETE FROM _list_items INDEXED BY _list_items_by_record
      WHERE entity = ? AND ${isAmong("id")} AND field = coalesce(?, field)`;
    await sql(forget, entity.name, ids, name);
  },
};
